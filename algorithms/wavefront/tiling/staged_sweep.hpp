// A tile of a loop that works in place, on a GPU. A team copies it to scratch with the cells round it, sweeps its
// anti-diagonals with a thread a row, and copies it back. The cells' operands are staged too: read in the sweep, each
// thread's would lie in a cache line of its own, and every step would wait for one of them.
#pragma once

#include <cstddef>
#include <cstdint>

#include "heddle/algorithms/wavefront/dependences.hpp"
#include "heddle/algorithms/wavefront/tiling/grid.hpp"
#include "heddle/algorithms/wavefront/tiling/table_cells.hpp"
#include "heddle/backends/team.hpp"

namespace heddle::detail {

template <class Value, bool contiguous_rows, class Reads, class Cell>
struct StagedSweep;

template <class Value, bool contiguous_rows, class... Distances, class Cell>
struct StagedSweep<Value, contiguous_rows, Dependences<Distances...>, Cell> {
  using Reads = Reach<Dependences<Distances...>>;
  using Operand = typename OperandOf<Cell>::Type;
  static constexpr int skew = Reads::skew;

  TileGrid grid;
  Cell cell;
  TableCells<Value, contiguous_rows> table;

  // A diagonal's cells are pitch - 1 apart, and if that is odd they lie in different banks.
  KOKKOS_FORCEINLINE_FUNCTION static int pitch_of(Tile tile) {
    return (Reads::behind + tile.width + Reads::ahead + 1) / 2 * 2;
  }
  static std::size_t scratch_bytes(Tile tile) {
    const std::size_t pitch = pitch_of(tile);
    return sizeof(Value) * pitch * (Reads::above + tile.height + Reads::below) + alignof(Value) +
           (OperandOf<Cell>::exists ? sizeof(Operand) * pitch * tile.height + alignof(Operand) : 0);
  }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int tile_row, int tile_column, const Team& team, void* memory) const {
    const TilePlace tile = grid.place(tile_row, tile_column);
    const int pitch = pitch_of(grid.tile);
    Value* const top = aligned<Value>(memory) + Reads::above * pitch;
    Value* const staged = top + Reads::behind;
    Operand* const operands = aligned<Operand>(top + (grid.tile.height + Reads::below) * pitch);
    move<Move::values_in>(team, tile, staged, pitch);
    if constexpr (OperandOf<Cell>::exists) move<Move::operands_in>(team, tile, operands, pitch);
    team.barrier();

    // The times at which this thread's row has a cell in the tile and in the loop.
    const int r = team.rank;
    const int column = tile.column - (skew + 1) * r;
    const Span busy = Span{r, r < tile.height ? r + tile.width : r}.within(-column, grid.columns - column);
    for (int time = 0; time < tile.width + tile.height - 1; ++time) {
      if (time >= busy.begin && time < busy.end)
        update(tile.row + r + Reads::above, column + time + Reads::left, staged + r * (pitch - 1) + time, pitch,
               operands + r * (pitch - 1) + time);
      team.barrier();
    }
    move<Move::values_out>(team, tile, staged, pitch);
  }

  KOKKOS_FORCEINLINE_FUNCTION void update(int i, int j, Value* own, int pitch,
                                          [[maybe_unused]] const Operand* operand) const {
    if constexpr (OperandOf<Cell>::exists) {
      *own = cell(i, j, Operand(*operand), Value(own[-Distances::rows * (pitch + skew) - Distances::columns])...);
    } else {
      *own = cell(i, j, Value(own[-Distances::rows * (pitch + skew) - Distances::columns])...);
    }
  }

  template <class T>
  KOKKOS_FORCEINLINE_FUNCTION static T* aligned(void* memory) {
    return reinterpret_cast<T*>(static_cast<char*>(memory) + -reinterpret_cast<std::uintptr_t>(memory) % alignof(T));
  }

  struct Span {
    int begin;
    int end;

    KOKKOS_FORCEINLINE_FUNCTION Span within(int first, int past) const {
      return {begin < first ? first : begin, end < past ? end : past};
    }
    KOKKOS_FORCEINLINE_FUNCTION int cut(int index) const { return index < end ? index : end - 1; }
  };

  enum class Move { values_in, operands_in, values_out };

  /// The rows of the tile's column c that are moved. The corners above right and below left belong to tiles that may
  /// be running, and no cell reads them.
  template <bool border>
  KOKKOS_FORCEINLINE_FUNCTION Span rows_of(const TilePlace& tile, int c) const {
    Span rows{border && c < tile.width ? -Reads::above : 0, tile.height + (border && c >= 0 ? Reads::below : 0)};
    if constexpr (skew > 0) {
      // Counted from a row above them all, so that the quotients are of numbers that are not negative.
      const int j = tile.column + c + skew * (Reads::above + 1);
      const int beyond = j - grid.columns - (border ? Reads::right : 0);
      const int inside = j + (border ? Reads::left : 0);
      rows =
          rows.within((beyond < 0 ? 0 : beyond) / skew - Reads::above, (inside < 0 ? 0 : inside) / skew - Reads::above);
    }
    return rows;
  }

  template <bool border>
  KOKKOS_FORCEINLINE_FUNCTION Span columns_of(const TilePlace& tile, int r) const {
    const int first = skew * r - tile.column;
    return Span{border && r < tile.height ? -Reads::behind : 0, tile.width + (border && r >= 0 ? Reads::ahead : 0)}
        .within(first - (border ? Reads::left : 0), first + grid.columns + (border ? Reads::right : 0));
  }

  /// Neighbouring threads take neighbouring cells of the table, and each has several loads on their way at once. The
  /// last batch of a line repeats its last cell, which costs less than a branch for each.
  template <Move what, class Team, class T>
  KOKKOS_FORCEINLINE_FUNCTION void move(const Team& team, const TilePlace& tile, T* staged, int pitch) const {
    constexpr int batch = sizeof(T) <= 8 ? 8 : 2;
    constexpr bool border = what == Move::values_in;
    constexpr int before = !border ? 0 : contiguous_rows ? Reads::behind : Reads::above;
    constexpr int after = !border ? 0 : contiguous_rows ? Reads::ahead : Reads::below;
    const int lines = (contiguous_rows ? tile.width : tile.height) + before + after;
    const int helpers = team.size < lines ? 1 : team.size / lines;  // that share a line, where the lines are few
    for (int job = team.rank; job < lines * helpers; job += team.size) {
      const int line = job % lines - before;
      const Span span = contiguous_rows ? rows_of<border>(tile, line) : columns_of<border>(tile, line);
      for (int first = span.begin + job / lines * batch; first < span.end; first += helpers * batch) {
        T items[batch];
        for (int item = 0; item < batch; ++item) {
          const Place at = place_of(tile, line, span.cut(first + item), pitch);
          if constexpr (what == Move::values_in) items[item] = table(at.i, at.j);
          if constexpr (what == Move::operands_in) items[item] = cell.operand(at.i + Reads::above, at.j + Reads::left);
          if constexpr (what == Move::values_out) items[item] = staged[at.staged];
        }
        for (int item = 0; item < batch; ++item) {
          const Place at = place_of(tile, line, span.cut(first + item), pitch);
          if constexpr (what == Move::values_out) table(at.i, at.j) = items[item];
          if constexpr (what != Move::values_out) staged[at.staged] = items[item];
        }
      }
    }
  }

  struct Place {
    int i;
    int j;
    int staged;
  };

  KOKKOS_FORCEINLINE_FUNCTION static Place place_of(const TilePlace& tile, int line, int along, int pitch) {
    const int r = contiguous_rows ? along : line;
    const int c = contiguous_rows ? line : along;
    return {tile.row + r, tile.column + c - skew * r, r * pitch + c};
  }
};

}  // namespace heddle::detail
