// Times a corner of the loop with a few tiles, round the one that the description would choose, and fits the costs.
// Then a larger corner, which the caches hold less of, runs with the tile that those costs choose, and sets their
// scale.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>

#include "heddle/algorithms/wavefront/tiling/choice.hpp"
#include "heddle/core/median.hpp"

namespace heddle::detail {
namespace {

double seconds_taken(const TilingProblem& problem, const std::function<void()>& run) {
  const double start = problem.clock();
  run();
  return problem.clock() - start;
}

double cells_in(const TiledLoop& loop) { return static_cast<double>(loop.rows * loop.columns); }

double most_cells(const TilingProblem& problem) {
  return std::min(problem.most_rehearsed_cells, cells_in(problem.loop));
}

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

TileTiming probe_of(const TiledLoop& loop, const TileCosts& costs, double cells) {
  const TiledLoop corner = corner_of(loop, cells);
  return {corner, cut_to(corner, best_tile(corner, costs)), 0};
}

std::function<void()> prepare(const Rehearsal& rehearse, const TileTiming& probe) {
  return rehearse(static_cast<int>(probe.loop.rows), static_cast<int>(probe.loop.columns), probe.tile);
}

// How many cells take about so long. Little is known yet of what one costs, so the corner grows by steps.
double cells_for(const TilingProblem& problem, const Rehearsal& rehearse, double seconds) {
  constexpr double growth = 16;
  const double most = most_cells(problem);
  for (double cells = std::clamp(seconds / (growth * problem.described.cell), 1.0, 256.0);; cells *= growth) {
    const TileTiming probe = probe_of(problem.loop, problem.described, std::min(cells, most));
    const std::function<void()> run = prepare(rehearse, probe);
    const double taken = std::min(seconds_taken(problem, run), seconds_taken(problem, run));
    if (taken * growth >= seconds || cells >= most) return std::min(cells_in(probe.loop) * seconds / taken, most);
  }
}

// A shared machine's speed drifts by more than tiles differ, so each sample counts against the others of its round.
void time_in_rounds(const TilingProblem& problem, const Rehearsal& rehearse, std::vector<TileTiming>& probes,
                    double deadline) {
  constexpr std::size_t most_rounds = 41;
  std::vector<std::function<void()>> runs(probes.size());
  for (std::size_t probe = 0; probe < probes.size(); ++probe) runs[probe] = prepare(rehearse, probes[probe]);
  std::vector<std::vector<double>> shares(probes.size());
  std::vector<double> totals;
  while (totals.empty() || (totals.size() < most_rounds && problem.clock() < deadline)) {
    double& total = totals.emplace_back(std::numeric_limits<double>::min());
    for (std::size_t probe = 0; probe < probes.size(); ++probe)
      total += shares[probe].emplace_back(seconds_taken(problem, runs[probe]));
    for (std::vector<double>& each : shares) each.back() /= total;
  }
  for (std::size_t probe = 0; probe < probes.size(); ++probe)
    probes[probe].seconds = median_of(shares[probe]) * median_of(totals);
}

}  // namespace

double steady_seconds() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

// A cell may be a solver's whole block, and then a loop that the description would leave to one thread is worth many.
TileCosts glance_at_cells(const TilingProblem& problem, const Rehearsal& rehearse) {
  constexpr double few_cells = 64;
  constexpr double share_of_loop = 1.0 / 256;
  constexpr double far_higher = 4;  // than cold caches can explain
  constexpr double clock_and_fence = 0.5e-6;
  const TiledLoop corner = corner_of(problem.loop, std::min(share_of_loop * cells_in(problem.loop), few_cells));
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
  constexpr double share_of_shapes = 0.6;
  constexpr double share_of_probe = 1.0 / 150;  // for about ten rounds
  constexpr double share_of_larger = 1.0 / 18;
  const double start = problem.clock();

  const double cells = cells_for(problem, rehearse, share_of_probe * seconds);
  const TileTiming centre = probe_of(problem.loop, problem.described, cells);
  std::vector<TileTiming> probes;
  probes.reserve(shapes.size() + 1);
  for (const auto& [wider, taller] : shapes)
    probes.push_back({centre.loop, scaled(problem, centre.loop, centre.tile, wider, taller), 0});
  // Where one thread alone is a rival, the others' probes cannot tell what a cell costs from what it costs to wake
  // them.
  const Tile alone = scaled(problem, centre.loop, centre.tile, HUGE_VAL, HUGE_VAL);
  if (predicted_seconds(centre.loop, problem.described, alone) <
      3 * predicted_seconds(centre.loop, problem.described, centre.tile))
    probes.push_back({centre.loop, alone, 0});
  time_in_rounds(problem, rehearse, probes, start + share_of_shapes * seconds);
  TileCosts costs = fit_costs(probes, problem.described);
  // In place, starting a row is mostly a wait for memory, which a corner that fits the caches does not show.
  if (problem.loop.order == TileOrder::rows && cells < cells_in(problem.loop))
    costs.row = std::max(costs.row, problem.described.row);

  probes = {probe_of(problem.loop, costs, cells)};
  for (double more = std::max(cells, 1.0); more < most_cells(problem);) {
    more = std::min(1.4 * more, most_cells(problem));
    const TileTiming larger = probe_of(problem.loop, costs, more);
    if (predicted_seconds(larger.loop, costs, larger.tile) > share_of_larger * seconds) break;
    probes = {larger};
  }
  time_in_rounds(problem, rehearse, probes, start + seconds);
  return fit_costs(probes, costs);
}

}  // namespace heddle::detail
