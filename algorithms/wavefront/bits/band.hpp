// The search for a bound that the distance is within. A pass with too low a bound dies early, having cost little, and
// how far it got foretells the distance; so most pairs take a probe or two and then one pass whose band hardly exceeds
// the least possible. A wrong forecast costs time, never exactness.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "heddle/algorithms/wavefront/bits/sweeper.hpp"

namespace heddle::detail::bits {

class BandSearch {
 public:
  BandSearch(Measure measure, int rows, int columns, int height, bool narrow)
      : measure_(measure), rows_(rows), columns_(columns), score_(std::abs(rows - columns)) {
    ceiling_ = worst(rows, columns);
    // A band is as wide as the difference in length and a strip's height anyway, so this much more is cheap.
    bound_ = narrow ? std::min(score_ + score_ / 2 + height / 4, ceiling_) : 4 * ceiling_;
    if (narrow && 2 * height >= std::min(rows, columns)) bound_ = ceiling_;
    hopeful_ = bound_ >= ceiling_;
  }

  /// Takes the cost of a path that is known, and about as good as any, so that one pass will do.
  void settle_on(std::int64_t cost) {
    bound_ = ceiling_ = std::min(cost, ceiling_);
    hopeful_ = true;
  }

  Target target() const { return {rows_, columns_, bound_}; }

  /// Whether the next pass is expected to be the last.
  bool hopeful() const { return hopeful_; }

  /// Whether the passes have met such different rates of differences that forecasts are worth little.
  bool uneven() const { return uneven_; }

  /// Learns from a pass that missed its bound.
  void widen(const Pass& pass) {
    // The best cell of the last row is on the target's diagonal, and a path goes on from there.
    const int left = std::min(rows_ - pass.row, columns_);
    ceiling_ = std::min(ceiling_, pass.score + worst(left, left));
    const double done = 1 - static_cast<double>(left) / std::min(rows_, columns_);
    const auto gained = static_cast<double>(std::max<std::int64_t>(pass.score - score_, 1));
    const double rate = done > done_ ? gained / (done - done_) : HUGE_VAL;
    const double rest = done > done_ ? rate * (1 - done) : HUGE_VAL;
    const double forecast = pass.score + rest * (1 + drift + deviations / std::sqrt(gained));
    if (done > done_) {
      uneven_ = uneven_ || (rate_ != 0 && std::max(rate / rate_, rate_ / rate) > uneven_ratio);
      rate_ = rate;
    }
    uneven_ = uneven_ || hopeful_;
    done_ = done;
    score_ = pass.score;

    // Each disappointment makes the next step bolder, so that uneven inputs take few passes too.
    if (hopeful_) least_growth_ = std::min(least_growth_ * least_growth_, 2.0);
    double next = std::min(std::max(forecast, least_growth_ * bound_), static_cast<double>(ceiling_));
    hopeful_ = next <= most_growth * bound_;
    while (next > most_growth * bound_) next /= most_growth;
    // A probe that is hardly wider than the last would learn nothing.
    bound_ = static_cast<std::int64_t>(std::ceil(hopeful_ ? next : std::max(next, 2.0 * bound_)));
  }

 private:
  static constexpr double most_growth = 8;  // a probe costs 1 / 64 of the pass that it leads to
  static constexpr double drift = 0.03;     // of the rate of differences along real genomes
  static constexpr double deviations = 2;
  static constexpr double uneven_ratio = 1.5;  // a probe's rate is good to about 5%

  std::int64_t worst(std::int64_t rows, std::int64_t columns) const {
    return measure_ == Measure::lcs ? rows + columns : std::max(rows, columns);
  }

  Measure measure_;
  int rows_;
  int columns_;
  std::int64_t score_;    // of the last pass
  double done_ = 0;       // the share of the way that it got
  std::int64_t ceiling_;  // the cost of some path
  std::int64_t bound_;
  double least_growth_ = 1.1;
  double rate_ = 0;  // of cost over that share, between the last two passes
  bool hopeful_;
  bool uneven_ = false;
};

}  // namespace heddle::detail::bits
