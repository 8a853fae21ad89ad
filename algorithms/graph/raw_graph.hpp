// A graph as kernels hold it: pointers, which cost nothing to copy.
#pragma once

#include <cstdint>

#include "heddle/backends/bits.hpp"
#include "heddle/core/graph.hpp"

namespace heddle::detail {

/// The lists of a graph's arcs out or in.
template <class Offset>
struct ArcLists {
  const Offset* offsets;
  const std::int32_t* neighbors;

  KOKKOS_FORCEINLINE_FUNCTION Offset degree(std::int32_t vertex) const { return offsets[vertex + 1] - offsets[vertex]; }
};

template <class Memory, class Offset>
ArcLists<Offset> raw(const Adjacency<Memory, Offset>& lists) {
  return {lists.offsets.data(), lists.neighbors.data()};
}

/// The lists of the arcs out, and how many there are.
template <class Offset>
struct RawLists : ArcLists<Offset> {
  std::int32_t vertices;

  template <class MemorySpace>
  explicit RawLists(const Graph<MemorySpace, Offset>& graph)
      : ArcLists<Offset>(raw(graph.out())), vertices(graph.vertices()) {}
};

template <class Offset>
struct DegreeOf {
  const Offset* offsets;
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t operator()(std::int32_t vertex) const {
    return static_cast<std::int32_t>(smaller<Offset>(offsets[vertex + 1] - offsets[vertex], INT32_MAX));
  }
};

/// The arcs' weights, or one for them all.
template <class Weight>
struct RawWeights {
  const Weight* values;
  Weight unit;

  template <class View>
  static RawWeights of(const View& weights, Weight unit = 1) {
    return {weights.size() == 0 ? nullptr : weights.data(), unit};
  }

  KOKKOS_FORCEINLINE_FUNCTION Weight operator[](std::int64_t arc) const {
    return values == nullptr ? unit : values[arc];
  }
};

/// The simple steps that a vertex and its list take, on average.
template <class MemorySpace, class Offset>
std::int64_t cost_of_vertex(const Graph<MemorySpace, Offset>& graph) {
  return 2 + graph.arcs() / (std::int64_t{graph.vertices()} + 1);
}

}  // namespace heddle::detail
