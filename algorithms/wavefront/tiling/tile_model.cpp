#include "heddle/algorithms/wavefront/tile_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace heddle {
namespace {

constexpr std::array cost_members{&TileCosts::cell, &TileCosts::start,           &TileCosts::column,
                                  &TileCosts::row,  &TileCosts::synchronization, &TileCosts::launch};

int resident_tiles(const TiledLoop& loop, Tile tile) { return loop.resident ? loop.resident(tile) : 1; }

// The wavefronts grow to `widest` tiles, each size lasting for `slope` of them, and shrink again.
double rounds_between_barriers(double waves, double widest, double slope, double workers) {
  const double whole = std::floor((widest - 1) / workers);
  const double rest = widest - 1 - whole * workers;
  const double ramps = slope * (whole + 1) * (workers * whole + 2 * rest);
  return ramps + std::max(waves - 2 * slope * (widest - 1), 0.0) * std::ceil(widest / workers);
}

// How often each cost is paid on the way to the last cell.
TileCosts payments(const TiledLoop& loop, Tile tile) {
  if (loop.rows == 0 || loop.columns == 0) return {};
  const auto rows = static_cast<double>(loop.rows);
  const auto columns = static_cast<double>(loop.columns);
  const double down = std::ceil(rows / tile.height);
  // Where barriers make a wavefront wait for its largest tile, the smaller ones at the end save nothing.
  const double height = loop.barriers ? std::min<double>(tile.height, rows) : rows / down;
  const double span = columns + loop.skew * (height - 1);
  const double across = std::ceil(span / tile.width);
  const double width = loop.barriers ? std::min<double>(tile.width, span) : span / across;
  const double slope = 1 + loop.skew * height / tile.width;
  const double widest = std::clamp(across / slope, 1.0, down);

  if (loop.barriers) {
    const double waves = across + slope * (down - 1);
    const double places = loop.workers * std::max(resident_tiles(loop, tile), 1);
    const double rounds = rounds_between_barriers(waves, std::ceil(widest), slope, places);
    const double turns = rounds_between_barriers(waves, std::ceil(widest), slope, loop.workers);
    return {turns * width * height, rounds, rounds * width, rounds * height, waves, 1};
  }
  const double busy = std::min<double>(loop.workers, widest);
  const double rounds = across * down / busy + (busy - 1) * slope;
  const double shared = busy > 1 ? 1 : 0;
  return {rounds * height * columns / across, rounds, rounds * width, rounds * height, shared * rounds, shared};
}

// With tiles counted as reals, the time is (each_tile * tiles + each_wave * waves + fixed) rounds of one tile.
struct Regime {
  double each_tile;
  double each_wave;
  double fixed;
};

class TileSolver {
 public:
  TileSolver(const TiledLoop& loop, const TileCosts& costs) : loop_(loop), costs_(costs), best_(loop.multiple) {}

  Tile solve() {
    const double workers = loop_.workers;
    consider(columns_, rows_);
    if (loop_.workers > 1 || loop_.barriers) {
      // Every worker has a tile, but at the start and the end.
      const Regime busy{1 / workers, loop_.barriers ? 0.5 : 0, loop_.barriers ? 0 : workers - 1};
      const double edge = std::sqrt(costs_.column * costs_.row);
      const double work = rows_ * columns_ / (workers * workers * costs_.cell);
      const double side = std::max(std::cbrt(work * edge), std::sqrt(std::sqrt(work * start_)));
      settle(busy, edge > 0 ? side * std::sqrt(costs_.column / edge) : side);
      // No wavefront has a tile for every worker.
      settle({0, 1, 0}, std::sqrt(rows_ * (start_ + barrier_) / (columns_ * costs_.cell)));
      // Where the two meet, there are as many rows or columns of tiles as workers.
      consider(best_width(busy, rows_ / workers), rows_ / workers);
      consider(columns_ / workers, best_height(busy, columns_ / workers));
    }
    round_off();
    return best_;
  }

 private:
  // At a given height the time is A / width + B * width + C, which is least at the root of A / B.
  double best_side(const Regime& regime, double extent, double edge, double other_extent, double other_edge,
                   double other) const {
    const double falling =
        extent *
        ((regime.each_tile * other_extent / other + regime.each_wave) * (start_ + other_edge * other) + barrier_);
    const double rising = (regime.each_wave * other_extent / other + regime.fixed) * (edge + costs_.cell * other);
    return rising > 0 ? std::sqrt(falling / rising) : extent;
  }
  double best_width(const Regime& regime, double height) const {
    return best_side(regime, columns_, costs_.column, rows_, costs_.row, height);
  }
  double best_height(const Regime& regime, double width) const {
    return best_side(regime, rows_, costs_.row, columns_, costs_.column, width);
  }

  // Where a limit holds one side, the other follows from it.
  void settle(const Regime& regime, double height) {
    height = within_limits(1, height).height;
    const double width = consider(best_width(regime, height), height).width;
    consider(width, best_height(regime, width));
  }

  // A side that cuts the extent into equal pieces, about as long as is wished.
  static int even_side(double wish, double extent, int multiple, int most) {
    const double pieces = std::max(std::round(extent / (wish >= 1 ? wish : 1)), std::ceil(extent / most));
    const double units = std::ceil(extent / std::max(pieces, 1.0) / multiple);
    return static_cast<int>(std::max(std::min(units, std::floor(1.0 * most / multiple)), 1.0)) * multiple;
  }

  Tile within_limits(double width, double height) const {
    const Tile unit = loop_.multiple;
    Tile tile{unit.width, even_side(height, rows_, unit.height, loop_.most.height)};
    const auto fit = [&](int& side, int multiple) {
      int fitting = 1;
      for (int beyond = side / multiple + 1; beyond - fitting > 1;) {
        side = (fitting + (beyond - fitting) / 2) * multiple;
        (resident_tiles(loop_, tile) > 0 ? fitting : beyond) = side / multiple;
      }
      side = fitting * multiple;
    };
    fit(tile.height, unit.height);
    tile.width = even_side(width, columns_ + loop_.skew * (tile.height - 1.0), unit.width, loop_.most.width);
    fit(tile.width, unit.width);
    return tile;
  }

  Tile consider(double width, double height) {
    const Tile tile = within_limits(width, height);
    const double seconds = predicted_seconds(loop_, costs_, tile);
    if (seconds < least_) {
      least_ = seconds;
      best_ = tile;
    }
    return tile;
  }

  // The formulas count tiles and rounds as reals and leave out the skew, so the neighbours may be better.
  void round_off() {
    constexpr std::array factors{1.0, 0.5, 0.67, 0.8, 0.9, 1.11, 1.25, 1.5, 2.0};
    for (Tile centre; centre != best_;) {
      centre = best_;
      for (const double wider : factors) {
        for (const double taller : factors) consider(centre.width * wider, centre.height * taller);
      }
    }
  }

  const TiledLoop& loop_;
  const TileCosts& costs_;
  double rows_ = static_cast<double>(loop_.rows);
  double columns_ = static_cast<double>(loop_.columns);
  double barrier_ = loop_.barriers ? costs_.synchronization : 0;
  double start_ = costs_.start + costs_.synchronization - barrier_;
  Tile best_;
  double least_ = HUGE_VAL;
};

}  // namespace

double predicted_seconds(const TiledLoop& loop, const TileCosts& costs, Tile tile) {
  const TileCosts times = payments(loop, tile);
  double seconds = 0;
  for (const auto cost : cost_members) seconds += times.*cost * costs.*cost;
  return seconds;
}

Tile best_tile(const TiledLoop& loop, const TileCosts& costs) {
  return loop.rows == 0 || loop.columns == 0 ? loop.multiple : TileSolver(loop, costs).solve();
}

// The time is linear in the costs, so this is least squares, solved for one cost at a time.
TileCosts fit_costs(const std::vector<TileTiming>& timings, const TileCosts& guess) {
  constexpr int sweeps = 400;
  constexpr double pull_of_guess = 1e-4;  // a cost twice its guess weighs as one timing that is 1% off
  std::vector<TileCosts> shares;          // of each timing, that a second of each cost explains
  double explained = 0;
  for (const TileTiming& timing : timings) {
    if (!(timing.seconds > 0)) continue;
    TileCosts& share = shares.emplace_back(payments(timing.loop, timing.tile));
    for (const auto cost : cost_members) share.*cost /= timing.seconds;
    explained += predicted_seconds(timing.loop, guess, timing.tile) / timing.seconds;
  }
  if (explained == 0) return guess;
  TileCosts scaled = guess;
  for (const auto cost : cost_members) scaled.*cost *= static_cast<double>(shares.size()) / explained;

  TileCosts costs = scaled;
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (const auto cost : cost_members) {
      if (scaled.*cost == 0) continue;
      double numerator = pull_of_guess / scaled.*cost;
      double denominator = numerator / scaled.*cost;
      for (const TileCosts& share : shares) {
        double left = 1;
        for (const auto other : cost_members) left -= other == cost ? 0 : share.*other * costs.*other;
        numerator += share.*cost * left;
        denominator += share.*cost * share.*cost;
      }
      costs.*cost = std::max(numerator / denominator, 0.0);
    }
  }
  return costs;
}

}  // namespace heddle
