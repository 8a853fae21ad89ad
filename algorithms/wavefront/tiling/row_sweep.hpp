// A tile of a loop that works in place, on a CPU. One thread runs it where it lies, a few rows at a time.
#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>

#include "heddle/algorithms/wavefront/dependences.hpp"
#include "heddle/algorithms/wavefront/tiling/grid.hpp"
#include "heddle/algorithms/wavefront/tiling/table_cells.hpp"
#include "heddle/backends/team.hpp"

namespace heddle::detail {

template <class Value, bool contiguous_rows, class Reads, class Cell>
struct RowSweep;

template <class Value, bool contiguous_rows, class... Distances, class Cell>
struct RowSweep<Value, contiguous_rows, Dependences<Distances...>, Cell> {
  using Reads = Reach<Dependences<Distances...>>;
  static constexpr int skew = Reads::skew;
  // A cell waits for its left neighbour, so one row leaves a core idle for most of each cell's latency. Rows that each
  // trail the last fill it. Without such a wait the compiler may vectorize a row, which is better still.
  static constexpr int together = Reads::along_rows ? 4 : 1;
  // Nearer, a row's loads are taken for the stores of the row above where the pitch is 4 KiB and a small border.
  static constexpr int trail = 8;

  TileGrid grid;
  Cell cell;
  TableCells<Value, contiguous_rows> table;

  static std::size_t scratch_bytes(Tile) { return 0; }

  void operator()(int tile_row, int tile_column, const LoneTeam&, void*) const {
    const TilePlace tile = grid.place(tile_row, tile_column);
    int r = 0;
    if constexpr (together > 1) {
      for (; r + together <= tile.height; r += together)
        run_rows(tile.row + r, tile.column - skew * r, tile.width, std::make_integer_sequence<int, together>());
    }
    for (; r < tile.height; ++r) run_row(tile.row + r, tile.column - skew * r, tile.column - skew * r + tile.width);
  }

  template <class Read>
  KOKKOS_FORCEINLINE_FUNCTION Value read(std::ptrdiff_t i, std::ptrdiff_t j, const Value& previous) const {
    constexpr bool carried = Read::rows == 0 && Read::columns == 1;
    return carried ? previous : table(i - Read::rows, j - Read::columns);
  }

  KOKKOS_FORCEINLINE_FUNCTION void update(int i, int j, Value& previous) const {
    compute_cell(previous, cell, i + Reads::above, j + Reads::left, read<Distances>(i, j, previous)...);
    table(i, j) = previous;
  }

  Value left_of(int i, int j) const { return Reads::along_rows ? table(i, j - 1) : Value{}; }

  KOKKOS_FORCEINLINE_FUNCTION void run_row(int i, int begin, int end) const {
    begin = begin < 0 ? 0 : begin;
    end = end < grid.columns ? end : grid.columns;
    if (begin >= end) return;
    Value previous = left_of(i, begin);
    for (int j = begin; j < end; ++j) update(i, j, previous);
  }

  template <int... row>
  KOKKOS_FORCEINLINE_FUNCTION void run_rows(int i, int column, int width, std::integer_sequence<int, row...>) const {
    constexpr int lag = skew + trail;
    // While the first row goes from `begin` to `end`, every row has a cell.
    const int begin = std::max(column + trail * (together - 1), lag * (together - 1));
    const int end = std::min(column + width, grid.columns);
    if (begin >= end) {
      for (int r = 0; r < together; ++r) run_row(i + r, column - skew * r, column - skew * r + width);
      return;
    }
    for (int r = 0; r < together; ++r) run_row(i + r, column - skew * r, begin - lag * r);
    Value previous[] = {left_of(i + row, begin - lag * row)...};
    for (int j = begin; j < end; ++j) (update(i + row, j - lag * row, previous[row]), ...);
    for (int r = 0; r < together; ++r) run_row(i + r, end - lag * r, column - skew * r + width);
  }
};

}  // namespace heddle::detail
