// The model against a count of rounds and a search of every tile, and the schedule against its promises.
#include <atomic>
#include <cmath>

#include "heddle/algorithms/wavefront/tiling/choice.hpp"
#include "heddle/algorithms/wavefront/tiling/grid.hpp"
#include "heddle/core/error.hpp"
#include "heddle/core/hash.hpp"
#include "heddle/tests/catch.hpp"

namespace heddle::test {
namespace {

// Tiles of one second each, given out in the schedule's order to the worker that is free first.
int simulated_rounds(int down, int across, const TiledLoop& loop) {
  std::vector ends(down + 1, std::vector<int>(across + 1));
  std::vector<int> workers(loop.workers);
  const auto run = [&](int& worker, int row, int column, int earliest) {
    worker = ends[row + 1][column + 1] = 1 + std::max({worker, earliest, ends[row][column + 1], ends[row + 1][column]});
  };
  for (int row = 0; row < down && loop.order == TileOrder::rows; ++row) {
    for (int column = 0; column < across; ++column) run(workers[row % loop.workers], row, column, 0);
  }
  for (int wave = 0; wave < down + across - 1 && loop.order == TileOrder::free; ++wave) {
    const int earliest = loop.barriers ? *std::max_element(workers.begin(), workers.end()) : 0;
    for (int row = std::max(wave - across + 1, 0); row < std::min(wave + 1, down); ++row)
      run(*std::min_element(workers.begin(), workers.end()), row, wave - row, earliest);
  }
  return ends.back().back();
}

double least_by_search(const TiledLoop& loop, const TileCosts& costs) {
  const auto next = [](int side, int multiple) { return (side + side / 12) / multiple * multiple + multiple; };
  double least = HUGE_VAL;
  for (int height = loop.multiple.height; height <= loop.most.height; height = next(height, loop.multiple.height)) {
    for (int width = loop.multiple.width; width <= loop.most.width; width = next(width, loop.multiple.width)) {
      if (loop.resident && loop.resident({width, height}) == 0) break;
      least = std::min(least, predicted_seconds(loop, costs, {width, height}));
    }
  }
  return least;
}

std::size_t staged_bytes(Tile tile) { return std::size_t{8} * (tile.width + 2) * (tile.height + 2); }
std::size_t ring_bytes(Tile tile) { return std::size_t{4} * (tile.width + 3 * tile.height); }

// Has the costs that it is given, and a clock that only its runs advance. After every `spell` seconds it goes from full
// speed to two thirds, or back.
struct MadeUpMachine {
  TileCosts costs;
  double spell = HUGE_VAL;
  double now = 0;

  Tiling plan(int rows, int columns, int threads, CostSource source) {
    detail::LoopShape shape{rows, columns, detail::Keeping::edges, {{1, 1}}, {}, 4, ring_bytes};
    shape.print.oldest = 2;
    detail::TilingProblem problem = detail::cpu_problem(threads, shape);
    problem.clock = [this] { return now; };
    return detail::choose_tiling(problem, {{}, source}, [&](int few_rows, int few_columns, Tile tile) {
      TiledLoop corner = problem.loop;
      corner.rows = few_rows;
      corner.columns = few_columns;
      return [this, seconds = predicted_seconds(corner, costs, tile)] {
        now += seconds * (std::fmod(now / spell, 2) < 1 ? 1 : 1.5);
      };
    });
  }

  double seconds_with(const Tiling& tiling) const { return predicted_seconds(tiling.loop, costs, tiling.tile); }
  double loss_with(const Tiling& tiling) const { return seconds_with(tiling) / least_by_search(tiling.loop, costs); }
};

}  // namespace

TEST_CASE("a tile is read as WIDTHxHEIGHT") {
  CHECK(parse_tile("256x64") == Tile{256, 64});
  CHECK(parse_tile("1X2") == Tile{1, 2});
  for (const char* bad : {"", "32", "x", "32x", "x32", "0x4", "4x-1", "4x4x4", "4 x 4", "1.5x2", "99999999999x2"})
    CHECK_THAT(message_of<InputError>([&] { parse_tile(bad); }), contains("expected WIDTHxHEIGHT"));
}

TEST_CASE("the model counts the rounds that the schedules take") {
  TiledLoop loop;
  loop.workers = GENERATE(1, 2, 3, 8);
  const int kind = GENERATE(0, 1, 2);
  loop.barriers = kind == 1;
  loop.order = kind == 2 ? TileOrder::rows : TileOrder::free;
  for (const int down : {1, 2, 3, 7, 8, 9, 20}) {
    for (const int across : {1, 2, 5, 8, 16, 33}) {
      INFO(down << " x " << across << " tiles on " << loop.workers << ", kind " << kind);
      loop.rows = 4 * down;
      loop.columns = 6 * across;
      REQUIRE(std::ceil(predicted_seconds(loop, {0, 1}, {6, 4}) - 1e-9) == simulated_rounds(down, across, loop));
    }
  }
}

TEST_CASE("the closed form finds the tile that a search of the model does") {
  std::uint64_t seed = 0;
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, detail::unit_interval(detail::mix(++seed)));
  };
  for (int trial = 0; trial < 300; ++trial) {
    const bool in_place = trial % 2 == 0;
    detail::LoopShape shape{static_cast<std::int64_t>(between(30, 1e6)),
                            static_cast<std::int64_t>(between(30, 1e6)),
                            in_place ? detail::Keeping::table : detail::Keeping::edges,
                            {{1, 0}},
                            {},
                            4,
                            in_place ? staged_bytes : ring_bytes};
    shape.print.skew = trial % 5 == 0 ? 1 : 0;
    shape.print.oldest = 2;
    detail::TilingProblem problem = trial % 3 == 0 ? detail::gpu_problem(devices.at(trial / 3 % 3), shape)
                                                   : detail::cpu_problem(static_cast<int>(between(1, 129)), shape);
    TileCosts& costs = problem.described;
    for (double* cost : {&costs.cell, &costs.start, &costs.column, &costs.row}) *cost *= between(0.2, 5);
    const TiledLoop& loop = problem.loop;
    const Tile tile = best_tile(loop, costs);
    INFO("trial " << trial << ": " << loop.rows << " x " << loop.columns << " on " << loop.workers << ", "
                  << to_string(tile));
    CHECK(problem.objection(tile).empty());
    CHECK(predicted_seconds(loop, costs, tile) <= 1.05 * least_by_search(loop, costs));
  }
}

TEST_CASE("a fit finds the costs that made the timings") {
  const TileCosts truth{3e-10, 4e-7, 2e-9, 2e-8, 0, 0};
  TiledLoop loop{4096, 8192, 0, 4};
  std::vector<TileTiming> timings;
  for (const Tile tile : {Tile{512, 512}, {128, 512}, {512, 128}, {128, 128}, {1024, 64}, {16, 16}})
    timings.push_back({loop, tile, predicted_seconds(loop, truth, tile)});
  const TileCosts found = fit_costs(timings, {1, 1000, 30, 30, 0, 0});
  for (const Tile tile : {Tile{2048, 256}, {32, 64}, {256, 1024}})
    CHECK(std::abs(predicted_seconds(loop, found, tile) / predicted_seconds(loop, truth, tile) - 1) < 0.01);
  CHECK(found.synchronization == 0);
}

TEST_CASE("a calibration finds a machine that is unlike the description, within its time") {
  const double cell = GENERATE(5e-11, 2e-9, 1e-6, 1e-3);
  const int threads = GENERATE(1, 2, 48);
  for (const auto& [rows, columns] : {std::pair{30000, 30000}, {300000, 3000}, {3000, 300000}, {300, 300}}) {
    INFO(rows << " x " << columns << " cells of " << cell << " s on " << threads);
    MadeUpMachine machine{{cell, 4e-7, 2e-8, 4e-9, 1e-6, 8e-6}};
    const Tiling tiling = machine.plan(rows, columns, threads, CostSource::calibration);
    CHECK(machine.now < 0.5);
    CHECK(tiling.calibration_seconds == machine.now);
    CHECK(machine.loss_with(tiling) < 1.05);
    CHECK(std::abs(tiling.predicted_seconds() / machine.seconds_with(tiling) - 1) < 0.15);

    MadeUpMachine drifting{machine.costs, 0.037};
    CHECK(drifting.loss_with(drifting.plan(rows, columns, threads, CostSource::calibration)) < 1.05);
  }
}

TEST_CASE("by default a calibration is made only if the run hides it") {
  MadeUpMachine cheap{{2e-10, 1e-7, 5e-9, 9e-9, 5e-7, 3e-6}};
  CHECK(cheap.plan(3000, 3000, 8, CostSource::automatic).calibration_seconds == 0);
  CHECK(cheap.now < 1e-6);
  const Tiling long_run = cheap.plan(200000, 200000, 8, CostSource::automatic);
  CHECK(long_run.calibration_seconds > 0);
  CHECK(long_run.calibration_seconds < 0.04 * cheap.seconds_with(long_run));

  // By its description, this loop is too small for a second thread.
  MadeUpMachine costly{cheap.costs};
  costly.costs.cell = 1e-4;
  CHECK(costly.loss_with(costly.plan(100, 100, 8, CostSource::description)) > 4);
  CHECK(costly.now == 0);
  CHECK(costly.loss_with(costly.plan(100, 100, 8, CostSource::automatic)) < 1.05);
}

TEST_CASE("a schedule runs each tile once, after its neighbours", "[races]") {
  const TileOrder order = GENERATE(TileOrder::free, TileOrder::rows);
  const std::vector<detail::TileRun> runs =
      GENERATE(detail::TileGrid{30, 30, 0, 0, {1, 1}}.runs(), detail::TileGrid{90, 25, 2, 3, {2, 3}}.runs(),
               std::vector<detail::TileRun>{{0, 3}, {0, 3}, {9, 11}, {9, 20}});
  std::vector<std::atomic<int>> done(runs.size() * runs.back().end);
  const auto count = [&](int row, int column) -> std::atomic<int>& { return done[row * runs.back().end + column]; };
  std::atomic<int> faults{0};
  detail::TileSchedule schedule(runs, order);
  for (int pass = 1; pass <= 2; ++pass) {
    schedule.run(Kokkos::DefaultHostExecutionSpace(), "heddle::test", [&](int row, int column, int) {
      if (column > runs[row].first && count(row, column - 1) != pass) ++faults;
      if (row > 0 && count(row - 1, std::min(column, runs[row - 1].end - 1)) != pass) ++faults;
      ++count(row, column);
    });
    CHECK(std::count(done.begin(), done.end(), pass) == schedule.tiles());
  }
  CHECK(faults == 0);
}

}  // namespace heddle::test
