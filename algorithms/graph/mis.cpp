// Independent sets. The default is greedy in order of rising degree: a vertex joins unless an earlier neighbour has. A
// member with many neighbours rules them out at once, so that their lists are never read.
#include "heddle/algorithms/graph/mis.hpp"

#include "heddle/algorithms/graph/greedy_order.hpp"
#include "heddle/backends/hints.hpp"

namespace heddle {
namespace detail {

template <class Offset>
struct JoinUnlessNeighborHas {
  using Join = Plus;
  // For shorter lists, reading them all is quicker than the mispredicted branch that would skip some.
  static constexpr int least_degree_to_rule_out = 12;

  RawLists<Offset> lists;
  std::int32_t* words;

  KOKKOS_FORCEINLINE_FUNCTION static void publish(std::int32_t* size, std::int32_t members) {
    if (members != 0) relaxed::add(size, members);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool is_open(std::int32_t vertex) const { return relaxed::load(words + vertex) < 0; }

  // A race that is safe: a member's neighbours all end as 0, whoever writes that. A word that is 0 already is left
  // alone, so that its line stays in other cores' caches.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void rule_out(const Lanes& lanes, std::int32_t member, const std::int32_t* list,
                                            Offset degree) const {
    for (Offset at = lanes.lane; at < degree; at += Lanes::size) {
      if (relaxed::peek(words + list[at]) < 0 && list[at] != member) relaxed::store(words + list[at], 0);
    }
  }

  /// 1, 0 or `blocked`, in every lane.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t decide(const Lanes& lanes, std::int32_t vertex, const std::int32_t* list,
                                                  Offset degree) const {
    const std::int32_t own = lanes.from_lane(relaxed::load(words + vertex), 0);
    const bool long_list = degree >= least_degree_to_rule_out;
    if (long_list && own == 0) return 0;
    RegisterInt earliest = 0;
    RegisterInt highest = 0;
    HEDDLE_UNROLL_SHORT_LISTS
    for (Offset first = 0; first < degree; first += Lanes::size) {
      const std::int32_t word = first + lanes.lane < degree ? relaxed::load(words + list[first + lanes.lane]) : 0;
      earliest = smaller<RegisterInt>(earliest, word);
      highest = larger<RegisterInt>(highest, word);
      if (long_list && lanes.any(word == 1)) break;
    }
    const std::int32_t value = 1 - static_cast<std::int32_t>(lanes.any(highest == 1));
    if (lanes.any(earliest < own) && (!long_list || value == 1)) return blocked;
    if (lanes.lane == 0) relaxed::store(words + vertex, value);
    if (long_list && value == 1) rule_out(lanes, vertex, list, degree);
    return value;
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t attempt(const Warp&, std::int32_t vertex, const std::int32_t* list,
                                                   Offset degree) const {
    return decide(Solo{}, vertex, list, degree);
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t insist(const Warp& warp, std::int32_t vertex) const {
    for (Patience patience;; patience.wait()) {
      const std::int32_t value = decide(warp, vertex, lists.neighbors + lists.offsets[vertex], lists.degree(vertex));
      if (value != blocked) return value;
    }
  }
};

/// Luby's method, with a thread for each vertex in every round.
template <class Space, class Offset>
std::int32_t luby(const Space& space, const Graph<typename Space::memory_space, Offset>& graph, std::uint64_t seed,
                  std::int32_t* members) {
  constexpr std::int32_t undecided = -1;
  const RawLists<Offset> lists(graph);
  const auto winners = allocate<std::uint8_t, Space>("heddle::mis::winners", graph.vertices());
  std::uint8_t* const wins = winners.data();
  fill(space, "heddle::mis::clear", members, graph.vertices(), undecided);
  Reducer<Space, std::int32_t> reducer;
  for (std::int32_t round = 0, left = graph.vertices(); left != 0; ++round) {
    const Scramble priority(seed, round);
    for_each_index(
        space, "heddle::mis::luby_compete", {graph.vertices(), cost_of_vertex(graph)},
        KOKKOS_LAMBDA(std::int64_t vertex) {
          bool highest = members[vertex] == undecided;
          for (Offset arc = lists.offsets[vertex]; highest && arc < lists.offsets[vertex + 1]; ++arc) {
            const std::int32_t other = lists.neighbors[arc];
            highest = members[other] != undecided || priority(other) <= priority(vertex);
          }
          wins[vertex] = highest ? 1 : 0;
        });
    left = reducer.sum(
        space, "heddle::mis::luby_remove", graph.vertices(), KOKKOS_LAMBDA(std::int64_t vertex) {
          if (members[vertex] != undecided) return 0;
          bool decided = wins[vertex] != 0;
          for (Offset arc = lists.offsets[vertex]; !decided && arc < lists.offsets[vertex + 1]; ++arc)
            decided = wins[lists.neighbors[arc]] != 0;
          if (decided) members[vertex] = wins[vertex];
          return decided ? 0 : 1;
        });
  }
  return reducer.sum(space, "heddle::mis::count", graph.vertices(), ItemAt<std::int32_t>{members});
}

}  // namespace detail

template <class Space, class Offset>
MisResult maximal_independent_set(const Space& space, const Graph<typename Space::memory_space, Offset>& graph,
                                  const Array<std::int32_t, Space>& members, const MisOptions& options) {
  using namespace detail;
  const ScopedRegion region("heddle::mis");
  require_one_for_each_vertex("members", members.size(), graph);
  const auto undirected = without_direction(space, graph);
  if (options.variant == MisVariant::classic) return {luby(space, undirected, options.seed, members.data())};
  return {settle_greedily(space, "heddle::mis::greedy", undirected, true, options.seed, members.data(),
                          JoinUnlessNeighborHas<Offset>{RawLists<Offset>(undirected), members.data()})};
}

#define HEDDLE_INSTANTIATE(Space, Offset)                                                             \
  template MisResult maximal_independent_set(const Space&, const Graph<Space::memory_space, Offset>&, \
                                             const Array<std::int32_t, Space>&, const MisOptions&);
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_GRAPH_OFFSET)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle
