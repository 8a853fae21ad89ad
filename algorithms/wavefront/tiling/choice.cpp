#include "heddle/algorithms/wavefront/tiling/choice.hpp"

#include <cmath>
#include <cstdio>

#include "heddle/backends/team.hpp"
#include "heddle/core/error.hpp"

namespace heddle {
namespace detail {
namespace {

// With these, every shifted column fits an int.
constexpr std::int64_t most_extent = 2'000'000'000;
constexpr int longest_tile_side = 1 << 20;

TilingProblem checked_problem(const LoopShape& shape) {
  constexpr double most_copied_bytes = 1 << 28;  // of a table, to calibrate on
  check_legal(shape.offsets, shape.keeping);
  if (shape.rows < 0 || shape.columns < 0 || shape.rows > most_extent ||
      shape.columns > most_extent - shape.print.skew * shape.rows) {
    throw OperandError("a wavefront of " + std::to_string(shape.rows) + " rows and " + std::to_string(shape.columns) +
                       " columns, with a skew of " + std::to_string(shape.print.skew) +
                       ": rows, and columns + skew * rows, must be from 0 to " + std::to_string(most_extent));
  }
  return {{shape.rows, shape.columns, shape.print.skew},
          {},
          {},
          shape.keeping == Keeping::table ? most_copied_bytes / static_cast<double>(shape.value_bytes) : 1e12};
}

// In a step, a thread waits for a chain of instructions, for scratch and for a barrier. The cycles are those that the
// emulator's model gives the examples on its three devices: none was measured on a card.
TileCosts described_costs(const Device& device, const LoopShape& shape) {
  const double reads =
      std::ceil(static_cast<double>(shape.value_bytes) / 4) * static_cast<double>(shape.offsets.size());
  const double latency = device.instruction_latency_cycles;
  const double cycle = 1e-6 / device.clock_megahertz;
  TileCosts costs;
  if (shape.keeping == Keeping::edges) {
    constexpr double exposed = 0.75;  // of the time to issue instructions; the rest overlaps the waits
    costs.column = costs.row = cycle * (150 + device.l1_latency_cycles / 2.0 + latency * (29 + reads));
    costs.cell = cycle * exposed * (26 + reads) / (32 * device.integer_instructions_per_cycle);
  } else {
    costs.row = cycle * (82 + latency * (3 + 1.3 * reads));
    costs.column = costs.row + cycle * (40 + 5.6 * latency);  // staging
    constexpr double passes = 2.6;  // in and out, and an operand, less what overlaps the waits
    costs.cell = passes * static_cast<double>(shape.value_bytes) * device.multiprocessors /
                 (1e9 * device.memory_gigabytes_per_second * device.memory_efficiency);
  }
  costs.start = cycle * (device.block_start_cycles + 2 * device.memory_latency_cycles);
  costs.synchronization = 1e-6 * device.launch_microseconds;
  costs.launch = 1e-6 * device.synchronization_microseconds;
  return costs;
}

}  // namespace

void check_legal(const std::vector<Offset>& offsets, Keeping keeping) {
  for (const Offset& offset : offsets) {
    const std::string name =
        "the dependence (" + std::to_string(offset.rows) + ", " + std::to_string(offset.columns) + ")";
    if (!offset.is_near())
      throw OperandError(name + " reaches more than " + std::to_string(most_distance) + " rows or columns");
    if (keeping == Keeping::edges && !offset.is_earlier()) {
      throw OperandError(name + " reads a cell that the loop has not computed yet, so no tiling is legal. Only a " +
                         "wavefront in place has an old value for such a cell");
    }
  }
}

// The costs are those of the examples on Zen 3 and Ice Lake cores at about 3 GHz.
TilingProblem cpu_problem(int threads, const LoopShape& shape) {
  TilingProblem problem = checked_problem(shape);
  TiledLoop& loop = problem.loop;
  loop.workers = threads;
  const auto bytes = static_cast<double>(shape.value_bytes);
  if (shape.keeping == Keeping::edges) {
    constexpr std::size_t ring_bytes = std::size_t{14} * 1024;  // with 20, the operands overflow a Zen 4's 32 KiB L1
    const std::size_t tallest = ring_bytes / ((shape.print.oldest + 1) * shape.value_bytes);
    loop.unevenness = 0.03;  // what two Xeon cores lose with just two tiles abreast; far more if bound to their rows
    loop.multiple = {8, 8};
    loop.most = {1 << 14, static_cast<int>(std::max<std::size_t>(tallest, 64))};
    problem.described = {0.037e-9 * bytes, 100e-9, 5e-9, 9e-9, 600e-9, 4e-6};
  } else {
    // A row is read again by the next few, which must find it in the core's cache beside their other operands.
    constexpr std::size_t rows_in_cache = 12;
    const std::size_t cached = host_processor().core_cache_bytes / shape.value_bytes;
    // A core prefetches the rest of a row that is shorter than a page. That must last until the tiles to the right run.
    constexpr double page_bytes = 4096;
    constexpr std::size_t share_of_cache = 12;
    const bool prefetched = threads > 1 && shape.columns > 0 && bytes * static_cast<double>(shape.columns) < page_bytes;
    const std::size_t tallest = prefetched ? cached / share_of_cache / shape.columns : longest_tile_side;
    loop.order = TileOrder::rows;
    loop.unevenness = 0.14;
    loop.multiple = {8, 4};
    loop.most = {static_cast<int>(std::clamp<std::size_t>(cached / rows_in_cache, 64, longest_tile_side)),
                 static_cast<int>(std::clamp<std::size_t>(tallest, 32, longest_tile_side))};
    problem.described = {0.15e-9 * bytes, 50e-9, 1.5e-9, 40e-9, 400e-9, 4e-6};
  }
  problem.objection = [](Tile tile) {
    return std::max(tile.width, tile.height) > longest_tile_side
               ? "a side may have at most " + std::to_string(longest_tile_side) + " cells"
               : "";
  };
  return problem;
}

TilingProblem gpu_problem(const Device& device, const LoopShape& shape) {
  TilingProblem problem = checked_problem(shape);
  TiledLoop& loop = problem.loop;
  loop.workers = device.multiprocessors;
  loop.barriers = true;
  loop.multiple = {1, shape.scratch_bytes({32, 32}) <= most_team_scratch_bytes ? 32 : 1};
  loop.most = {longest_tile_side, most_team_items};
  loop.resident = [device, scratch_bytes = shape.scratch_bytes](Tile tile) {
    constexpr int usual_registers = 40;
    const std::size_t bytes = scratch_bytes(tile);
    if (bytes > most_team_scratch_bytes) return 0;
    return resident_blocks(device, team_threads(tile.height), usual_registers, static_cast<std::int64_t>(bytes));
  };
  problem.objection = [scratch_bytes = shape.scratch_bytes](Tile tile) -> std::string {
    if (tile.height > most_team_items)
      return "a team has a thread for each row, and at most " + std::to_string(most_team_items);
    if (tile.width <= longest_tile_side && scratch_bytes(tile) <= most_team_scratch_bytes) return "";
    return "it needs more than the " + std::to_string(most_team_scratch_bytes) + " bytes of scratch that a team has";
  };

  problem.described = described_costs(device, shape);
  return problem;
}

Tile cut_to(const TiledLoop& loop, Tile tile) {
  const auto cut = [](int side, std::int64_t extent) {
    return static_cast<int>(std::clamp<std::int64_t>(extent, 1, side));
  };
  return {cut(tile.width, loop.columns + loop.skew * (loop.rows - 1)), cut(tile.height, loop.rows)};
}

Tiling choose_tiling(TilingProblem problem, const WavefrontOptions& options, const Rehearsal& rehearse) {
  constexpr double full_calibration = 0.25;
  constexpr double least_calibration = 0.004;
  constexpr double share_of_run = 0.02;  // about what a calibration can win over the description
  const TiledLoop& loop = problem.loop;
  const auto check = [&](Tile tile) {
    const std::string objection = problem.objection(cut_to(loop, tile));
    if (!objection.empty()) throw Declined("a tile of " + to_string(tile) + " is too large: " + objection);
  };
  if (options.tile.given() && (options.tile.width < 1 || options.tile.height < 1))
    throw OperandError("a tile of " + to_string(options.tile) + ": both sides must be positive");
  check(options.tile.given() ? options.tile : loop.multiple);

  const bool automatic = options.cost_source == CostSource::automatic;
  const bool timed =
      !options.costs && loop.rows > 0 && loop.columns > 0 &&
      (automatic ? !options.tile.given() && !loop.barriers : options.cost_source == CostSource::calibration);
  const double start = problem.clock();
  if (timed && !loop.barriers) problem.described = glance_at_cells(problem, rehearse);
  Tiling tiling{options.tile, loop, options.costs.value_or(problem.described), 0};
  if (!options.tile.given()) tiling.tile = best_tile(loop, tiling.costs);
  const double allowed = std::min(automatic ? share_of_run * tiling.predicted_seconds() : HUGE_VAL, full_calibration);
  if (timed && allowed >= least_calibration) {
    tiling.costs = calibrate(problem, rehearse, allowed);
    if (!options.tile.given()) tiling.tile = best_tile(loop, tiling.costs);
    tiling.calibration_seconds = problem.clock() - start;
  }
  tiling.tile = cut_to(loop, tiling.tile);
  if (options.chosen != nullptr) *options.chosen = tiling;
  return tiling;
}

}  // namespace detail

std::string to_string(const Tiling& tiling) {
  const auto figure = [](double seconds) {
    std::array<char, 32> text{};
    std::snprintf(text.data(), text.size(), seconds < 1 ? "%.3g ms" : "%.1f s", seconds < 1 ? seconds * 1e3 : seconds);
    return std::string(text.data());
  };
  return "tiles of " + to_string(tiling.tile) +
         (tiling.loop.skew > 0 ? ", skewed by " + std::to_string(tiling.loop.skew) : "") + "; the model predicts " +
         figure(tiling.predicted_seconds()) +
         (tiling.calibration_seconds > 0 ? ", from a calibration of " + figure(tiling.calibration_seconds)
                                         : ", without a calibration");
}

}  // namespace heddle
