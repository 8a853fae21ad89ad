// Each variant's outputs, against the reference.
#include <cmath>

#include "heddle/tests/algorithms/gnn/fixtures.hpp"

using namespace heddle;
using namespace heddle::gnn_test;

TEST_CASE("the layers give what their formulas do by hand", "[shapes]") {
  // Vertex 2 has a loop, a repeated arc from 0 and an arc from 1; vertex 3 is isolated.
  const auto graph = graph_of({4, {{0, 2}, {0, 2}, {1, 2}, {2, 2}, {0, 1}}});
  const auto features = dense<double>({4, 1, {-1, -2, -4, 8}});
  const float two = 2;
  const float half = 0.5;
  const float ten = 10;
  const Linear map = Linear::from(1, 1, &two, &half);
  const Linear root = Linear::from(1, 1, &ten);
  const auto check = [&](const GnnLayer& layer, const std::vector<double>& expected) {
    const auto output = spoiled<double>(4, 1);
    gnn(Space(), graph, {{layer}}, features, output);
    CHECK_THAT(difference(download(output), {4, 1, expected}, 1e-14), Catch::Matchers::Equals(""));
  };
  check(GnnLayer::gcn(map), {-1.5, -1.5 - std::sqrt(2), -3.5 - std::sqrt(2), 16.5});
  check(GnnLayer::sage(map, root), {-9.5, -21.5, -43.5, 80.5});
  check(GnnLayer::sage(map, root, Aggregation::max), {-9.5, -21.5, -41.5, 80.5});
  check(GnnLayer::sage(map, {}, Aggregation::sum), {0.5, -1.5, -15.5, 0.5});
  check(GnnLayer::gin({map}, 0.5), {-2.5, -7.5, -27.5, 24.5});
  check(GnnLayer::gin({map, root}), {0, 0, 0, 165});
  check(GnnLayer::linear(map), {-1.5, -3.5, -7.5, 16.5});
}

TEST_CASE("every variant runs every kind of layer, narrowing and widening", "[shapes]") {
  const Edges edges = skewed_edges(on_gpu ? 50 : 700, on_gpu ? 200 : 6000);
  const Table features = random_table(edges.vertices, 21);
  for (const std::string& kind : all_kinds()) {
    INFO(kind);
    check_variants(edges, random_model({kind}, {21, 9, 18, 18, 3}), features, all_variants());
    check_variants<double, std::int64_t>(edges, random_model({kind}, {21, 26, 5}), features, all_variants());
  }
}

TEST_CASE("layers of different kinds follow one another", "[shapes]") {
  const Edges edges = skewed_edges(60, 300);
  GnnModel model = random_model({"linear", "gcn", "max", "gin", "gcn", "linear", "mean", "sum", "linear"},
                                {5, 8, 12, 7, 7, 10, 6, 9, 4, 2});
  model.layers[1].linears[0].bias.clear();
  model.layers[2].root = {};
  model.layers[3].epsilon = -1;
  model.layers[3].linears.push_back(model.layers[3].linears.back());
  model.layers[6].root.bias = model.layers[6].linears[0].bias;
  check_variants(edges, model, random_table(60, 5), all_variants());
  check_variants(edges, random_model({"linear"}, {5, 17, 3}), random_table(60, 5), all_variants());
}

TEST_CASE("any width works, on each side of a pack, a panel and a warp", "[widths]") {
  const Edges edges = skewed_edges(on_gpu ? 11 : 53, on_gpu ? 30 : 200);
  std::vector<int> widths{1, 2, 4, 7, 8, 16, 17, 33, 64, 65, 129};
  if (!on_gpu) widths.insert(widths.end(), {24, 40, 41, 56, 80, 96, 111, 128, 256, 602});
  for (const int width : widths) {
    INFO(width);
    const GnnModel model = random_model({"gcn", "max", "mean"}, {width, width, 3, width});
    const Table features = random_table(edges.vertices, width);
    check_variants(edges, model, features, {GnnVariant::fused, GnnVariant::blas, GnnVariant::automatic});
    check_variants<double>(edges, model, features, {GnnVariant::automatic});
  }
}

TEST_CASE("graphs without vertices, without arcs, or with nothing but loops", "[shapes]") {
  for (const Edges& edges : {Edges{0}, Edges{1}, Edges{7}, Edges{2, {{0, 0}, {1, 1}, {1, 1}}}}) {
    INFO(edges.vertices);
    const GnnModel model = random_model({"max", "gcn", "mean", "gin"}, {3, 4, 2, 5, 2});
    const Table features = random_table(edges.vertices, 3, 0.5);
    check_variants(edges, model, features, all_variants());
    check_variants(edges, model, features, {GnnVariant::lanes, GnnVariant::automatic}, {{}, true});
  }
}

TEST_CASE("an undirected edge carries a message each way, and a loop one", "[shapes]") {
  const Edges once = skewed_edges(40, 100);
  Edges both = once;
  for (const auto& [from, to] : once.arcs) {
    if (from != to) both.arcs.emplace_back(to, from);
  }
  const GnnModel model = random_model({"gcn", "sum"}, {6, 4, 5});
  const Table features = random_table(40, 6);
  for (const GnnVariant variant : {GnnVariant::classic, GnnVariant::automatic}) {
    const auto output = spoiled<float>(40, 5);
    gnn(Space(), graph_of(once, true), model, dense<float>(features), output, {variant});
    CHECK_THAT(difference(download(output), reference_gnn(both, model, features), tolerance<float>),
               Catch::Matchers::Equals(""));
  }
}

TEST_CASE("sparse features give what dense ones do", "[sparse]") {
  const Edges edges = skewed_edges(on_gpu ? 40 : 600, on_gpu ? 400 : 30000);
  Table features = random_table(edges.vertices, 70, 0.08);
  // A column that every row holds, below zero, and a row that holds every column.
  for (int row = 0; row < features.rows; ++row) features.at(row, 3) = -1 - row % 4;
  for (int column = 4; column < features.columns; ++column) features.at(edges.arcs[1].first, column) = 0.5;
  for (const std::string& kind : all_kinds()) {
    INFO(kind);
    const std::string chosen =
        check_variants(edges, random_model({kind}, {70, 10, 3}), features,
                       {GnnVariant::degree_order, GnnVariant::blas, GnnVariant::automatic}, {{}, true});
    CHECK_THAT(chosen, contains("from sparse features"));
    check_variants<double, std::int64_t>(edges, random_model({kind}, {70, 75}), features, {GnnVariant::automatic},
                                         {{}, true, 8192});
  }
}

TEST_CASE("blocks of sources and slices of columns add up to the whole", "[blocks]") {
  const Edges edges = skewed_edges(on_gpu ? 48 : 400, on_gpu ? 1500 : 30000);
  const int wide = on_gpu ? 132 : 300;
  const Table features = random_table(edges.vertices, wide);
  for (const std::string kind : {"gcn", "max", "gin"}) {
    INFO(kind);
    const std::string chosen =
        check_variants(edges, random_model({kind}, {wide, on_gpu ? 40 : 140, 6}), features,
                       {GnnVariant::blas, GnnVariant::automatic}, {{}, false, on_gpu ? 6144U : 65536U});
    CHECK_THAT(chosen, contains("in order of degree") && contains("blocks for the cache"));
  }
}

// A core's cache of 10 KiB makes blocks of 64 rows.
TEST_CASE("packed blocks add up to the whole, at any width and beside a hub", "[blocks]") {
  if (on_gpu) return;
  const GnnOptions options{{}, false, 0, 10240};
  Edges edges = skewed_edges(1100, 40000);
  for (int arc = 0; arc < 9000; ++arc) edges.arcs.emplace_back(arc % 1000, 5);
  for (const int width : {3, 16, 41}) {
    Table features = random_table(edges.vertices, width);
    for (const std::string& kind : all_kinds()) {
      INFO(kind << " " << width);
      const GnnModel model = random_model({kind}, {width, width + 9, 7});
      CHECK_THAT(check_variants(edges, model, features, {GnnVariant::blas, GnnVariant::automatic}, options),
                 contains("sources are packed") && contains("hubs are split"));
    }
    const GnnModel model = random_model({"max", "gcn"}, {width, 12, 5});
    check_variants<double>(edges, model, random_table(edges.vertices, width, 0.1), {GnnVariant::automatic},
                           {{}, true, 0, 10240});
    features.at(edges.arcs[1].first, 2) = std::nan("");
    check_variants<double>(edges, random_model({"max"}, {width, 4}), features, {GnnVariant::automatic}, options);
  }
  const GnnPlan<Space> thin(Space(), graph_of(skewed_edges(1100, 2000)), random_model({"gcn"}, {16, 16}), options);
  CHECK_THAT(thin.explanation(), !contains("packed") && !contains("degree"));
}

TEST_CASE("a hub's list is shared out", "[blocks]") {
  Edges star{on_gpu ? 300 : 20000};
  for (int leaf = 1; leaf < star.vertices; ++leaf) star.arcs.insert(star.arcs.end(), {{leaf, 7}, {7, leaf}});
  const Table features = random_table(star.vertices, 3);
  for (const std::string kind : {"gcn", "max", "mean"}) {
    INFO(kind);
    const GnnModel model = random_model({kind}, {3, 5, 2});
    CHECK_THAT(check_variants(star, model, features, {GnnVariant::automatic}), contains("hubs are split"));
    check_variants(star, model, features, {GnnVariant::automatic}, {{}, false, on_gpu ? 8192U : 600'000U});
  }
}

TEST_CASE("a NaN reaches the vertices that it would in PyTorch, and no others", "[shapes]") {
  const Edges edges = skewed_edges(60, 70);
  Table features = random_table(60, 5, 0.6);
  features.at(edges.arcs[1].first, 2) = std::nan("");
  for (const std::string& kind : all_kinds()) {
    INFO(kind);
    const GnnModel model = random_model({kind}, {5, 7, 3});
    const Table expected = reference_gnn(edges, model, features);
    const auto spoilt =
        std::count_if(expected.values.begin(), expected.values.end(), [](double x) { return std::isnan(x); });
    REQUIRE((spoilt > 3 && spoilt < 150));
    check_variants(edges, model, features, {GnnVariant::classic, GnnVariant::automatic});
    check_variants(edges, model, features, {GnnVariant::automatic}, {{}, true});
  }
}
