#include "heddle/algorithms/graph/match.hpp"

#include "heddle/algorithms/graph/handshakes.hpp"
#include "heddle/algorithms/graph/suitor.hpp"

namespace heddle {
namespace detail {

template <class Weight>
struct WeightAsScore {
  RawWeights<Weight> weights;
  KOKKOS_FORCEINLINE_FUNCTION double operator()(std::int64_t, std::int64_t arc) const { return weights[arc]; }
  KOKKOS_FORCEINLINE_FUNCTION static bool admits(double) { return true; }
};

template <class Weight>
struct IsNan {
  const Weight* weights;
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(std::int64_t arc) const { return !(weights[arc] <= unbounded<Weight>); }
};

struct HasMate {
  const std::int32_t* mates;
  KOKKOS_FORCEINLINE_FUNCTION bool operator()(std::int64_t vertex) const { return mates[vertex] >= 0; }
};

}  // namespace detail

template <class Space, class Offset, class Weight>
MatchResult match_vertices(const Space& space, const WeightedGraph<typename Space::memory_space, Offset, Weight>& graph,
                           const Array<std::int32_t, Space>& mates, const MatchOptions& options) {
  using namespace detail;
  const ScopedRegion region("heddle::match");
  require_one_for_each_vertex("mates", mates.size(), graph.graph);
  const auto undirected = without_direction(space, graph);
  if (Reducer<Space, std::int64_t>().sum(space, "heddle::match::check", undirected.weights.size(),
                                         IsNan<Weight>{undirected.weights.data()}) != 0) {
    throw OperandError("a weight is NaN");
  }
  if (options.variant != MatchVariant::classic) {
    const bool branching = options.variant == MatchVariant::branching;
    return {match_by_suitors(space, undirected, options.seed, branching, mates.data()) / 2};
  }
  shake_hands(space, undirected.graph, WeightAsScore<Weight>{RawWeights<Weight>::of(undirected.weights)}, options.seed,
              unbounded<int>, mates.data());
  return {
      Reducer<Space, std::int32_t>().sum(space, "heddle::match::count", graph.graph.vertices(), HasMate{mates.data()}) /
      2};
}

#define HEDDLE_INSTANTIATE(Space, Offset, Weight)                                                              \
  template MatchResult match_vertices(const Space&, const WeightedGraph<Space::memory_space, Offset, Weight>&, \
                                      const Array<std::int32_t, Space>&, const MatchOptions&);
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_GRAPH_OFFSET_AND_WEIGHT)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle
