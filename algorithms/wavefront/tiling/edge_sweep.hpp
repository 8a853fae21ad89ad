// A tile of a loop of which only the tiles' edges are kept. A team sweeps the tile's anti-diagonals, whose cells are
// independent: a thread a row on a GPU, a SIMD lane a row on a CPU. Scratch holds the last few diagonals in a ring. A
// row's place in the ring is idle until the sweep reaches the row, and after it has passed, so the left edge is put
// there at the start and the right edge found there at the end. The rows above the tile have places too, into which a
// spare thread feeds the upper edge as the sweep goes by, and it collects the lower edge in the same way.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "heddle/algorithms/wavefront/dependences.hpp"
#include "heddle/algorithms/wavefront/tiling/grid.hpp"
#include "heddle/backends/team.hpp"

namespace heddle::detail {

/// An array of values. A struct is spread over a plane for each of its words, so that neighbouring lanes read
/// neighbouring words.
template <class Value>
struct Planes {
  using Bits =
      std::conditional_t<alignof(Value) >= 8, std::uint64_t,
                         std::conditional_t<alignof(Value) == 4, std::uint32_t,
                                            std::conditional_t<alignof(Value) == 2, std::uint16_t, std::uint8_t>>>;
  using Word = std::conditional_t<std::is_arithmetic_v<Value> && sizeof(Value) <= 8, Value, Bits>;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): the two may be one type
  using EachWord = std::make_integer_sequence<int, sizeof(Value) / sizeof(Word)>;

  Word* first;
  std::ptrdiff_t plane;

  KOKKOS_FORCEINLINE_FUNCTION Planes from(int index) const { return {first + index, plane}; }

  KOKKOS_FORCEINLINE_FUNCTION Value get(int index) const { return gather(index, EachWord()); }
  KOKKOS_FORCEINLINE_FUNCTION void set(int index, const Value& value) const { scatter(index, value, EachWord()); }

  // No loops, since at -O2 GCC would keep them, and the value in memory.
  template <int... word>
  KOKKOS_FORCEINLINE_FUNCTION Value gather(int index, std::integer_sequence<int, word...>) const {
    const Word parts[] = {first[word * plane + index]...};
    Value value;
    memcpy(static_cast<void*>(&value), parts, sizeof(Value));
    return value;
  }

  template <int... word>
  KOKKOS_FORCEINLINE_FUNCTION void scatter(int index, const Value& value, std::integer_sequence<int, word...>) const {
    Word parts[sizeof...(word)];
    memcpy(parts, &value, sizeof(Value));
    ((first[word * plane + index] = parts[word]), ...);
  }
};

template <class Value, class Reads, class Cell, class Boundary>
struct EdgeSweep;

template <class Value, class... Distances, class Cell, class Boundary>
struct EdgeSweep<Value, Dependences<Distances...>, Cell, Boundary> {
  using Reads = Reach<Dependences<Distances...>>;
  using Scratch = Planes<Value>;
  static constexpr int skew = Reads::skew;
  static constexpr int above = Reads::above > 0 ? Reads::above : 1;  // the last row is kept in any case
  static constexpr int behind = Reads::behind;
  static constexpr int depth = Reads::oldest + 1;
  static constexpr int line = 16;  // in words: each diagonal's row 0 starts a cache line, or half of one
  static_assert(most_distance <= line, "the rows above a tile lie in the line before its first");

  TileGrid grid;
  Cell cell;
  Boundary boundary;
  Value* upper_edges;  // `above` rows of the shifted loop
  Value* left_edges;   // for each row of tiles, `behind` columns of its rows and of those above
  Value* last_column;
  std::int64_t upper_pitch;
  int columns_cut;  // from the right of the user's loop, if this is only a corner of it
  int ring_pitch = pitch_of(grid.tile);
  int ring_plane = plane_of(grid.tile);

  // A CPU takes a load for a recent store if they lie about a multiple of 4 KiB apart, which slows the LCS by 40%.
  static int pitch_of(Tile tile) {
    const auto clashes = [](std::size_t words) {
      constexpr std::size_t page = 4096, near = 512;
      const std::size_t bytes = words * sizeof(typename Scratch::Word) + near;
      return bytes > page && bytes % page < 2 * near;
    };
    int pitch = (tile.height + 2 * line - 1) / line * line;
    while (clashes(pitch) || clashes(2 * pitch)) pitch += line;
    return pitch;
  }
  static int plane_of(Tile tile) { return depth * pitch_of(tile) + (above * tile.width + line - 1) / line * line; }
  static std::size_t scratch_bytes(Tile tile) { return plane_of(tile) * sizeof(Value); }

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int tile_row, int tile_column, const Team& team, void* memory) const {
    const TilePlace tile = grid.place(tile_row, tile_column);
    const int pitch = ring_pitch;
    const Scratch ring{static_cast<typename Scratch::Word*>(memory) + line, ring_plane};
    const Scratch upper = ring.from(depth * pitch - line);
    Value* const left = left_edges + (std::int64_t{tile_row} * (grid.tile.height + above) + above) * behind;
    Value* const edge = upper_edges + tile.shifted_column;

    for (int r = team.rank - above; r < tile.height; r += team.size) {
      for (int back = 1; back <= behind; ++back)
        ring.set(slot_of(r - back) * pitch + r, known(tile, r, -back, left + r * behind + back - 1));
    }
    for (int r = 0; r < above; ++r) {
      for (int c = team.rank; c < tile.width; c += team.size)
        upper.set(r * tile.width + c, known(tile, r - above, c, edge + r * upper_pitch + c));
    }
    team.barrier();

    Step step{*this, tile, ring, pitch, -above, slot_of(-above) * pitch};
    for (; step.time < tile.width + tile.height; step.advance()) {
      if (team.is_spare()) step.tend_edges(upper);
      step.compute(team);
      team.barrier();
    }

    for (int r = team.rank - above; r < tile.height; r += team.size) {
      for (int back = 1; back <= behind; ++back)
        left[r * behind + back - 1] = ring.get(slot_of(r + tile.width - back) * pitch + r);
    }
    for (int r = 0; r < above; ++r) {
      for (int c = team.rank; c < tile.width; c += team.size) edge[r * upper_pitch + c] = upper.get(r * tile.width + c);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static int slot_of(int time) {
    return static_cast<int>(static_cast<unsigned>(time + depth * (above + 1)) % depth);
  }

  /// A cell outside the loop. The boundary is asked only for those near enough to be read.
  KOKKOS_FORCEINLINE_FUNCTION Value outside(int i, int j) const {
    if (i < -Reads::above || j < -Reads::left || j >= grid.columns + Reads::right) return Value{};
    return boundary(i, Reads::right > 0 && j >= grid.columns ? j + columns_cut : j);
  }

  KOKKOS_FORCEINLINE_FUNCTION Value known(const TilePlace& tile, int r, int c, const Value* stored) const {
    const int i = tile.row + r;
    const int j = tile.column + c - skew * r;
    return i >= 0 && j >= 0 && j < grid.columns ? *stored : outside(i, j);
  }

  /// The diagonal r + c = time.
  struct Step {
    const EdgeSweep& sweep;
    TilePlace tile;
    Scratch ring;
    int pitch;
    int time;
    int now;  // where the diagonal lies in the ring

    KOKKOS_FORCEINLINE_FUNCTION void advance() {
      ++time;
      now = now + pitch == depth * pitch ? 0 : now + pitch;
    }

    KOKKOS_FORCEINLINE_FUNCTION Scratch diagonal(int age) const {
      return ring.from(now < age * pitch ? now + (depth - age) * pitch : now - age * pitch);
    }

    KOKKOS_FORCEINLINE_FUNCTION bool in_tile(int c) const {
      return static_cast<unsigned>(c) < static_cast<unsigned>(tile.width);
    }

    KOKKOS_FORCEINLINE_FUNCTION void tend_edges(const Scratch& upper) const {
      const Scratch last = diagonal(1);
      for (int r = -above; r < 0; ++r) {
        const int row = (r + above) * tile.width;
        const int fed = time - r;
        const int collected = fed - 1 - tile.height;
        if (in_tile(fed)) ring.set(now + r, upper.get(row + fed));
        if (in_tile(collected)) upper.set(row + collected, last.get(r + tile.height));
      }
      const int beyond = tile.column + time - sweep.grid.columns;
      if (beyond < 0 || beyond % (skew + 1) != 0) return;
      const int r = beyond / (skew + 1);
      if (r < tile.height && in_tile(time - 1 - r)) sweep.last_column[tile.row + r] = last.get(r);
    }

    /// How many rows, from the first, have a cell in this column of the loop or to its right, within [begin, end].
    KOKKOS_FORCEINLINE_FUNCTION int rows_from(int column, int begin, int end) const {
      const int lead = tile.column + time - column;
      const int rows = lead < 0 ? 0 : lead / (skew + 1) + 1;
      return rows < begin ? begin : rows < end ? rows : end;
    }

    template <class Team>
    KOKKOS_FORCEINLINE_FUNCTION void compute(const Team& team) const {
      int begin = time < tile.width ? 0 : time - tile.width + 1;
      int end = time < tile.height ? time + 1 : tile.height;
      if constexpr (skew > 0) {
        if (begin >= end) return;
        const int inner_begin = rows_from(sweep.grid.columns, begin, end);
        const int inner_end = rows_from(0, begin, end);
        // Of the cells outside the loop, only the nearest few can be read.
        const int first = inner_begin - Reads::right < begin ? begin : inner_begin - Reads::right;
        const int last = inner_end + Reads::left < end ? inner_end + Reads::left : end;
        if (team.is_spare()) {
          for (int r = first; r < inner_begin; ++r) fill(r);
          for (int r = inner_end; r < last; ++r) fill(r);
        }
        begin = inner_begin;
        end = inner_end;
      }
      team.each(begin, end, *this);
    }

    KOKKOS_FORCEINLINE_FUNCTION int column_of(int r) const { return tile.column + time - (skew + 1) * r; }
    KOKKOS_FORCEINLINE_FUNCTION void fill(int r) const { ring.set(now + r, sweep.outside(tile.row + r, column_of(r))); }

    KOKKOS_FORCEINLINE_FUNCTION void operator()(int r) const {
      ring.from(now).set(
          r, sweep.cell(tile.row + r, column_of(r),
                        diagonal((skew + 1) * Distances::rows + Distances::columns).get(r - Distances::rows)...));
    }
  };
};

}  // namespace heddle::detail
