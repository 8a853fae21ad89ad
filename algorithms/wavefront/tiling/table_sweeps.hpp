// A tile of a loop that works in place. One thread runs it where it lies, a few rows at a time. A GPU's team copies it
// to scratch with the cells round it, sweeps its anti-diagonals with a thread a row, and copies it back.
#pragma once

#include <cstddef>
#include <utility>

#include "heddle/algorithms/wavefront/dependences.hpp"
#include "heddle/algorithms/wavefront/tiling/grid.hpp"
#include "heddle/backends/team.hpp"

namespace heddle::detail {

/// The user's table. Its (0, 0) is the first cell that the loop writes.
template <class Value, bool contiguous_rows>
struct TableCells {
  Value* origin;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t column_stride;

  KOKKOS_FORCEINLINE_FUNCTION Value& operator()(std::ptrdiff_t i, std::ptrdiff_t j) const {
    return origin[i * row_stride + (contiguous_rows ? j : j * column_stride)];
  }
};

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
    previous = cell(i + Reads::above, j + Reads::left, read<Distances>(i, j, previous)...);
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

template <class Value, bool contiguous_rows, class Reads, class Cell>
struct StagedSweep;

template <class Value, bool contiguous_rows, class... Distances, class Cell>
struct StagedSweep<Value, contiguous_rows, Dependences<Distances...>, Cell> {
  using Reads = Reach<Dependences<Distances...>>;
  static constexpr int skew = Reads::skew;

  TileGrid grid;
  Cell cell;
  TableCells<Value, contiguous_rows> table;

  // A diagonal's cells are pitch - 1 apart, and if that is odd they lie in different banks.
  KOKKOS_FORCEINLINE_FUNCTION static int pitch_of(Tile tile) {
    return (Reads::behind + tile.width + Reads::ahead + 1) / 2 * 2;
  }
  static std::size_t scratch_bytes(Tile tile) {
    return sizeof(Value) * pitch_of(tile) * (Reads::above + tile.height + Reads::below) + alignof(Value);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int tile_row, int tile_column, const Team& team, void* memory) const {
    const TilePlace tile = grid.place(tile_row, tile_column);
    const int pitch = pitch_of(grid.tile);
    char* bytes = static_cast<char*>(memory);
    if constexpr (alignof(Value) > 8) bytes += -reinterpret_cast<std::uintptr_t>(bytes) % alignof(Value);
    Value* const staged = reinterpret_cast<Value*>(bytes) + Reads::above * pitch + Reads::behind;
    copy<true>(team, tile, staged, pitch);
    team.barrier();

    // The times at which this thread's row has a cell in the tile and in the loop.
    const int r = team.rank;
    const int column = tile.column - (skew + 1) * r;
    const int begin = -column < r ? r : -column;
    const int past = grid.columns - column < r + tile.width ? grid.columns - column : r + tile.width;
    const int end = r < tile.height ? past : begin;
    for (int time = 0; time < tile.width + tile.height - 1; ++time) {
      if (time >= begin && time < end) {
        Value* const own = staged + r * (pitch - 1) + time;
        *own = cell(tile.row + r + Reads::above, column + time + Reads::left,
                    Value(own[-Distances::rows * (pitch + skew) - Distances::columns])...);
      }
      team.barrier();
    }
    copy<false>(team, tile, staged, pitch);
  }

  /// The corners above right and below left belong to tiles that may be running, and no cell reads them.
  template <bool inward>
  KOKKOS_FORCEINLINE_FUNCTION bool is_copied(const TilePlace& tile, int r, int c) const {
    const int j = tile.column + c - skew * r;
    if (!inward) return j >= 0 && j < grid.columns;
    return j >= -Reads::left && j < grid.columns + Reads::right && (r >= 0 || c < tile.width) &&
           (r < tile.height || c >= 0);
  }

  /// Neighbouring threads take neighbouring cells of the table, and each has several loads on their way at once.
  template <bool inward, class Team>
  KOKKOS_FORCEINLINE_FUNCTION void copy(const Team& team, const TilePlace& tile, Value* staged, int pitch) const {
    constexpr int batch = sizeof(Value) <= 8 ? 8 : 2;
    constexpr int top = inward ? -Reads::above : 0;
    constexpr int left = inward ? -Reads::behind : 0;
    const int rows = tile.height + (inward ? Reads::below : 0) - top;
    const int columns = tile.width + (inward ? Reads::ahead : 0) - left;
    const int lines = contiguous_rows ? rows : columns;
    for (int along = team.rank; along < (contiguous_rows ? columns : rows); along += team.size) {
      for (int first = 0; first < lines; first += batch) {
        Value values[batch]{};
        for (int pass = 0; pass < 2; ++pass) {
          for (int item = 0; item < batch; ++item) {
            const int r = top + (contiguous_rows ? first + item : along);
            const int c = left + (contiguous_rows ? along : first + item);
            if (first + item >= lines || !is_copied<inward>(tile, r, c)) continue;
            Value& place =
                (pass == 0) == inward ? table(tile.row + r, tile.column + c - skew * r) : staged[r * pitch + c];
            if (pass == 0) values[item] = place;
            if (pass == 1) place = values[item];
          }
        }
      }
    }
  }
};

}  // namespace heddle::detail
