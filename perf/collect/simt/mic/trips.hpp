// Trip counts. Two threads agree on a loop if both always make one and the same number of trips, or if they make the
// same numbers in the same order. Threads that never enter it, and those of different launches, are not compared.
#pragma once

#include <optional>

#include "heddle/perf/collect/simt/mic/tallies.hpp"
#include "heddle/perf/profile/mic.hpp"

namespace heddle::simt {

// One loop, over all warps.
class LoopTrips {
 public:
  void next_launch() { launch_signature_.reset(); }
  // Gives the loop its pattern and histogram.
  void describe(perf::MicLoop& loop) const;

 private:
  friend class WarpTrips;

  Histogram trips_;
  std::optional<std::uint64_t> launch_signature_;
  bool differs_between_warps_ = false;
  bool differs_within_warps_ = false;
};

// One warp's threads, in all loops.
class WarpTrips {
 public:
  void enter(std::uint32_t loop, Mask lanes);
  void trip(std::uint32_t loop, Mask lanes) {
    Lanes& state = loops_[loop];
    state.inside |= lanes;
    count_in(state.trips, lanes);
  }
  void leave(std::uint32_t loop, Mask lanes, LoopTrips& totals);
  // Makes it ready for another warp.
  void finish(std::vector<LoopTrips>& totals);

 private:
  struct Lanes {
    LaneValues trips{};              // since it entered
    LaneValues latest{}, history{};  // the last trip count, and a hash of them all
    Mask inside = 0, has_left = 0, has_varied = 0;
  };

  // A thread has entered a loop again through a recursive call from within it.
  struct Suspended {
    std::uint32_t loop;
    int lane;
    std::uint64_t trips;
  };

  void resume(std::uint32_t loop, int lane, Lanes& state);

  Sparse<Lanes> loops_;
  std::vector<Suspended> suspended_;
};

}  // namespace heddle::simt
