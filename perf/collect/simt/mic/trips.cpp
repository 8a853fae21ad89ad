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

void WarpTrips::enter(std::uint32_t loop, Mask lanes) {
  Lanes& state = loops_[loop];
  for (Mask again = state.inside & lanes; again != 0; again &= again - 1) {
    const int lane = __builtin_ctz(again);
    suspended_.push_back({loop, lane, state.trips[lane]});
    state.trips[lane] = 0;
  }
}

void WarpTrips::leave(std::uint32_t loop, Mask lanes, LoopTrips& totals) {
  Lanes& state = loops_[loop];
  totals.trips_.add(state.trips, lanes);
  state.inside &= ~lanes;
  Mask changed = 0;
  for (Mask rest = lanes; rest != 0; rest &= rest - 1) {
    const int lane = __builtin_ctz(rest);
    changed |= Mask{state.trips[lane] != state.latest[lane]} << lane;
    state.latest[lane] = state.trips[lane];
    state.history[lane] = scrambled(state.history[lane] + state.trips[lane] + 1);
    state.trips[lane] = 0;
    if (!suspended_.empty()) resume(loop, lane, state);
  }
  state.has_varied |= changed & state.has_left;
  state.has_left |= lanes;
}

void WarpTrips::resume(std::uint32_t loop, int lane, Lanes& state) {
  const auto outer = std::find_if(suspended_.rbegin(), suspended_.rend(),
                                  [=](const Suspended& entry) { return entry.loop == loop && entry.lane == lane; });
  if (outer == suspended_.rend()) return;
  state.trips[lane] = outer->trips;
  state.inside |= Mask{1} << lane;
  suspended_.erase(std::next(outer).base());
}

void WarpTrips::finish(std::vector<LoopTrips>& totals) {
  for (const auto& [loop, state] : loops_) {
    LoopTrips& total = totals[loop];
    while (state.inside != 0) leave(loop, state.inside, total);  // threads that ended within it
    std::optional<std::uint64_t> first;
    for (Mask rest = state.has_left; rest != 0 && !total.differs_within_warps_; rest &= rest - 1) {
      const int lane = __builtin_ctz(rest);
      const std::uint64_t signature = (state.has_varied >> lane & 1) != 0 ? state.history[lane] : state.latest[lane];
      if (!first) first = signature;
      total.differs_within_warps_ = signature != *first;
    }
    if (!total.launch_signature_) total.launch_signature_ = first;
    total.differs_between_warps_ |= first && first != total.launch_signature_;
  }
  loops_.clear();
}

}  // namespace heddle::simt
