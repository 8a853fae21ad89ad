// What a plan promises besides its outputs: its choices, its refusals, and its conduct during a run.
#include "heddle/tests/algorithms/gnn/fixtures.hpp"

using namespace heddle;
using namespace heddle::gnn_test;

namespace {

// Kokkos Tools callbacks are plain functions, so what they see has to be global.
struct Seen {
  std::vector<std::string> kernels;
  std::vector<std::string> allocations;
  int fences = 0;
} seen;

void watch(bool on) {
  namespace tools = Kokkos::Tools::Experimental;
  if (on) seen = {};
  tools::set_begin_parallel_for_callback(
      on ? +[](const char* label, std::uint32_t, std::uint64_t*) { seen.kernels.emplace_back(label); } : nullptr);
  tools::set_allocate_data_callback(on ? +[](Kokkos_Profiling_SpaceHandle, const char* label, const void*,
                                             std::uint64_t) { seen.allocations.emplace_back(label); }
                                       : nullptr);
  tools::set_begin_fence_callback(on ? +[](const char* label, std::uint32_t, std::uint64_t*) {
    if (std::string(label).rfind("heddle", 0) == 0) ++seen.fences;  // Kokkos adds its own for a tool
  } : nullptr);
}

}  // namespace

TEST_CASE("each layer takes the cheaper order that its algebra allows", "[plans]") {
  const auto graph = graph_of(skewed_edges(100, 400));
  const GnnModel model = random_model({"gcn", "mean", "max", "gin"}, {40, 8, 32, 4, 2});
  const GnnPlan<Space> tuned(Space(), graph, model);
  CHECK_THAT(tuned.explanation(),
             contains("layer 1 combines first; layer 2 aggregates first; layer 3 aggregates first; "
                      "layer 4 combines first"));
  const GnnPlan<Space> plain(Space(), graph, model, {GnnVariant::lanes});
  CHECK(plain.work().aggregation_operations == 500 * 40 + 400 * 8 + 400 * 32 + 500 * 4);
  CHECK(tuned.work().aggregation_operations == 500 * 8 + 400 * 8 + 400 * 32 + 500 * 2);
  CHECK(tuned.work().combination_operations == 2 * 100 * (40 * 8 + 2 * 8 * 32 + 2 * 32 * 4 + 4 * 2 + 2 * 2));
  CHECK(tuned.work().bytes < plain.work().bytes);
  CHECK(plain.hot_range().first == nullptr);
  CHECK(GnnPlan<Space>(Space(), graph, model, {GnnVariant::degree_order}).hot_range().second >=
        100 * 40 * sizeof(float));
}

TEST_CASE("a graph whose neighbours have near numbers keeps its order", "[plans]") {
  Edges band{2000};
  for (int vertex = 0; vertex < band.vertices; ++vertex) {
    for (int step = 1; step < 9 && vertex + step < band.vertices; ++step) band.arcs.emplace_back(vertex, vertex + step);
  }
  const GnnPlan<Space> plan(Space(), graph_of(band), random_model({"gcn"}, {16, 16}), {{}, false, 1 << 15});
  CHECK_THAT(plan.explanation(), !contains("degree") && !contains("blocks"));
}

TEST_CASE("kernels and views carry Heddle's labels, and apply neither allocates nor fences", "[plans]") {
  const auto graph = graph_of(skewed_edges(40, 200));
  const GnnModel model = random_model({"max", "gin"}, {6, 9, 2});
  const auto features = dense<float>(random_table(40, 6));
  const auto output = spoiled<float>(40, 2);
  for (const GnnVariant variant : all_variants()) {
    INFO(name_of(variant));
    watch(true);
    const auto plan = try_plan(graph, model, {variant});
    watch(false);
    for (const std::string& label : seen.allocations) CHECK_THAT(label, contains("heddle::"));
    if (!plan) continue;
    watch(true);
    plan->apply(Space(), features, output);
    watch(false);
    CHECK(seen.allocations.empty());
    CHECK(seen.fences == 0);
    for (const std::string& label : seen.kernels) CHECK_THAT(label, contains("heddle::gnn::"));
    if (variant == GnnVariant::fused) {
      CHECK(seen.kernels == std::vector<std::string>{"heddle::gnn::load", "heddle::gnn::fused", "heddle::gnn::fused"});
    } else {
      CHECK(seen.kernels.size() >= 3);
    }
  }
}

TEST_CASE("a plan outlives its graph and model, takes new features, and repeats its bits", "[plans]") {
  const Edges edges = skewed_edges(on_gpu ? 100 : 5000, on_gpu ? 1500 : 200'000);
  const auto model = [] { return random_model({"mean", "gcn"}, {20, 24, 4}); };
  const auto make_plan = [&] {
    return GnnPlan<Space>(Space(), graph_of(edges), model(), {{}, false, on_gpu ? 8192U : 200'000U});
  };
  const auto run = [&](const GnnPlan<Space>& plan, unsigned seed) {
    const auto output = spoiled<float>(edges.vertices, 4);
    plan.apply(Space(), dense<float>(random_table(edges.vertices, 20, 1, seed)), output);
    return download(output);
  };
  const GnnPlan<Space> plan = make_plan();
  const Table first = run(plan, 1);
  CHECK_THAT(difference(run(plan, 2), reference_gnn(edges, model(), random_table(edges.vertices, 20, 1, 2)), 1e-4),
             Catch::Matchers::Equals(""));
  CHECK_THAT(difference(run(plan, 1), first, 0), Catch::Matchers::Equals(""));
  CHECK_THAT(difference(run(make_plan(), 1), first, 0), Catch::Matchers::Equals(""));
}

TEST_CASE("operands may be some columns of wider matrices", "[plans]") {
  const Edges edges = skewed_edges(20, 60);
  const GnnModel model = random_model({"mean"}, {5, 3});
  const Table wide = random_table(20, 9);
  Table features{20, 5};
  for (int at = 0; at < 100; ++at) features.values[at] = wide.at(at / 5, 1 + at % 5);
  const Table outputs = reference_gnn(edges, model, features);
  Table expected = wide;
  for (int at = 0; at < 60; ++at) expected.at(at / 3, 3 + at % 3) = outputs.values[at];
  for (const GnnVariant variant : all_variants()) {
    const auto plan = try_plan(graph_of(edges), model, {variant});
    if (!plan) continue;
    const auto output = dense<float>(wide);
    const auto input = dense<float>(wide);
    plan->apply(Space(), Kokkos::subview(input, Kokkos::ALL, std::pair(1, 6)),
                Kokkos::subview(output, Kokkos::ALL, std::pair(3, 6)));
    CHECK_THAT(difference(download(output), expected, 1e-5), Catch::Matchers::Equals(""));
  }
}

TEST_CASE("operands that do not fit are refused with both sizes", "[plans]") {
  const auto graph = graph_of(skewed_edges(10, 30));
  const GnnModel model = random_model({"gcn"}, {4, 4});
  const GnnPlan<Space> plan(Space(), graph, model);
  const auto fitting = spoiled<float>(10, 4);
  const auto output = spoiled<float>(10, 4);
  CHECK_THROWS_WITH(plan.apply(Space(), spoiled<float>(9, 4), output), contains("9 rows, but the graph has 10"));
  CHECK_THROWS_WITH(plan.apply(Space(), spoiled<float>(10, 5), output), contains("5 columns, but the model takes 4"));
  CHECK_THROWS_WITH(plan.apply(Space(), fitting, spoiled<float>(10, 3)), contains("3 columns, but the model gives 4"));
  CHECK_THROWS_WITH(plan.apply(Space(), fitting, fitting), contains("overlap"));
  const auto compressed = sparse<float, std::int32_t>(random_table(10, 4));
  CHECK_THROWS_WITH(plan.apply(Space(), compressed, output), contains("without sparse_features"));

  using Lists = Graph<Memory, std::int32_t>;
  const Lists::Lists wrong{upload<std::int32_t>({0, 1, 1}), upload<std::int32_t>({2})};
  CHECK_THROWS_WITH(GnnPlan<Space>(Space(), Lists::undirected(wrong), model), contains("is 2, but the graph has 2"));
  CHECK_THROWS_AS(GnnPlan<Space>(Space(), Lists::directed(wrong), model), OperandError);
}

TEST_CASE("a malformed model is refused by layer", "[plans]") {
  const GnnModel good = random_model({"mean", "gin"}, {4, 6, 2});
  const auto refusal = [&](const auto& change) {
    GnnModel model = good;
    change(model.layers);
    return test::message_of<OperandError>([&] { const GnnPlan<Space> plan(Space(), graph_of({1}), model); });
  };
  using Layers = std::vector<GnnLayer>;
  CHECK_THAT(refusal([](Layers& layers) { layers.clear(); }), contains("no layers"));
  CHECK_THAT(refusal([](Layers& layers) { layers[1].linears.clear(); }), contains("layer 2 has no weight"));
  CHECK_THAT(refusal([](Layers& layers) { layers[1] = layers[0]; }),
             contains("layer 2 takes 4 inputs") && contains("gives 6"));
  CHECK_THAT(refusal([](Layers& layers) { layers[0].linears[0].weight.pop_back(); }), contains("6 x 4, but has 23"));
  CHECK_THAT(refusal([](Layers& layers) { layers[0].linears[0].bias.pop_back(); }),
             contains("6 outputs, but a bias of 5"));
  CHECK_THAT(refusal([](Layers& layers) { layers[0].root = layers[1].linears[0]; }),
             contains("2 x 6") && contains("6 x 4"));
  CHECK_THAT(refusal([](Layers& layers) { layers[0].kind = GnnKind::gcn; }), contains("only a SAGE layer"));
  CHECK_THAT(refusal([](Layers& layers) { layers[1].kind = GnnKind::gcn; }), contains("only a GIN layer"));
}

#if defined(KOKKOS_ENABLE_SERIAL) && !defined(KOKKOS_ENABLE_CUDA)
TEST_CASE("the serial space gives the bits that many threads do", "[plans]") {
  const auto graph = graph_of(skewed_edges(3000, 60000));
  const GnnModel model = random_model({"gin", "max"}, {30, 20, 5});
  const auto features = dense<float>(random_table(3000, 30));
  const auto alone = spoiled<float>(3000, 5);
  const auto together = spoiled<float>(3000, 5);
  const std::size_t core_cache_bytes = GENERATE(0, 40'000);
  const GnnOptions options{GnnVariant::tiled, false, 100'000, core_cache_bytes};
  gnn(Kokkos::Serial(), graph, model, features, alone, options);
  gnn(Space(), graph, model, features, together, options);
  CHECK_THAT(difference(download(alone), download(together), 0), Catch::Matchers::Equals(""));
}
#endif
