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
    if (state.inside == 0) state.inside = lanes;
    if (lanes == state.inside) {
      ++state.together;
    } else {
      trip_apart(state, lanes);
    }
  }
  void leave(std::uint32_t loop, Mask lanes, LoopTrips& totals);
  // Makes it ready for another warp.
  void finish(std::vector<LoopTrips>& totals);

 private:
  // What a thread has done at its entries so far.
  struct Record {
    std::uint64_t latest = 0;   // trip count
    std::uint64_t history = 0;  // a hash of them all, which is zero before the first
    bool varies = false;

    void add(std::uint64_t trips);
    std::uint64_t signature() const { return varies ? history : latest; }
  };

  // As a rule the lanes within a loop have entered it together and make each trip together, and cost no more than one.
  struct Lanes {
    std::uint64_t together = 0;  // trips by all that are inside
    Mask inside = 0, has_left = 0;
    Mask ahead = 0;  // those with more trips than that
    LaneValues more{};
    bool alike = true;  // whether the first record stands for all that have left
    std::array<Record, warp_size> records{};
  };

  // A thread has entered a loop again through a recursive call from within it.
  struct Suspended {
    std::uint32_t loop;
    int lane;
    std::uint64_t trips;
  };

  static void trip_apart(Lanes& state, Mask lanes);
  static void record(Lanes& state, Mask lanes, bool even);
  void resume(std::uint32_t loop, int lane, Lanes& state);

  Sparse<Lanes> loops_;
  std::vector<Suspended> suspended_;
};

}  // namespace heddle::simt
