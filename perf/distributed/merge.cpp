#include "heddle/perf/distributed/merge.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <tuple>
#include <utility>

#include "heddle/perf/profile_json.hpp"

namespace heddle::perf {
namespace {

const RankFigures& figures_of(const Run& share) { return share.ranks.value().each.at(0); }

// Each rank has measured its share of the bandwidth, but the whole of the other rates of a GPU that it shares.
Platform merge_platforms(const std::vector<Run>& shares) {
  Platform whole = shares[0].platform;
  std::set<std::pair<std::string, int>> gpus;
  for (const Run& share : shares) {
    const RankFigures& figures = figures_of(share);
    const bool seen = figures.gpu && !gpus.emplace(figures.machine, *figures.gpu).second;
    if (&share == shares.data()) continue;
    const Platform& part = share.platform;
    whole.bandwidth =
        whole.bandwidth && part.bandwidth ? std::optional(*whole.bandwidth + *part.bandwidth) : std::nullopt;
    if (seen) continue;
    whole.threads += part.threads;
    if (!whole.ceilings || !part.ceilings) continue;
    whole.ceilings->f32_flops += part.ceilings->f32_flops;
    whole.ceilings->f64_flops += part.ceilings->f64_flops;
    whole.ceilings->instruction_rate += part.ceilings->instruction_rate;
  }
  std::set<std::string> machines;
  for (const Run& share : shares) machines.insert(figures_of(share).machine);
  whole.cache_bytes *= gpus.empty() ? machines.size() : gpus.size();
  return whole;
}

// `whole` starts as one rank's, whose copies and allocations stand for the others'.
void merge_activity(const std::vector<Run>& shares, Activity& whole, std::vector<PartOverRanks>& parts) {
  const auto count = static_cast<double>(shares.size());
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> places;
  std::map<std::string, std::vector<double>> seconds_by_rank;
  whole.tallies.clear();
  whole.timeline.clear();
  whole.spans_left_out = 0;
  for (std::size_t rank = 0; rank < shares.size(); ++rank) {
    const Activity& activity = shares[rank].activity.value();
    whole.seconds = std::max(whole.seconds, activity.seconds);
    whole.spans_left_out += activity.spans_left_out;
    for (const Span& span : activity.timeline) whole.timeline.emplace_back(span).thread = static_cast<int>(rank);
    for (const Tally& tally : activity.tallies) {
      const auto [place, added] = places.try_emplace({tally.kind, tally.name, tally.region}, whole.tallies.size());
      if (added) whole.tallies.emplace_back(tally).seconds = 0;
      Tally& merged = whole.tallies[place->second];
      merged.count = std::max(merged.count, tally.count);
      merged.seconds += tally.seconds / count;
      merged.least = std::min(merged.least, tally.least);
      merged.most = std::max(merged.most, tally.most);
      if (tally.kind != "fence")
        seconds_by_rank.try_emplace(tally.name, shares.size()).first->second[rank] += tally.seconds;
    }
  }
  for (const auto& [name, seconds] : seconds_by_rank) {
    const auto slowest = std::max_element(seconds.begin(), seconds.end());
    parts.push_back({name, *std::min_element(seconds.begin(), seconds.end()),
                     std::accumulate(seconds.begin(), seconds.end(), 0.0) / count, *slowest,
                     static_cast<int>(slowest - seconds.begin())});
  }
  std::stable_sort(parts.begin(), parts.end(), [](const auto& a, const auto& b) { return a.most > b.most; });
}

}  // namespace

std::string pack_share(Run share, int rank) {
  constexpr int timelines = 8;
  if (share.activity && rank >= timelines)
    share.activity->spans_left_out += std::exchange(share.activity->timeline, {}).size();
  std::string bytes;
  Json::to_cbor(Json(share), bytes);
  return bytes;
}

Run unpack_share(std::string_view bytes) { return Json::from_cbor(bytes.begin(), bytes.end()).get<Run>(); }

Run merge_shares(const std::vector<Run>& shares) {
  const auto fullest = std::max_element(shares.begin(), shares.end(), [](const Run& a, const Run& b) {
    return figures_of(a).entries < figures_of(b).entries;
  });
  Run whole = *fullest;
  whole.problem = shares[0].problem;  // with the reader's remarks
  whole.seconds = shares[0].seconds;
  whole.platform = merge_platforms(shares);
  if (shares.size() > 1)
    whole.explanation = "on rank " + std::to_string(fullest - shares.begin()) + ", " + whole.explanation;
  whole.flops = whole.bytes = 0;
  whole.mismatch.clear();
  Ranks& ranks = whole.ranks.value();
  ranks.each.clear();
  for (const Run& share : shares) {
    ranks.each.push_back(figures_of(share));
    whole.flops += share.flops;
    whole.bytes += share.bytes;
    if (!share.sound()) whole.verified = false;
    if (whole.mismatch.empty()) whole.mismatch = share.mismatch;
  }
  if (whole.emulated()) {
    // The counts are one rank's, and the work beside them must be too.
    whole.flops = fullest->flops;
    whole.bytes = fullest->bytes;
  } else if (whole.activity) {
    merge_activity(shares, *whole.activity, ranks.parts);
  }
  return whole;
}

}  // namespace heddle::perf
