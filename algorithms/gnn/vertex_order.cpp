#include "heddle/algorithms/gnn/vertex_order.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "heddle/backends/bits.hpp"
#include "heddle/core/chunks.hpp"

namespace heddle::detail::gnn {

Survey survey_graph(const HostThreads& threads, const HostInput& graph, const std::array<std::int64_t, 2>& distances) {
  Survey survey;
  survey.loops.resize(graph.vertices());
  const std::int64_t* const offsets = graph.in.offsets.data();
  const std::int32_t* const sources = graph.in.neighbors.data();
  const int tasks = threads.tasks_for(graph.arcs() + graph.vertices());
  const auto bounds =
      balanced_bounds(graph.vertices(), tasks, [&](std::int64_t vertex) { return offsets[vertex] + vertex; });
  std::array<std::int32_t, 2> reach{};
  for (int at = 0; at < 2; ++at)
    reach[at] = static_cast<std::int32_t>(std::min<std::int64_t>(distances[at], max_dimension));
  std::vector<std::array<std::int64_t, 2>> near(tasks);
  threads.run("heddle::gnn::plan::survey", tasks, [&](int task) {
    std::array<std::int64_t, 2> near_arcs{};
    for (auto vertex = static_cast<std::int32_t>(bounds[task]); vertex < bounds[task + 1]; ++vertex) {
      std::int32_t loops = 0;
      for (std::int64_t arc = offsets[vertex]; arc < offsets[vertex + 1]; ++arc) {
        loops += sources[arc] == vertex ? 1 : 0;
        for (int at = 0; at < 2; ++at) near_arcs[at] += std::abs(sources[arc] - vertex) <= reach[at] ? 1 : 0;
      }
      survey.loops[vertex] = loops;
    }
    near[task] = near_arcs;
  });
  for (const auto& own : near) survey.near_arcs = {survey.near_arcs[0] + own[0], survey.near_arcs[1] + own[1]};
  for (std::int32_t vertex = 0; vertex < graph.vertices(); ++vertex) {
    survey.all_loops += survey.loops[vertex];
    survey.most_arcs_in = std::max(survey.most_arcs_in, graph.in_degree(vertex));
  }
  return survey;
}

// Arcs out say how often a row is read, and arcs in how long it takes to make; the key is their sum.
std::vector<std::int32_t> order_by_degree(const HostInput& graph) {
  constexpr int digits = 4;  // binary ones that tell classes apart, after the first
  constexpr int classes = 32 << digits;
  const auto class_of = [&](std::int32_t vertex) {
    const std::int64_t arcs = graph.in_degree(vertex) + graph.out_offsets[vertex + 1] - graph.out_offsets[vertex];
    const auto degree = static_cast<std::uint32_t>(std::clamp<std::int64_t>(arcs, 0, max_dimension));
    const int shift = std::max(bit_width(degree) - digits - 1, 0);
    return classes - 1 - ((shift << digits) + static_cast<int>(degree >> shift));
  };
  std::vector<std::int32_t> starts(classes + 1);
  for (std::int32_t vertex = 0; vertex < graph.vertices(); ++vertex) ++starts[class_of(vertex) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<std::int32_t> order(graph.vertices());
  for (std::int32_t vertex = 0; vertex < graph.vertices(); ++vertex) order[starts[class_of(vertex)]++] = vertex;
  return order;
}

}  // namespace heddle::detail::gnn
