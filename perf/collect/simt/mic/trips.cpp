#include "heddle/perf/collect/simt/mic/trips.hpp"

#include <algorithm>

namespace heddle::simt {
namespace {

// With more distinct trip counts than this, a bin holds those from one power of two up to the next.
constexpr std::size_t most_exact_bins = 64;

}  // namespace

void LoopTrips::describe(perf::MicLoop& loop) const {
  loop.pattern = differs_within_warps_ ? "divergent" : differs_between_warps_ ? "warp-uniform" : "uniform";
  const std::map<std::uint64_t, std::uint64_t> counts = trips_.counts();
  std::vector<perf::TripBin>& bins = loop.histogram;
  for (const auto& [trips, entries] : counts) {
    if (counts.size() <= most_exact_bins || bins.empty() || (trips ^ bins.back().least) > bins.back().least)
      bins.push_back({trips, trips, 0});
    bins.back().most = trips;
    bins.back().entries += entries;
  }
}

void WarpTrips::Record::add(std::uint64_t trips) {
  varies |= history != 0 && trips != latest;
  latest = trips;
  history = scrambled(history + trips + 1) | 1;
}

void WarpTrips::enter(std::uint32_t loop, Mask lanes) {
  Lanes& state = loops_[loop];
  const Mask again = state.inside & lanes;
  if (again == 0) return;
  trip_apart(state, 0);
  for (Mask rest = again; rest != 0; rest &= rest - 1) {
    const int lane = __builtin_ctz(rest);
    suspended_.push_back({loop, lane, std::exchange(state.more[lane], 0)});
  }
}

// Afterwards each lane's trips are all in `more`.
void WarpTrips::trip_apart(Lanes& state, Mask lanes) {
  if (state.together != 0) add_in(state.more, state.inside, std::exchange(state.together, 0));
  add_in(state.more, lanes, 1);
  state.ahead = state.inside |= lanes;
}

void WarpTrips::leave(std::uint32_t loop, Mask lanes, LoopTrips& totals) {
  if (lanes == 0) return;
  Lanes& state = loops_[loop];
  // A loop with several ways in can be left without a trip.
  const bool even = (lanes & (state.ahead | ~state.inside)) == 0;
  if (even) {
    totals.trips_.add(state.together, __builtin_popcount(lanes));
  } else {
    trip_apart(state, 0);
    totals.trips_.add(state.more, lanes);
  }
  if (!totals.differs_within_warps_) record(state, lanes, even);
  state.has_left |= lanes;
  state.inside &= ~lanes;
  state.ahead &= ~lanes;
  if (state.inside == 0) state.together = 0;
  for (Mask rest = even ? 0 : lanes; rest != 0; rest &= rest - 1) state.more[__builtin_ctz(rest)] = 0;
  for (Mask rest = suspended_.empty() ? 0 : lanes; rest != 0; rest &= rest - 1)
    resume(loop, __builtin_ctz(rest), state);
}

void WarpTrips::record(Lanes& state, Mask lanes, bool even) {
  if (state.alike && even && (state.has_left == 0 || state.has_left == lanes))
    return state.records[0].add(state.together);
  if (std::exchange(state.alike, false)) {
    const Record common = state.records[0];
    for (int lane = 0; lane < warp_size; ++lane)
      state.records[lane] = (state.has_left >> lane & 1) != 0 ? common : Record{};
  }
  for (; lanes != 0; lanes &= lanes - 1) {
    const int lane = __builtin_ctz(lanes);
    state.records[lane].add(state.together + state.more[lane]);
  }
}

void WarpTrips::resume(std::uint32_t loop, int lane, Lanes& state) {
  const auto outer = std::find_if(suspended_.rbegin(), suspended_.rend(),
                                  [=](const Suspended& entry) { return entry.loop == loop && entry.lane == lane; });
  if (outer == suspended_.rend()) return;
  trip_apart(state, 0);
  state.more[lane] = outer->trips;
  state.ahead = state.inside |= Mask{1} << lane;
  suspended_.erase(std::next(outer).base());
}

void WarpTrips::finish(std::vector<LoopTrips>& totals) {
  for (const auto& [loop, state] : loops_) {
    LoopTrips& total = totals[loop];
    while (state.inside != 0) leave(loop, state.inside, total);  // threads that ended within it
    std::optional<std::uint64_t> first;
    const Mask recorded = state.alike && state.has_left != 0 ? 1 : state.has_left;
    for (Mask rest = recorded; rest != 0 && !total.differs_within_warps_; rest &= rest - 1) {
      const std::uint64_t signature = state.records[__builtin_ctz(rest)].signature();
      if (!first) first = signature;
      total.differs_within_warps_ = signature != *first;
    }
    if (!total.launch_signature_) total.launch_signature_ = first;
    total.differs_between_warps_ |= first && first != total.launch_signature_;
  }
  loops_.clear();
}

}  // namespace heddle::simt
