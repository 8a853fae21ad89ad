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
  const double tile_columns = std::ceil((columns + loop.skew * (rows - 1)) / tile.width);
  // Skewed, a row of tiles starts anywhere in its first.
  const double across = loop.skew == 0 ? tile_columns : std::min((span - 1) / tile.width + 1, tile_columns);
  const double width = loop.barriers ? std::min<double>(tile.width, span) : span / across;
  const double slope = 1 + loop.skew * height / tile.width;
  const double widest = std::clamp(across / slope, 1.0, down);

  if (loop.barriers) {
    const double waves = tile_columns + down - 1;
    const double places = loop.workers * std::max(resident_tiles(loop, tile), 1);
    const double rounds = rounds_between_barriers(waves, std::ceil(widest), slope, places);
    const double turns = rounds_between_barriers(waves, std::ceil(widest), slope, loop.workers);
    return {turns * width * height, rounds, rounds * width, rounds * height, waves, 1};
  }
  const double busy = std::min<double>(loop.workers, widest);
  double rounds = across * down / busy + (busy - 1) * slope;
  if (loop.order == TileOrder::rows && busy == loop.workers)
    rounds = std::ceil(down / busy) * across + std::fmod(down - 1, busy) * slope;
  if (busy > 1) rounds = std::max(rounds, (1 + loop.unevenness) * (across + (down - 1) * slope));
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
    const Tile largest = consider(span_, rows_);
    const bool whole = largest.width >= span_ && largest.height >= rows_;
    if (!loop_.barriers && whole && (loop_.workers == 1 || least_ < costs_.launch)) return best_;

    // Every worker has a tile, but at the start and the end.
    const double edge = std::sqrt(costs_.column * costs_.row);
    const double work = rows_ * columns_ / (workers_ * workers_ * costs_.cell);
    const double side = std::max(std::cbrt(work * edge), std::sqrt(std::sqrt(work * start_)));
    consider_height(edge > 0 ? side * costs_.column / edge : side);
    // No wavefront has a tile for every worker.
    consider_height(std::sqrt(rows_ * (start_ + barrier_) / (columns_ * costs_.cell)));
    // Where the two meet.
    for (const double tiles : {workers_, with_slack()}) consider_height(rows_ / tiles);
    // Those heights know nothing of a skew, or of the steps in which a GPU's room for tiles falls.
    if (loop_.skew > 0 || loop_.resident) {
      for (std::int64_t height = loop_.multiple.height; height <= largest.height; height *= 2)
        consider_height(static_cast<double>(height));
    }
    round_off();
    return best_;
  }

 private:
  // At a given height the time is A / width + B * width + C, which is least at the root of A / B.
  double best_width(const Regime& regime, double height) const {
    const double rounds_times_width = regime.each_tile * rows_ * (columns_ / height + loop_.skew) +
                                      regime.each_wave * span_ + regime.fixed * loop_.skew * height;
    const double falling = rounds_times_width * (start_ + costs_.row * height) + span_ * barrier_;
    const double rising = (regime.each_wave * rows_ / height + regime.fixed) * (costs_.column + costs_.cell * height);
    return rising > 0 ? std::sqrt(falling / rising) : span_;
  }

  void consider_height(double wish) {
    const int height = within_limits(1, wish).height;
    const Regime busy{1 / workers_, loop_.barriers ? 0.5 : 0, loop_.barriers ? 0 : workers_ - 1};
    const Regime starved{0, 1, 0};
    for (const double width : {best_width(busy, height), best_width(starved, height), span_,
                               width_for(workers_, height), width_for(with_slack(), height)})
      consider(width, height);
  }

  // The fewest tiles of a wavefront with which uneven workers do not hold each other back.
  double with_slack() const { return std::ceil(workers_ * (1 + loop_.unevenness)); }
  double width_for(double tiles, int height) const { return columns_ / tiles - loop_.skew * height * (1 - 1 / tiles); }

  // The shortest side that cuts the extent into as many pieces as the wish does, so that they are nearly equal.
  static int even_side(double wish, double extent, int multiple, int most) {
    const double longest = std::max(most / multiple, 1);
    const double units = wish > multiple ? std::min(std::ceil(wish / multiple), longest) : 1;
    return static_cast<int>(std::ceil(extent / std::ceil(extent / (units * multiple)) / multiple)) * multiple;
  }

  Tile within_limits(double width, double height) const {
    const Tile unit = loop_.multiple;
    Tile tile{unit.width, even_side(height, rows_, unit.height, loop_.most.height)};
    const auto fit = [&](int& side, int multiple) {
      if (resident_tiles(loop_, tile) > 0) return;
      int fitting = 1;
      for (int beyond = side / multiple + 1; beyond - fitting > 1;) {
        side = (fitting + (beyond - fitting) / 2) * multiple;
        (resident_tiles(loop_, tile) > 0 ? fitting : beyond) = side / multiple;
      }
      side = fitting * multiple;
    };
    fit(tile.height, unit.height);
    tile.width = even_side(width, span_, unit.width, loop_.most.width);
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

  // The formulas count tiles and rounds as reals, so the neighbours may be better.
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
  double span_ = columns_ + loop_.skew * (rows_ - 1);
  double workers_ = loop_.workers;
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
  constexpr double pull_of_guess = 4e-4;   // a cost twice its guess weighs as one timing that is 2% off
  constexpr double least_of_guess = 0.25;  // noise could make a cost 0, and a side of the tile as short as can be
  std::vector<TileCosts> shares;           // of each timing, that a second of each cost explains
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
      costs.*cost = std::max(numerator / denominator, least_of_guess * scaled.*cost);
    }
  }
  return costs;
}

}  // namespace heddle
