// A maximal matching: no two of its edges share a vertex, and every other edge touches one of them. So an edge of zero
// or negative weight is taken too, if nothing else wants its ends.
//
// Repeatability: the same graph, variant and seed give the same mates on every backend and with any number of threads.
#pragma once

#include <cstdint>

#include "heddle/core/graph.hpp"

namespace heddle {

enum class MatchVariant {
  automatic,  ///< Suitor, which finds the edges that sequential greedy does, taking the heaviest first
  classic,    ///< rounds of handshakes between two random halves of the vertices
  branching,  ///< as automatic, but a GPU branches past light arcs as a CPU does, which costs it more than it saves
};

struct MatchOptions {
  MatchVariant variant = MatchVariant::automatic;
  std::uint64_t seed = 0;  ///< of the hash that breaks ties
};

struct MatchResult {
  std::int32_t edges = 0;
};

/// Sets mates[v] to v's partner or to -1, and waits for that. Loops are ignored, and a directed graph is symmetrized
/// first. The lists are trusted, and an edge must have one weight from both its ends. Weight is float or double. Throws
/// OperandError if `mates` or the weights have the wrong size, or if a weight is NaN.
template <class Space, class Offset, class Weight>
MatchResult match_vertices(const Space& space, const WeightedGraph<typename Space::memory_space, Offset, Weight>& graph,
                           const Array<std::int32_t, Space>& mates, const MatchOptions& options = {});

}  // namespace heddle
