// What the traversal algorithms refuse, their corner cases, and that their verifiers can fail.
#include "heddle/algorithms/graph/apsp.hpp"
#include "heddle/algorithms/graph/bfs.hpp"
#include "heddle/algorithms/graph/components.hpp"
#include "heddle/algorithms/graph/spanning_forest.hpp"
#include "heddle/algorithms/graph/sssp.hpp"
#include "heddle/perf/workloads/traversal/verify/verify.hpp"
#include "heddle/tests/algorithms/graph/traversal_samples.hpp"
#include "heddle/tests/catch.hpp"

namespace heddle::traversal_test {

using namespace perf;
using Lists = Graph<Space::memory_space, std::int32_t>;
using Weighted = WeightedGraph<Space::memory_space, std::int32_t, double>;

template <class T>
Array<const T, Space> array_of(const std::vector<T>& items) {
  return detail::to_device(Space(), detail::to_array("test", items));
}

Weighted triangle(const std::vector<double>& weights) {
  return {Lists::directed({array_of<std::int32_t>({0, 1, 2, 3}), array_of<std::int32_t>({1, 2, 0})}),
          array_of(weights)};
}

TEST_CASE("operands that do not fit are refused") {
  const Space space;
  const Weighted good = triangle({1, 2, 3});
  const Array<std::int32_t, Space> numbers("test", 3);
  const Array<double, Space> reals("test", 3);
  const auto table = allocate_distance_table<double>(space, 3);
  CHECK_THROWS_AS(bfs(space, good.graph, 3, numbers), OperandError);
  CHECK_THROWS_AS(sssp(space, good, -1, reals), OperandError);
  CHECK_THROWS_AS(bfs(space, good.graph, 0, Array<std::int32_t, Space>("test", 2)), OperandError);
  CHECK_THROWS_AS(connected_components(space, good.graph, Array<std::int32_t, Space>("test", 4)), OperandError);
  CHECK_THROWS_AS(pagerank(space, good.graph, reals, {1.0}), OperandError);
  CHECK_THROWS_AS(apsp(space, good, allocate_distance_table<double>(space, 2)), OperandError);
  CHECK_THROWS_AS(allocate_distance_table<double>(space, 100'000'000), OperandError);
  for (const Weighted& bad : {triangle({1, -1e-300, 3}), triangle({1, std::nan(""), 3}), triangle({1, 2})}) {
    CHECK_THROWS_AS(sssp(space, bad, 0, reals), OperandError);
    CHECK_THROWS_AS(apsp(space, bad, table), OperandError);
  }
  CHECK_THROWS_AS(minimum_spanning_forest(space, triangle({1, std::nan(""), 3})), OperandError);
  using Integers = std::vector<std::int32_t>;
  const std::vector<std::pair<Integers, Integers>> unsound{
      {{0, 2, 1, 3}, {1, 2, 0}}, {{0, 1, 2, 2}, {1, 2, 0}}, {{0, 1, 2, 3}, {1, 3, 0}}, {{0, 1, 2, 3}, {1, -1, 0}}};
  for (const auto& lists : unsound) {
    CHECK_THROWS_AS(BfsPlan<Space>(space, Lists::directed({array_of(lists.first), array_of(lists.second)})),
                    OperandError);
  }
}

TEST_CASE("weights at the ends of their range keep their meaning") {
  const Space space;
  const Array<double, Space> distances("test", 3);
  const double infinity = std::numeric_limits<double>::infinity();
  sssp(space, triangle({-0.0, 0, 0}), 0, distances);
  CHECK(answer_in(space, distances) == Answer{0, 0, 0});
  const Weighted huge = triangle({1.5e308, 1.5e308, 5e-324});
  sssp(space, huge, 1, distances);
  CHECK(answer_in(space, distances) == Answer{1.5e308, 0, 1.5e308});
  CHECK_THROWS_AS(sssp(space, huge, 0, distances), OperandError);
  CHECK_THROWS_AS(apsp(space, huge, allocate_distance_table<double>(space, 3)), OperandError);
  sssp(space, triangle({1, infinity, 1}), 0, distances);
  CHECK(answer_in(space, distances) == Answer{0, 1, infinity});
  for (const TraversalVariant variant : {TraversalVariant::automatic, TraversalVariant::classic}) {
    const double just_above = std::nextafter(1.0, 2.0);  // too fine for a key to hold
    CHECK(answer_in(space, minimum_spanning_forest(space, triangle({just_above, 1, 1}), {variant}).arcs) ==
          Answer{1, 2});
    CHECK(minimum_spanning_forest(space, triangle({-1, -3, -2}), {variant}).weight == -5);
  }
}

TEST_CASE("PageRank extrapolates on a road network, and says when it cannot converge") {
  const Space space;
  const HostGraph host = generate_graph("road:12");
  const Lists graph = convert<double, std::int32_t>(space, host).graph;
  const Array<double, Space> ranks("test", host.vertices());
  const PageRankOptions fine{0.85, 1e-10};
  const int plain = PageRankPlan<Space>(space, graph, {TraversalVariant::classic}).apply(space, ranks, fine).iterations;
  CHECK(2 * pagerank(space, graph, ranks, fine).iterations < plain);
  CHECK(!check_ranks(host, answer_in(space, ranks), fine, 1e-16));
  CHECK(!pagerank(space, graph, ranks, {0.85, 1e-10, {}, 5}).converged);
  CHECK(pagerank(space, graph, Array<float, Space>("test", host.vertices()), {0.85, 1e-30}).iterations < 1000);
}

TEST_CASE("PageRank in f32 is right about a hub with very many arcs in") {
  const Space space;
  const int leaves = on_gpu ? 3000 : 100'000;
  const HostGraph host =
      make_graph(leaves + 1, leaves, false, nullptr, [](int edge, std::mt19937&) { return std::pair(edge + 1, 0); });
  const Array<float, Space> ranks("test", host.vertices());
  const PageRankPlan<Space, float> plan(space, convert<float, std::int32_t>(space, host).graph,
                                        {GENERATE(TraversalVariant::automatic, TraversalVariant::classic)});
  CHECK(plan.apply(space, ranks).converged);
  CHECK(std::abs(answer_in(space, ranks)[0] - (1 + 0.85 * leaves) / (1 + 1.85 * leaves)) < 1.5e-5);
}

TEST_CASE("the verifiers reject wrong answers") {
  // A triangle with weights 1, 2 and 3, and a vertex on its own.
  int weight = 0;
  const HostGraph host = make_graph(
      4, 3, true, [&](std::mt19937&) { return ++weight; },
      [](int edge, std::mt19937&) { return std::pair(edge, (edge + 1) % 3); });
  const double infinity = std::numeric_limits<double>::infinity();
  CHECK(reference_levels(host, 0) == Answer{0, 1, 1, -1});
  CHECK(reference_distances<float>(host, 1) == Answer{1, 0, 2, infinity});
  CHECK(reference_labels(host) == Answer{0, 0, 0, 3});
  CHECK(reference_forest_weights(host) == Answer{1, 2});
  CHECK(check_values(host, "", {1, 0, 2, 1e300}, {1, 0, 2, infinity}, 0.1));
  CHECK(check_values(host, "", {1, 0, std::nan(""), 0}, {1, 0, 2, 0}, 0.1));
  CHECK(check_table(host, Answer(16, 0).data()));
  CHECK(check_ranks(host, Answer(4, 0.25), {}, 1e-16));
  CHECK(check_ranks(host, Answer(4, 0.25), {0.85, 0, 1}, 1e-16));
  CHECK(!check_forest(host, {0, 1}, {1, 2}, 3, {1, 2}));
  CHECK(check_forest(host, {0, 1}, {1, 2}, 4, {1, 2}));
  CHECK(check_forest(host, {0, 0}, {1, 2}, 4, {1, 2}));
  CHECK(check_forest(host, {0, 1}, {1, 0}, 2, {1, 2}));
  CHECK(check_forest(host, {0, 1}, {1, 3}, 3, {1, 2}));
}

}  // namespace heddle::traversal_test
