// The runs of arcs whose sources lie in blocks small enough for one core's cache, which packed_passes.hpp aggregates.
//
// A vertex has at most one run in each block, and one partial row for them all. The rows are cut into windows of equal
// work, by which threads share the runs out.
#pragma once

#include <cstdint>

#include "heddle/backends/memory.hpp"

namespace heddle::detail::gnn {

struct PackedRuns {
  /// A pass may read this many runs past the last, to prefetch their partial rows.
  static constexpr int overrun = 16;
  static constexpr std::int64_t most_block_rows = 1 << 16;

  struct Run {
    std::int32_t target;  ///< its partial row
    std::int32_t length;
  };
  struct Start {
    std::int64_t run;
    std::int64_t source;
  };
  struct Block {
    std::int64_t first_row;
    std::int64_t rows;
  };

  int windows = 0;
  HostArray<Block> blocks;
  HostArray<std::int64_t> first_targets;  ///< of each window, and their end
  HostArray<Start> starts;                ///< of each window of each block, and their end
  HostArray<Run> runs;
  HostArray<std::uint16_t> sources;  ///< counted from their block's first row

  KOKKOS_FORCEINLINE_FUNCTION const Start& start(std::size_t block, std::int64_t window) const {
    return starts[block * windows + window];
  }
};

/// Orders each block's runs in a window by length, so that a CPU can predict where each ends.
void sort_by_length(const PackedRuns& packed, int window);

/// The work in the windows before this one, in sources.
std::int64_t cost_before(const PackedRuns& packed, std::int64_t window);

}  // namespace heddle::detail::gnn
