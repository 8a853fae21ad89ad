// The time of a tiled loop as a function of its tile, and the tile for which that is least. docs/wavefront.md derives
// both.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "heddle/algorithms/wavefront/tile.hpp"

namespace heddle {

/// In seconds. A tile takes a worker start + column * width + row * height + cell * width * height.
struct TileCosts {
  double cell = 0;
  double start = 0;
  double column = 0;
  double row = 0;
  double synchronization = 0;  ///< of a wavefront where barriers part them; else of a tile, if several workers run
  double launch = 0;           ///< once; without barriers, only if several workers run
};

/// How a CPU's threads share out the tiles.
enum class TileOrder {
  free,  ///< a thread takes the next tile of the wavefront, so a slow thread holds no other back
  rows,  ///< a thread takes the next row of tiles, so a table's rows stay in one cache
};

/// A loop, and what it runs on.
struct TiledLoop {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  int skew = 0;           ///< how far each row is shifted against the one above it
  int workers = 1;        ///< a CPU's threads, or a GPU's multiprocessors
  bool barriers = false;  ///< whether a wavefront waits for all of the last, as on a GPU, or a tile for its neighbours
  Tile multiple{1, 1};    ///< of which a chosen tile's sides are multiples
  Tile most{1 << 30, 1 << 30};
  /// How many such tiles a worker holds at once, overlapping all but their cells; 0 if one is too large. One if empty.
  std::function<int(Tile)> resident{};
  TileOrder order = TileOrder::free;
  /// Threads that wait for each other at every tile all go at the pace of the slower, which is so much below the mean.
  double unevenness = 0;
};

double predicted_seconds(const TiledLoop& loop, const TileCosts& costs, Tile tile);

/// The tile of least predicted time within the loop's limits, or `loop.multiple` if not even that is within them.
Tile best_tile(const TiledLoop& loop, const TileCosts& costs);

struct TileTiming {
  TiledLoop loop;
  Tile tile;
  double seconds = 0;
};

/// The costs whose predictions have the least relative error. Those that the timings do not tell apart
/// stay near `guess`, which has to be right only in proportion. None falls below a quarter of its share there, and one
/// that is 0 stays 0.
TileCosts fit_costs(const std::vector<TileTiming>& timings, const TileCosts& guess);

}  // namespace heddle
