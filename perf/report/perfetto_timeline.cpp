// Chrome's trace event format: a process for each run, a thread for each track, and times in microseconds.
#include <fmt/format.h>

#include "heddle/perf/profile/json.hpp"
#include "heddle/perf/report/exports.hpp"
#include "heddle/perf/report/figures.hpp"
#include "heddle/perf/report/tracks.hpp"

namespace heddle::perf {
namespace {

// Perfetto 52 misses the end of a string whose last character is a backslash, unless that is written by its number.
std::string event_text(const Json& event) {
  const std::string json = event.dump(-1, ' ', false, Json::error_handler_t::replace);
  std::string text;
  for (std::size_t at = 0; at < json.size(); ++at) {
    text += json[at];
    if (json.compare(at, 2, R"(\\)") != 0) continue;
    text += "u005c";
    ++at;
  }
  return text;
}

class TraceEvents {
 public:
  void add_process(const std::string& name, const std::vector<Track>& tracks, Basis basis) {
    if (tracks.empty()) return;
    const char* said = basis == Basis::uncalibrated ? "modelled, uncalibrated" : basis_name(basis);
    process_ = ++last_id_;
    thread_ = process_;
    add("M", {{"name", "process_name"}, {"args", {{"name", fmt::format("{} ({})", name, said)}}}});
    for (const Track& track : tracks) {
      thread_ = ++last_id_;
      add("M", {{"name", "thread_name"}, {"args", {{"name", fmt::format("{} ({})", track.name, said)}}}});
      for (const Slice& slice : track.slices) add_slice(slice, track.recorded, said);
    }
  }

  std::string text() const { return "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[" + events_ + "\n]}\n"; }

 private:
  void add_slice(const Slice& slice, bool recorded, const char* basis) {
    Json event{{"name", slice.name}, {"cat", slice.kind}, {"ts", slice.start / 1e3}, {"args", {{"basis", basis}}}};
    if (!recorded) event["args"]["total_of"] = slice.events;
    if (slice.nested) {
      event["dur"] = (slice.end - slice.start) / 1e3;
      return add("X", event);
    }
    // A thread's slices must nest, and asynchronous ones need not.
    event["id2"] = {{"local", std::to_string(++last_slice_id_)}};
    add("b", event);
    event["ts"] = slice.end / 1e3;
    add("e", event);
  }

  void add(const char* phase, Json event) {
    event["ph"] = phase;
    event["pid"] = process_;
    event["tid"] = thread_;
    events_ += (events_.empty() ? "\n" : ",\n") + event_text(event);
  }

  std::string events_;
  int last_id_ = 0;  // processes and threads share their numbers, as on Linux
  int process_ = 0;
  int thread_ = 0;
  std::uint64_t last_slice_id_ = 0;
};

std::vector<Track> tracks_of_case(const BenchCase& each) {
  std::vector<Track> tracks;
  const auto add = [&](const std::string& name, bool verified, double plan_seconds, const Spread& seconds) {
    Track& track = tracks.emplace_back(Track{name + (verified ? "" : ", wrong") + ", end to end"});
    append_total(track, "phase", "plan", plan_seconds);
    append_total(track, "kernel", "kernels", seconds.median);
  };
  add("heddle", each.verified, each.plan_seconds, each.seconds);
  for (const PeerTime& peer : each.peers) add(peer.name, peer.verified, peer.plan_seconds, peer.seconds);
  return tracks;
}

}  // namespace

std::string perfetto_timeline(const Profile& profile, const Analysis& analysis) {
  TraceEvents events;
  for (std::size_t index = 0; index < profile.runs.size(); ++index) {
    const Run& run = profile.runs[index];
    std::string name = analysis.runs[index].title;
    if (!run.sound()) name += fmt::format(", {}", status_name(run));
    if (run.activity && run.activity->spans_left_out > 0)
      name += fmt::format(", without {} of its events", run.activity->spans_left_out);
    events.add_process(name, tracks_of(run, analysis.runs[index]), basis_of_times(run));
  }
  for (const BenchCase& each : profile.cases) {
    events.add_process(fmt::format("{} {} on {}", each.workload, each.input, each.backend), tracks_of_case(each),
                       Basis::measured);
  }
  return events.text();
}

}  // namespace heddle::perf
