// What the graph algorithms do with their operands first, and the types of operand that are compiled.
#pragma once

#include <string>

#include "heddle/algorithms/graph/raw_graph.hpp"
#include "heddle/core/build_graph.hpp"

namespace heddle::detail {

inline void require_one_for_each(const char* name, std::size_t size, std::int64_t count, const char* things) {
  if (size == static_cast<std::size_t>(count)) return;
  throw OperandError(std::string(name) + " has " + std::to_string(size) + " elements, but the graph has " +
                     std::to_string(count) + " " + things);
}

template <class MemorySpace, class Offset>
void require_one_for_each_vertex(const char* name, std::size_t size, const Graph<MemorySpace, Offset>& graph) {
  require_one_for_each(name, size, graph.vertices(), "vertices");
}

template <class MemorySpace, class Offset, class Weight>
void require_fitting_weights(const WeightedGraph<MemorySpace, Offset, Weight>& input) {
  if (input.weights.size() != 0) require_one_for_each("weights", input.weights.size(), input.graph.arcs(), "arcs");
}

template <class Space, class Offset, class Weight>
WeightedGraph<typename Space::memory_space, Offset, Weight> without_direction(
    const Space& space, const WeightedGraph<typename Space::memory_space, Offset, Weight>& input) {
  require_fitting_weights(input);
  return input.graph.is_undirected() ? input : symmetrize(space, input);
}

template <class Space, class Offset>
Graph<typename Space::memory_space, Offset> without_direction(
    const Space& space, const Graph<typename Space::memory_space, Offset>& graph) {
  return without_direction(space, WeightedGraph<typename Space::memory_space, Offset, double>{graph}).graph;
}

}  // namespace heddle::detail

// Each expands a source file's HEDDLE_INSTANTIATE for the types of graph that are compiled.
#define HEDDLE_EACH_GRAPH_OFFSET(Space) HEDDLE_INSTANTIATE(Space, std::int32_t) HEDDLE_INSTANTIATE(Space, std::int64_t)
#define HEDDLE_EACH_GRAPH_OFFSET_AND_WEIGHT(Space) \
  HEDDLE_INSTANTIATE(Space, std::int32_t, float)   \
  HEDDLE_INSTANTIATE(Space, std::int32_t, double)  \
  HEDDLE_INSTANTIATE(Space, std::int64_t, float)   \
  HEDDLE_INSTANTIATE(Space, std::int64_t, double)
