// Times a corner of the loop with a few tiles, round the one that the description would choose, and fits the costs.
#include <algorithm>
#include <chrono>
#include <cmath>

#include "heddle/algorithms/wavefront/tiling/choice.hpp"

namespace heddle::detail {
namespace {

double seconds_taken(const TilingProblem& problem, const std::function<void()>& run) {
  const double start = problem.clock();
  run();
  return problem.clock() - start;
}

double cells_in(const TiledLoop& loop) { return static_cast<double>(loop.rows * loop.columns); }

// As square as the loop allows, so that it has room for large tiles.
TiledLoop corner_of(const TiledLoop& loop, double cells) {
  const auto side = [](double wish, std::int64_t extent) {
    return std::clamp<std::int64_t>(static_cast<std::int64_t>(wish), 1, extent);
  };
  TiledLoop corner = loop;
  corner.rows = side(std::max(std::sqrt(cells), cells / static_cast<double>(loop.columns)), loop.rows);
  corner.columns = side(cells / static_cast<double>(corner.rows), loop.columns);
  return corner;
}

Tile scaled(const TilingProblem& problem, const TiledLoop& corner, Tile tile, double wider, double taller) {
  const auto side = [](double wish, int multiple, int most) {
    return std::max(static_cast<int>(std::min<double>(wish, most)) / multiple, 1) * multiple;
  };
  const Tile wish = cut_to(corner, {side(tile.width * wider, corner.multiple.width, corner.most.width),
                                    side(tile.height * taller, corner.multiple.height, corner.most.height)});
  return problem.objection(wish).empty() ? wish : tile;
}

}  // namespace

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// A cell may be a solver's whole block, and then a loop that the description would leave to one thread is worth many.
TileCosts glance_at_cells(const TilingProblem& problem, const Rehearsal& rehearse) {
  constexpr double most_cells = 64;
  constexpr double share_of_loop = 1.0 / 256;
  constexpr double far_higher = 4;  // than cold caches can explain
  constexpr double clock_and_fence = 0.5e-6;
  const TiledLoop corner = corner_of(problem.loop, std::min(share_of_loop * cells_in(problem.loop), most_cells));
  const Tile whole = cut_to(corner, corner.most);
  const double expected = predicted_seconds(corner, problem.described, whole) + clock_and_fence;
  const std::function<void()> run = rehearse(static_cast<int>(corner.rows), static_cast<int>(corner.columns), whole);
  double seconds = seconds_taken(problem, run);
  if (seconds > far_higher * expected) seconds = std::min(seconds, seconds_taken(problem, run));
  TileCosts costs = problem.described;
  if (seconds > far_higher * expected) costs.cell += (seconds - expected) / cells_in(corner);
  return costs;
}

TileCosts calibrate(const TilingProblem& problem, const Rehearsal& rehearse, double seconds) {
  constexpr std::array<std::array<double, 2>, 7> shapes{
      {{1, 1}, {0.25, 1}, {1, 0.25}, {0.25, 0.25}, {2, 0.5}, {0.5, 2}, {2, 2}}};
  constexpr int least_rounds = 3;
  constexpr int most_rounds = 25;
  constexpr double most_cells = 1 << 26;
  const double deadline = problem.clock() + seconds;
  const auto prepare = [&](const TileTiming& probe) {
    return rehearse(static_cast<int>(probe.loop.rows), static_cast<int>(probe.loop.columns), probe.tile);
  };

  // Little is known yet of what a cell costs, so the corner grows until it takes its share of the time.
  const double share = seconds / (1.5 * (least_rounds + 1) * shapes.size());
  double cells = std::clamp(share / (16 * problem.described.cell), 1.0, 256.0);
  for (;; cells *= 16) {
    const TiledLoop corner = corner_of(problem.loop, cells);
    TileTiming probe{corner, cut_to(corner, best_tile(corner, problem.described)), 0};
    const std::function<void()> run = prepare(probe);
    probe.seconds = std::min(seconds_taken(problem, run), seconds_taken(problem, run));
    if (probe.seconds * 32 < share && cells * 16 < most_cells && cells_in(corner) < cells_in(problem.loop)) continue;
    cells = std::min(cells_in(corner) * share / probe.seconds, most_cells);
    break;
  }

  const TiledLoop corner = corner_of(problem.loop, cells);
  const Tile centre = cut_to(corner, best_tile(corner, problem.described));
  std::vector<TileTiming> probes;
  for (const auto& [wider, taller] : shapes)
    probes.push_back({corner, scaled(problem, corner, centre, wider, taller), 0});
  std::vector<std::function<void()>> runs;
  for (const TileTiming& probe : probes) runs.push_back(prepare(probe));

  // In turn, so that all meet the same noise.
  std::vector<std::vector<double>> samples(probes.size());
  for (int round = 0; round < most_rounds && (round == 0 || problem.clock() < deadline); ++round) {
    for (std::size_t probe = 0; probe < probes.size(); ++probe) samples[probe].push_back(seconds_taken(problem, runs[probe]));
  }
  for (std::size_t probe = 0; probe < probes.size(); ++probe) {
    std::sort(samples[probe].begin(), samples[probe].end());
    probes[probe].seconds = samples[probe][(samples[probe].size() - 1) / 2];
  }
  return fit_costs(probes, problem.described);
}

}  // namespace heddle::detail
