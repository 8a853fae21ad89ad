// The vertices' degrees, and the order in which a plan numbers them.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "heddle/core/assemble_graph.hpp"

namespace heddle::detail::gnn {

/// A graph on the host, as a plan needs it.
struct HostInput {
  HostLists in;
  HostArray<const std::int64_t> out_offsets;
  HostArray<const std::int32_t> out_neighbors;  ///< only for the variant that scatters

  std::int32_t vertices() const { return static_cast<std::int32_t>(in.offsets.size() - 1); }
  std::int64_t arcs() const { return static_cast<std::int64_t>(in.neighbors.size()); }
  std::int64_t in_degree(std::int64_t vertex) const { return in.offsets[vertex + 1] - in.offsets[vertex]; }
};

struct Survey {
  std::vector<std::int32_t> loops;  ///< of each vertex
  std::int64_t all_loops = 0;
  std::array<std::int64_t, 2> near_arcs{};  ///< whose ends' numbers differ by at most each of the given distances
  std::int64_t most_arcs_in = 0;
};

Survey survey_graph(const HostThreads& threads, const HostInput& graph, const std::array<std::int64_t, 2>& distances);

/// The vertices by falling degree. Those whose degrees are within a few percent keep their order, and so their
/// locality.
std::vector<std::int32_t> order_by_degree(const HostInput& graph);

}  // namespace heddle::detail::gnn
