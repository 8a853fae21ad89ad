// Where the tiles lie. Row i is shifted right by skew * i, and the parallelogram that results is cut into rectangles.
#pragma once

#include <vector>

#include "heddle/algorithms/wavefront/tile.hpp"
#include "heddle/algorithms/wavefront/tiling/schedule.hpp"

namespace heddle::detail {

/// A tile's cell (r, c) is the loop's (row + r, column + c - skew * r), which may lie left or right of the loop.
struct TilePlace {
  int row;
  int column;
  int shifted_column;
  int width;
  int height;
};

struct TileGrid {
  int rows = 0;
  int columns = 0;
  int skew = 0;
  int margin = 0;  ///< the tiles also cover this many columns left of the loop
  Tile tile;

  int tile_rows() const { return rows == 0 || columns == 0 ? 0 : (rows - 1) / tile.height + 1; }
  int shifted_columns() const { return rows == 0 ? columns : columns + skew * (rows - 1); }

  KOKKOS_FORCEINLINE_FUNCTION TilePlace place(int tile_row, int tile_column) const {
    const int row = tile_row * tile.height;
    const int height = rows - row < tile.height ? rows - row : tile.height;
    const int start = tile_column * tile.width;
    const int first = start < skew * row - margin ? skew * row - margin : start;
    const int left = columns + skew * (row + height - 1) - start;
    return {row, first - skew * row, first, start + (left < tile.width ? left : tile.width) - first, height};
  }

  std::vector<TileRun> runs() const {
    std::vector<TileRun> all(tile_rows());
    for (int tile_row = 0; tile_row < tile_rows(); ++tile_row) {
      const int row = tile_row * tile.height;
      const int last_row = row + std::min(tile.height, rows - row) - 1;
      all[tile_row] = {std::max(skew * row - margin, 0) / tile.width, (columns - 1 + skew * last_row) / tile.width + 1};
    }
    return all;
  }
};

}  // namespace heddle::detail
