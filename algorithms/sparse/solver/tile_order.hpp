// The order of a stencil's blocks within each thread's share of a sweep. Taken in order of rows, a large mesh's plane
// has left the core's cache before the next plane needs it. So the planes are cut into tiles, and a thread follows one
// tile through all its planes before it starts on the next.
#pragma once

#include <cstdint>
#include <vector>

#include "heddle/algorithms/sparse/solver/sweep.hpp"

namespace heddle::detail {

/// Each list is a permutation of the blocks that keeps the shares in their places.
struct TileOrder {
  std::vector<std::int64_t> products;
  std::vector<std::int64_t> updates;
  std::vector<std::int64_t> needed;  ///< for each product, the place in `updates` before which all must be done
  std::int64_t tiles = 1;

  /// For blocks of `block_rows`, diagonals at the rising `offsets`, and a cache that holds all the data of
  /// `cached_rows`.
  TileOrder(const Sweep& sweep, std::int64_t block_rows, const std::vector<std::int32_t>& offsets,
            std::int64_t cached_rows);
};

}  // namespace heddle::detail
