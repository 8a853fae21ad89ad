// mis, color and match. Each default must give just what a sequential loop does, so it is the same on every backend.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "heddle/algorithms/graph/color.hpp"
#include "heddle/algorithms/graph/match.hpp"
#include "heddle/algorithms/graph/mis.hpp"
#include "heddle/algorithms/graph/tie_breaks.hpp"
#include "heddle/tests/algorithms/graph/combinatorial_fixtures.hpp"

namespace heddle::test {
namespace {

Numbers shuffled_vertices(std::int32_t vertices, std::uint64_t seed) {
  const detail::ShuffledVertices source{vertices, detail::Scramble(seed)};
  Numbers order;
  for (std::int32_t index = 0; index < source.blocks(); ++index) {
    const auto block = source.block(index);
    for (int k = 0; k < block.size; ++k) order.push_back(block.item(k));
  }
  return order;
}

Numbers by_falling_degree(const HostGraph& graph, std::uint64_t seed) {
  Numbers order = shuffled_vertices(graph.vertices(), seed);
  const std::int64_t* const offsets = graph.graph.out().offsets.data();
  std::stable_sort(order.begin(), order.end(),
                   [=](int a, int b) { return offsets[a + 1] - offsets[a] > offsets[b + 1] - offsets[b]; });
  return order;
}

Numbers greedy_set(const HostGraph& graph, std::uint64_t seed) {
  const Numbers order = by_falling_degree(graph, seed);
  Numbers members(graph.vertices(), -1);
  for (auto vertex = order.rbegin(); vertex != order.rend(); ++vertex) {
    if (members[*vertex] == 0) continue;
    for (auto arc = graph.first_arc(*vertex); arc < graph.end_arc(*vertex); ++arc) members[graph.head(arc)] = 0;
    members[*vertex] = 1;
  }
  return members;
}

Numbers greedy_colors(const HostGraph& graph, std::uint64_t seed) {
  Numbers colors(graph.vertices(), graph.vertices());
  Numbers barred_for(graph.vertices() + 1, -1);
  for (const std::int32_t vertex : by_falling_degree(graph, seed)) {
    for (auto arc = graph.first_arc(vertex), end = graph.end_arc(vertex); arc < end; ++arc)
      barred_for[colors[graph.head(arc)]] = vertex;
    for (colors[vertex] = 0; barred_for[colors[vertex]] == vertex;) ++colors[vertex];
  }
  return colors;
}

Numbers greedy_mates(const HostGraph& graph, std::uint64_t seed) {
  struct Edge {
    double weight;
    std::uint32_t hash;
    std::int32_t from, to;
  };
  const detail::Scramble ties(seed);
  std::vector<Edge> edges;
  for (std::int32_t vertex = 0; vertex < graph.vertices(); ++vertex) {
    for (auto arc = graph.first_arc(vertex); arc < graph.end_arc(vertex) && graph.head(arc) < vertex; ++arc)
      edges.push_back({graph.weight(arc), ties.of_edge(vertex, graph.head(arc)), vertex, graph.head(arc)});
  }
  std::sort(edges.data(), edges.data() + edges.size(),
            [](const Edge& a, const Edge& b) { return a.weight != b.weight ? a.weight > b.weight : a.hash > b.hash; });
  Numbers mates(graph.vertices(), -1);
  for (const Edge& edge : edges) {
    if (mates[edge.from] >= 0 || mates[edge.to] >= 0) continue;
    mates[edge.from] = edge.to;
    mates[edge.to] = edge.from;
  }
  return mates;
}

template <class Offset = std::int32_t>
Numbers checked_set(const HostGraph& graph, const MisOptions& options) {
  const auto output = blank_answer(graph);
  const MisResult result = maximal_independent_set(Space(), placed<double, Offset>(graph).graph, output, options);
  Numbers members = fetched(output);
  const bool greedy = options.variant == MisVariant::automatic;
  CHECK(text_of(perf::independent_set_fault(graph, members.data(), result.size, greedy)) == "none");
  return members;
}

template <class Offset = std::int32_t>
Numbers checked_colors(const HostGraph& graph, const ColorOptions& options) {
  const auto output = blank_answer(graph);
  const ColorResult result = color_vertices(Space(), placed<double, Offset>(graph).graph, output, options);
  Numbers colors = fetched(output);
  const bool greedy = options.variant == ColorVariant::automatic;
  CHECK(text_of(perf::coloring_fault(graph, colors.data(), result.colors, greedy)) == "none");
  return colors;
}

template <class Weight = double, class Offset = std::int32_t>
Numbers checked_mates(const HostGraph& graph, const MatchOptions& options) {
  const auto output = blank_answer(graph);
  const MatchResult result = match_vertices(Space(), placed<Weight, Offset>(graph), output, options);
  Numbers mates = fetched(output);
  const bool greedy = options.variant != MatchVariant::classic;
  CHECK(text_of(perf::matching_fault(graph, mates.data(), result.edges, greedy)) == "none");
  return mates;
}

std::uint64_t fingerprint(const Numbers& numbers) {
  return std::accumulate(numbers.begin(), numbers.end(), std::uint64_t{0}, detail::draw);
}

}  // namespace

TEST_CASE("the hashed order holds each vertex once, and follows the seed", "[greedy]") {
  for (const std::int32_t size : {1, 2, 3, 1023, 1024, 1025, 16384, 17000, 50001}) {
    Numbers order = shuffled_vertices(size, size);
    CHECK((size < 10 || !same(order, shuffled_vertices(size, 0))));
    CHECK((size < 10 || !std::is_sorted(order.begin(), order.begin() + 10)));
    std::sort(order.begin(), order.end());
    Numbers all(size);
    std::iota(all.begin(), all.end(), 0);
    CHECK(same(order, all));
  }
}

TEST_CASE("the defaults give what sequential greedy does", "[greedy]") {
  std::uint64_t seed = 0;
  for (const Sample& sample : all_graphs()) {
    INFO(sample.name);
    ++seed;
    CHECK(same(checked_set(sample.graph, {MisVariant::automatic, seed}), greedy_set(sample.graph, seed)));
    CHECK(same(checked_colors(sample.graph, {ColorVariant::automatic, seed}), greedy_colors(sample.graph, seed)));
    CHECK(same(checked_mates(sample.graph, {MatchVariant::automatic, seed}), greedy_mates(sample.graph, seed)));
  }
}

TEST_CASE("matching orders weights of any sign and size exactly", "[greedy]") {
  const std::vector<double> weights{-1e300, -2,          -0.1, -0.1 - 1e-16, -0.0, 0.0, 5e-324,
                                    0.1,    0.1 + 1e-16, 3,    3e6 + 1,      1e300};
  for (const int size : {30, emulated ? 400 : 40000}) {
    const HostGraph graph =
        tangle_of(size, 5 * size, 1).weigh([&](auto edge) { return weights[edge * 5 % 12]; }).graph();
    CHECK(same(checked_mates(graph, {}), greedy_mates(graph, 0)));
    checked_mates(graph, {MatchVariant::classic});
  }
}

TEST_CASE("hubs are sorted by degree, and then by the hash, whether they are few or many", "[hubs]") {
  for (const std::int32_t hubs : {40, 260}) {
    Edges edges = cliques_of(hubs);  // so that a hub's color is its place
    for (std::int32_t hub = 0; hub < hubs; ++hub) {
      for (std::int32_t degree = hubs - 1; degree < 260 + hub % 7; ++degree) edges.add(hub, degree + 1);
    }
    edges.vertices += 300;
    const HostGraph graph = edges.graph();
    CHECK(same(checked_colors(graph, {}), greedy_colors(graph, 0)));
  }
}

TEST_CASE("matching is the same by words and by branches, also where one weight is too fine for a word", "[greedy]") {
  for (const int degree : {6, 40, 100}) {
    const HostGraph graph =
        tangle_of(200, 100 * degree, degree)
            .weigh([](auto edge) { return edge % 499 == 498 ? 7 + 1e-12 : static_cast<double>(edge % 8); })
            .graph();
    const Numbers expected = greedy_mates(graph, 0);
    CHECK(same(checked_mates(graph, {}), expected));
    CHECK(same(checked_mates(graph, {MatchVariant::branching}), expected));
  }
}

TEST_CASE("any part of the numbering may win a tie", "[greedy]") {
  int last_wins = 0;
  for (int seed = 0; seed < 16; ++seed) {
    const Numbers order = shuffled_vertices(20000, seed);
    if (std::find(order.begin(), order.end(), 19999) < std::find(order.begin(), order.end(), 0)) ++last_wins;
  }
  CHECK((last_wins > 2 && last_wins < 14));
}

TEST_CASE("matching stays exact where vertices are outbid again and again", "[greedy]") {
  Edges clique = cliques_of(emulated ? 160 : 800);
  const HostGraph graph = clique.weigh([&](auto edge) { return 0.1 * (clique.from[edge] + clique.to[edge]); }).graph();
  CHECK(same(checked_mates(graph, {}), greedy_mates(graph, 0)));
}

TEST_CASE("matching refuses NaN, and does not wait for a hand that cannot come", "[classic]") {
  const HostGraph graph = path_of(2).graph(false);
  auto input = placed(graph);
  input.graph = decltype(input.graph)::undirected(input.graph.out());
  CHECK_THAT(
      message_of<OperandError>([&] { match_vertices(Space(), input, blank_answer(graph), {MatchVariant::classic}); }),
      contains("one end only"));
  input = placed(path_of(2).graph());
  input.weights = detail::to_device(Space(), detail::to_array("weights", std::vector<double>(2, std::nan(""))));
  CHECK_THAT(message_of<OperandError>([&] { match_vertices(Space(), input, blank_answer(graph)); }), contains("NaN"));
}

TEST_CASE("there is no limit on colors", "[greedy]") {
  const std::int32_t size = emulated ? 260 : 2052;
  const Numbers colors = checked_colors(cliques_of(size).graph(), {});
  CHECK(*std::max_element(colors.begin(), colors.end()) == size - 1);
}

TEST_CASE("coloring is exact at each degree and count of colors where the palette changes", "[greedy]") {
  for (const std::int32_t size : {8, 9, 10, 17, 32, 33, 34, 64, 65, 66, 128, 129, 130}) {
    INFO(size);
    const HostGraph graph = cliques_of(size).graph();
    CHECK(same(checked_colors(graph, {}), greedy_colors(graph, 0)));
  }
}

TEST_CASE("the other variants give valid answers", "[classic]") {
  for (const Sample& sample : awkward_graphs()) {
    INFO(sample.name);
    checked_set(sample.graph, {MisVariant::classic});
    checked_colors(sample.graph, {ColorVariant::classic});
    checked_colors(sample.graph, {ColorVariant::kokkos_kernels});
    checked_mates(sample.graph, {MatchVariant::classic});
  }
}

// Each backend and thread count that runs this test must agree with all the others.
TEST_CASE("the classic variants give one answer everywhere", "[classic]") {
  const HostGraph graph = tangle_of(12000, 6000, 5).weigh([](auto edge) { return edge % 3; }).graph();
  CHECK(fingerprint(checked_set(graph, {MisVariant::classic, 9})) == 0x97367EB8D759F548);
  CHECK(fingerprint(checked_colors(graph, {ColorVariant::classic, 9})) == 0xB819A00E6DBB66AB);
  CHECK(fingerprint(checked_mates(graph, {MatchVariant::classic, 9})) == 0xB460AAEE6E094B73);
}

TEST_CASE("wide offsets and narrow weights change nothing", "[classic]") {
  const HostGraph graph = tangle_of(300, 1500, 6).weigh([](auto edge) { return edge % 9 * 0.25 - 1; }).graph();
  CHECK(checked_set<std::int64_t>(graph, {}) == greedy_set(graph, 0));
  CHECK(checked_colors<std::int64_t>(graph, {}) == greedy_colors(graph, 0));
  CHECK(checked_mates<float, std::int64_t>(graph, {}) == greedy_mates(graph, 0));
  checked_colors<std::int64_t>(graph, {ColorVariant::kokkos_kernels});
}

TEST_CASE("direction is ignored, and operands of the wrong size are refused", "[classic]") {
  const HostGraph directed = path_of(50).graph(false);
  const HostGraph undirected = path_of(50).graph();
  const auto output = blank_answer(directed);
  auto input = placed(directed);
  maximal_independent_set(Space(), input.graph, output);
  CHECK(fetched(output) == greedy_set(undirected, 0));
  color_vertices(Space(), input.graph, output);
  CHECK(fetched(output) == greedy_colors(undirected, 0));
  match_vertices(Space(), input, output);
  CHECK(fetched(output) == greedy_mates(undirected, 0));

  const auto too_short = on_device(Numbers(49));
  CHECK_THAT(message_of<OperandError>([&] { maximal_independent_set(Space(), input.graph, too_short); }),
             contains("members has 49 elements, but the graph has 50 vertices"));
  CHECK_THROWS_AS(color_vertices(Space(), input.graph, too_short), OperandError);
  CHECK_THROWS_AS(match_vertices(Space(), input, too_short), OperandError);
  input.weights = Array<double, Space>("weights", 3);
  CHECK_THAT(message_of<OperandError>([&] { match_vertices(Space(), input, output); }), contains("weights has 3"));
}

}  // namespace heddle::test
