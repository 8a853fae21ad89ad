// What a caller may ask of a wavefront, and what it chose.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "heddle/algorithms/wavefront/tile_model.hpp"

namespace heddle {

enum class CostSource {
  automatic,    ///< on a CPU, a calibration if a glance at a few cells says that the run will hide it; else described
  calibration,  ///< timings of the loop's own cells, on a corner of it
  description,  ///< what is known of the device, for a cell of a few operations
};

struct Tiling {
  Tile tile;
  TiledLoop loop;
  TileCosts costs;
  double calibration_seconds = 0;  ///< 0 if the costs were described or given

  double predicted_seconds() const { return heddle::predicted_seconds(loop, costs, tile); }
};

/// In words.
std::string to_string(const Tiling& tiling);

struct WavefrontOptions {
  /// Cut down to the loop's size. One beyond the backend's limits is refused with Declined.
  Tile tile{};
  CostSource cost_source = CostSource::automatic;
  /// Those of an earlier Tiling, say. They overrule cost_source.
  std::optional<TileCosts> costs{};
  /// Hears now and then, on the calling thread, what share of the tiles has been started. It must not throw.
  std::function<void(double)> progress{};
  /// If not null, receives what was chosen.
  Tiling* chosen = nullptr;
};

}  // namespace heddle
