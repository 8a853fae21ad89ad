#include "heddle/perf/report/tracks.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

namespace heddle::perf {
namespace {

// About 30 years: more than any run, and far from overflow.
constexpr double longest_nanoseconds = 1e18;

std::int64_t nanoseconds_of(double seconds) {
  return seconds > 0 ? std::llround(std::min(seconds * 1e9, longest_nanoseconds)) : 0;
}

void nest_slices(std::vector<Slice>& slices) {
  const auto order = [](const Slice& slice) { return std::tuple(slice.start, -slice.end, slice.kind != "region"); };
  std::stable_sort(slices.begin(), slices.end(), [&](const Slice& a, const Slice& b) { return order(a) < order(b); });
  std::vector<std::int64_t> open_ends;
  for (Slice& slice : slices) {
    while (!open_ends.empty() && open_ends.back() <= slice.start) open_ends.pop_back();
    slice.depth = static_cast<int>(open_ends.size());
    slice.nested = open_ends.empty() || slice.end <= open_ends.back();
    if (slice.nested) open_ends.push_back(slice.end);
  }
}

std::vector<Track> recorded_tracks(const Activity& activity, const std::string& owner) {
  std::map<int, std::vector<Slice>> threads;
  for (const Span& span : activity.timeline) {
    const std::int64_t start = nanoseconds_of(span.start);
    threads[span.thread].push_back(
        {span.kind, span.name, start, std::max(start, nanoseconds_of(span.start + span.seconds))});
  }
  std::vector<Track> tracks;
  for (auto& [thread, slices] : threads) {
    nest_slices(slices);
    tracks.push_back({owner + std::to_string(thread), true, std::move(slices)});
  }
  return tracks;
}

}  // namespace

void append_total(Track& track, const char* kind, const std::string& name, double seconds, std::uint64_t events) {
  const std::int64_t start = track.slices.empty() ? 0 : track.slices.back().end;
  const std::int64_t end = std::min<std::int64_t>(start + nanoseconds_of(seconds), longest_nanoseconds);
  if (end > start) track.slices.push_back({kind, name, start, end, events});
}

std::vector<Track> tracks_of(const Run& run, const RunAnalysis& analysis) {
  std::vector<Track> tracks;
  if (run.activity && !run.emulated()) tracks = recorded_tracks(*run.activity, run.ranks ? "Rank " : "Host thread ");

  Track phases{"Phases, end to end"};
  if (analysis.phases) {
    append_total(phases, "phase", "plan", analysis.phases->plan);
    append_total(phases, "copy", "transfer", analysis.phases->transfer);
    append_total(phases, "kernel", "kernels", analysis.phases->kernel);
  }
  Track kernels{"Kernel totals, end to end"};
  for (const KernelAnalysis& kernel : analysis.kernels)
    append_total(kernels, "kernel", kernel.name, kernel.seconds, kernel.launches);
  for (Track* totals : {&phases, &kernels}) {
    if (!totals->slices.empty()) tracks.push_back(std::move(*totals));
  }
  return tracks;
}

}  // namespace heddle::perf
