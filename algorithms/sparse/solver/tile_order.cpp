#include "heddle/algorithms/sparse/solver/tile_order.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace heddle::detail {
namespace {

// A tile's neighbours are updated with it and read again later, which outweighs the gain in one of fewer blocks.
constexpr std::int64_t least_tile_blocks = 6;

struct Tiling {
  std::int64_t plane = 1;  // rows
  std::int64_t tiles = 1;
};

// The plane is the middle of the first group of distant diagonals, provided that all lie near its multiples.
Tiling tiling_of(const std::vector<std::int32_t>& offsets, std::int64_t block_rows, std::int64_t cached_rows) {
  const auto distant = std::upper_bound(offsets.begin(), offsets.end(), cached_rows / 2);
  if (distant == offsets.end()) return {};
  const std::int64_t first = *distant;
  const std::int64_t plane = (first + *(std::upper_bound(distant, offsets.end(), first + first / 2) - 1)) / 2;
  // A row's data serves from its update, this many planes ahead, until as many behind.
  const std::int64_t planes = (offsets.back() + plane / 2) / plane;
  const std::int64_t width = cached_rows / (2 * planes);
  const auto near_a_plane = [=](std::int64_t offset) {
    const std::int64_t within = std::abs(offset) % plane;
    return 4 * std::min(within, plane - within) <= width;
  };
  if (width < least_tile_blocks * block_rows || !std::all_of(offsets.begin(), offsets.end(), near_a_plane)) return {};
  return {plane, (plane + width / 2) / width};
}

}  // namespace

TileOrder::TileOrder(const Sweep& sweep, std::int64_t block_rows, const std::vector<std::int32_t>& offsets,
                     std::int64_t cached_rows)
    : products(sweep.bounds().size() - 1) {
  const Tiling tiling = tiling_of(offsets, block_rows, cached_rows);
  tiles = tiling.tiles;
  const auto tile_of = [&](std::int64_t block) { return block * block_rows % tiling.plane * tiles / tiling.plane; };
  // The blocks that a block reads, counted from itself.
  std::vector<std::int64_t> read{0};
  for (const std::int64_t offset : offsets) {
    read.push_back(offset / block_rows);
    if (offset % block_rows != 0) read.push_back(offset / block_rows + (offset < 0 ? -1 : 1));
  }
  std::sort(read.begin(), read.end());
  read.erase(std::unique(read.begin(), read.end()), read.end());

  std::iota(products.begin(), products.end(), 0);
  std::vector<bool> listed(products.size());
  for (int thread = 0; thread < sweep.threads(); ++thread) {
    const std::int64_t begin = sweep.first_block(thread);
    const std::int64_t end = sweep.first_block(thread + 1);
    std::stable_sort(products.begin() + begin, products.begin() + end,
                     [&](std::int64_t a, std::int64_t b) { return tile_of(a) < tile_of(b); });
    for (std::int64_t at = begin; at < end; ++at) {
      for (const std::int64_t distance : read) {
        const std::int64_t block = products[at] + distance;
        if (block < begin || block >= end || listed[block]) continue;
        listed[block] = true;
        updates.push_back(block);
      }
      needed.push_back(static_cast<std::int64_t>(updates.size()));
    }
  }
}

}  // namespace heddle::detail
