// The uniform dependences of a doubly nested loop, and what they ask of its tiles.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

namespace heddle {

/// Cell (i, j) reads cell (i - Rows, j - Columns).
template <int Rows, int Columns>
struct Distance {
  static constexpr int rows = Rows;
  static constexpr int columns = Columns;
};

/// A list of Distances. The cell's functor gets their values in this order.
template <class... Distances>
struct Dependences {};

/// The largest size of a distance's two numbers.
constexpr int most_distance = 16;

namespace detail {

struct Offset {
  int rows;
  int columns;

  /// Whether the loop reaches the cell that is read before the one that reads it.
  constexpr bool is_earlier() const { return rows > 0 || (rows == 0 && columns > 0); }
  constexpr bool is_near() const {
    return rows >= -most_distance && rows <= most_distance && columns >= -most_distance && columns <= most_distance;
  }
};

/// Rectangular tiles are legal if no cell must wait for one to its right. Shifting each row `skew` columns against the
/// one above makes that so. A cell that is read before the loop reaches it must wait for its reader.
struct Footprint {
  int skew = 0;
  int above = 0, below = 0, left = 0, right = 0;  ///< how far the reads reach
  int behind = 0, ahead = 0;                      ///< left and right, once the rows are shifted
  int oldest = 0;                                 ///< the most anti-diagonals that a read reaches back, likewise
  bool along_rows = false;                        ///< whether a cell reads an earlier one of its own row
};

template <std::size_t count>
constexpr Footprint footprint_of(const std::array<Offset, count>& offsets) {
  Footprint print;
  for (const Offset& offset : offsets) {
    const Offset wait = offset.is_earlier() ? offset : Offset{-offset.rows, -offset.columns};
    if (wait.columns < 0) print.skew = std::max(print.skew, (wait.rows - wait.columns - 1) / wait.rows);
  }
  for (const Offset& offset : offsets) {
    const int shifted = offset.columns + print.skew * offset.rows;
    print.above = std::max(print.above, offset.rows);
    print.below = std::max(print.below, -offset.rows);
    print.left = std::max(print.left, offset.columns);
    print.right = std::max(print.right, -offset.columns);
    print.behind = std::max(print.behind, shifted);
    print.ahead = std::max(print.ahead, -shifted);
    print.oldest = std::max(print.oldest, offset.rows + shifted);
    print.along_rows = print.along_rows || (offset.rows == 0 && offset.columns > 0);
  }
  return print;
}

/// The footprint as constants, which device code can read.
template <class Reads>
struct Reach;

template <class... Distances>
struct Reach<Dependences<Distances...>> {
  static_assert(sizeof...(Distances) > 0, "a loop without dependences is a parallel_for");
  static constexpr Footprint print =
      footprint_of(std::array<Offset, sizeof...(Distances)>{Offset{Distances::rows, Distances::columns}...});
  static constexpr int skew = print.skew;
  static constexpr int above = print.above, below = print.below, left = print.left, right = print.right;
  static constexpr int behind = print.behind, ahead = print.ahead, oldest = print.oldest;
  static constexpr bool along_rows = print.along_rows;

  static std::vector<Offset> offsets() { return {Offset{Distances::rows, Distances::columns}...}; }
};

enum class Keeping { table, edges };

/// Throws OperandError, naming the distance, if no tiling computes what the loop does.
void check_legal(const std::vector<Offset>& offsets, Keeping keeping);

}  // namespace detail
}  // namespace heddle
