// From a loop and its options to a tile: the backend's limits, the costs, and the model.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

#include "heddle/algorithms/wavefront/dependences.hpp"
#include "heddle/algorithms/wavefront/wavefront_options.hpp"
#include "heddle/backends/devices.hpp"

namespace heddle::detail {

struct LoopShape {
  std::int64_t rows;
  std::int64_t columns;
  Keeping keeping;
  std::vector<Offset> offsets;
  Footprint print;
  std::size_t value_bytes;
  std::size_t (*scratch_bytes)(Tile);
};

double steady_seconds();

struct TilingProblem {
  TiledLoop loop;  ///< with the limits within which the model holds
  TileCosts described;
  std::function<std::string(Tile)> objection;  ///< why the backend cannot run a tile; empty if it can
  double most_rehearsed_cells = 0;
  std::function<double()> clock = steady_seconds;
};

/// Both throw OperandError if the loop cannot be tiled.
TilingProblem cpu_problem(int threads, const LoopShape& shape);
TilingProblem gpu_problem(const Device& device, const LoopShape& shape);

/// Prepares the loop's first rows and columns with a tile. What it returns runs them, and waits.
using Rehearsal = std::function<std::function<void()>(int rows, int columns, Tile tile)>;

/// The described costs, but with the cost that a few cells are seen to have if that is far higher.
TileCosts glance_at_cells(const TilingProblem& problem, const Rehearsal& rehearse);

/// Costs from timings of rehearsals, which take about `seconds` in all, or less.
TileCosts calibrate(const TilingProblem& problem, const Rehearsal& rehearse, double seconds);

Tiling choose_tiling(TilingProblem problem, const WavefrontOptions& options, const Rehearsal& rehearse);

/// No larger than the loop.
Tile cut_to(const TiledLoop& loop, Tile tile);

}  // namespace heddle::detail
