// The plain reference that every GNN run is verified against.
#include "heddle/core/generators/generate_gnn.hpp"
#include "heddle/perf/workloads/gnn/network/reference.hpp"
#include "heddle/tests/catch.hpp"
#include "heddle/tests/scratch.hpp"

namespace heddle::test {
namespace {

// Directed, with a repeated edge, a repeated loop and a vertex without edges.
perf::Network<float> small_network(const GnnLayer& layer) {
  const Scratch scratch;
  perf::Request request;
  request.inputs = {
      scratch.write("g.mtx", "%%MatrixMarket matrix coordinate pattern general\n4 4 6\n1 2\n1 2\n2 3\n3 3\n3 3\n2 1\n"),
      scratch.write("x.csv", "3,-1\n-1,2\n2,1\n-1,4\n")};
  request.options["--model"] = "gcn";
  perf::Network<float> network = perf::load_network<float>(request);
  network.model = {{layer, layer}};
  return network;
}

TEST_CASE("the reference accepts PyTorch Geometric's outputs, and no others") {
  const Linear map{2, 2, {1, 2, -0.5, 1}, {0.5, -0.25}};
  const Linear other{2, 2, {0.25, 0, 1, -1}};
  // From PyG 2.7, in f64.
  const std::pair<GnnLayer, std::vector<double>> cases[] = {
      {GnnLayer::gcn(map), {2.5580782, -1.2790391, 3.08866211, -1.54433105, 4.07869893, -1.26872874, 16.5, 0.25}},
      {GnnLayer::sage(map, other), {2.8125, -2.875, 17.5625, 5.125, 7.30555556, 2.125, 0.5625, 0}},
      {GnnLayer::sage(map, other, Aggregation::max), {2.8125, -2.875, 17.5625, 5.125, 12.75, 3.25, 0.5625, 0}},
      {GnnLayer::sage(map, other, Aggregation::sum), {3.8125, -3.375, 34.5625, 10.25, 42.75, 1.875, 0.5625, 0}},
      {GnnLayer::gin({map, other}, 0.5), {8.28125, 20.6875, 11.65625, 28.9375, 34.578125, 86.71875, 4.53125, 13.6875}}};
  for (const auto& [layer, outputs] : cases) {
    perf::Network<float> network = small_network(layer);
    for (const double density : {0.0, 2.0}) {
      network.features = network.features.compressed_below(density);
      const perf::GnnReference reference(network);
      CHECK_THAT(reference.mismatch(outputs.data()), Catch::Matchers::Equals(""));
      for (std::size_t at = 0; at < outputs.size(); ++at) {
        std::vector<double> wrong = outputs;
        wrong[at] += 0.005;
        CHECK_THAT(reference.mismatch(wrong.data()),
                   contains("output " + std::to_string(at % 2 + 1) + " of vertex " + std::to_string(at / 2 + 1)));
      }
    }
  }
}

TEST_CASE("a sample is worked out exactly, and has the hub in it") {
  // With features of 1 and weights of 1, two layers of GIN count the walks of up to two steps.
  perf::Request request;
  request.inputs = {"social:500:4"};
  request.options["--widths"] = "1,1";
  perf::Network<double> network = perf::load_network<double>(request);
  const HostGraph& graph = network.graph;
  const auto ones = detail::allocate_features<double>("ones", graph.vertices(), 1);
  std::fill_n(ones.data(), ones.size(), 1);
  network.features = {ones, {}, ""};
  const GnnLayer layer = GnnLayer::gin({Linear{1, 1, {1}}});
  network.model = {{layer, layer}};
  std::vector<double> walks;
  std::int32_t hub = 0;
  for (std::int32_t vertex = 0; vertex < graph.vertices(); ++vertex) {
    walks.push_back(1.0 + graph.degree(vertex));
    for (auto arc = graph.first_arc(vertex); arc < graph.end_arc(vertex); ++arc)
      walks.back() += 1.0 + graph.degree(graph.head(arc));
    if (graph.degree(vertex) > graph.degree(hub)) hub = vertex;
  }

  const perf::GnnReference reference(network, 6000);
  CHECK((reference.checked() > 4 && reference.checked() < 250));
  CHECK_THAT(reference.mismatch(walks.data()), Catch::Matchers::Equals(""));
  for (std::int32_t vertex = 0; vertex < graph.vertices(); vertex += 50) {
    std::vector<double> spoilt = walks;
    spoilt[vertex] = std::nan("");
    CHECK_THAT(reference.mismatch(spoilt.data()), contains("vertex " + std::to_string(vertex) + " is nan"));
  }
  walks[hub] -= 1;
  CHECK_THAT(reference.mismatch(walks.data()), contains("vertex " + std::to_string(hub) + " is"));
}

}  // namespace
}  // namespace heddle::test
