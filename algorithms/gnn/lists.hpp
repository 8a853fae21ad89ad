// The lists of rows that aggregation reads, without loops and in the plan's numbering.
//
// Part of a vertex's list can be split off as a run, which an earlier pass aggregates into a partial row. Partial rows
// lie after the vertices' rows in the same table, so to the vertex one is just another neighbour, and a later run adds
// to it by listing it. That one device does two jobs. A hub's list becomes many runs, for many warps. And the arcs from
// one block of sources, whose rows fit in cache, make one pass; or, for a core's own cache, they are packed runs.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <vector>

#include "heddle/algorithms/gnn/packed_runs.hpp"
#include "heddle/algorithms/gnn/vertex_order.hpp"

namespace heddle::detail::gnn {

struct Splitting {
  static constexpr std::int64_t never = std::numeric_limits<std::int64_t>::max();
  std::int64_t longest_run = never;
  std::int64_t resident_rows = never;  ///< the first rows, which are left to the vertices' own lists
  std::int64_t block_rows = 1;         ///< of each block after them
  std::int64_t shortest_run = 1;       ///< that is worth a partial row
};

struct Lists {
  HostArray<std::int64_t> offsets;  ///< of the vertices' lists, and then of the runs
  HostArray<std::int32_t> sources;
  HostArray<std::int32_t> targets;        ///< the partial row of each run
  std::vector<std::int64_t> pass_starts;  ///< in the runs, and their end
  std::int64_t rows = 0;                  ///< of a table, with the partial ones
  int blocks = 0;                         ///< that have a pass of their own
  PackedRuns packed;                      ///< which come before the passes
};

/// order[row] is the vertex that a row stands for; left empty, it is the row's number.
Lists make_lists(const HostThreads& threads, const HostInput& graph, const std::vector<std::int32_t>& order,
                 const Splitting& splitting);

/// The same with the blocks' runs packed, or nothing if too few arcs would gain by that.
std::optional<Lists> make_packed_lists(const HostThreads& threads, const HostInput& graph,
                                       const std::vector<std::int32_t>& order, const Splitting& splitting);

/// The edges by source, without loops.
struct EdgeList {
  HostArray<std::int32_t> sources;
  HostArray<std::int32_t> targets;
};

EdgeList list_edges(const HostInput& graph);

/// Lists in which each vertex that has neighbours reads only a partial row of its own, which a scatter has filled.
Lists lists_after_scatter(const HostInput& graph, const Survey& survey);

}  // namespace heddle::detail::gnn
