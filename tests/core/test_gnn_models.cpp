// State dicts in safetensors, and seeded models. The names are those that PyTorch Geometric 2.7 saves.
#include <cmath>

#include "heddle/core/error.hpp"
#include "heddle/core/generators/generate_gnn.hpp"
#include "heddle/core/io/read_gnn_model.hpp"
#include "heddle/tests/catch.hpp"
#include "heddle/tests/core/binary_files.hpp"
#include "heddle/tests/scratch.hpp"

namespace heddle::test {
namespace {

using Dict = std::vector<Stored>;

GnnModel model_in(const std::string& bytes) { return read_gnn_model(Scratch().write("m.safetensors", bytes)); }

std::string model_refusal(const std::string& bytes) {
  return message_of<InputError>([&] { model_in(bytes); });
}

// Each tensor by its place in the file: "gcn(1+2)" has the first as its weight and the second as its bias.
std::string outline_of(const GnnModel& model) {
  const auto place = [](const char* before, const std::vector<double>& values) {
    return values.empty() ? "" : before + std::to_string(static_cast<int>(values[0]));
  };
  check_model(model);
  std::string text;
  for (const GnnLayer& layer : model.layers) {
    text += name_of(layer.kind);
    for (const Linear& map : layer.linears) text += place("(", map.weight) + place("+", map.bias) + ")";
    text += place(" root ", layer.root.weight) + (layer.epsilon != 0 ? place(" eps ", {layer.epsilon}) : "") + "; ";
  }
  return text;
}

TEST_CASE("the layers' kinds and order follow from names and shapes") {
  const auto [dict, outline] = GENERATE(table<Dict, std::string>({
      {Dict{{"convs.1.lin.weight", {2, 4}}, {"convs.0.bias", {4}}, {"convs.0.lin.weight", {4, 3}}},
       "gcn(3+2); gcn(1); "},
      {Dict{{"conv10.lin.weight", {2, 2}}, {"conv2.lin.weight", {2, 2}}, {"conv1.lin.weight", {2, 2}}},
       "gcn(3); gcn(2); gcn(1); "},
      {Dict{{"lin.weight", {2, 3}}, {"bias", {2}}}, "gcn(1+2); "},
      {Dict{{"_orig_mod.gnn2.conv1.lin_l.weight", {4, 3}},
            {"_orig_mod.gnn2.conv1.lin_l.bias", {4}},
            {"_orig_mod.gnn2.conv1.lin_r.weight", {4, 3}},
            {"_orig_mod.gnn2.conv2.lin_l.weight", {2, 4}}},
       "sage(1+2) root 3; sage(4); "},
      {Dict{{"convs.0.eps", {1}},
            {"convs.0.nn.lins.1.weight", {2, 4}},
            {"convs.0.nn.lins.0.weight", {4, 3}},
            {"convs.0.nn.lins.0.bias", {4}}},
       "gin(3+4)(2) eps 1; "},
      {Dict{{"module_0.nn.10.weight", {4, 4}},
            {"module_0.nn.2.weight", {4, 3}},
            {"module_0.eps", {1}},
            {"module_2.nn.weight", {2, 4}},
            {"module_2.nn.bias", {2}},
            {"module_2.eps", {}}},
       "gin(2)(1) eps 3; gin(4+5) eps 6; "},
      {Dict{{"last.lin.weight", {2, 4}}, {"convs.0.lin_l.weight", {4, 4}}, {"conv1.lin.weight", {4, 3}}},
       "gcn(3); sage(2); gcn(1); "},
      {Dict{{"conv1.lin.weight", {4, 3}}, {"conv2.lin.weight", {2, 4}}, {"convs.0.lin.weight", {4, 4}}},
       "gcn(1); gcn(3); gcn(2); "},
      {Dict{{"layers.10.lin.weight", {2, 2}}, {"layers.9.lin.weight", {2, 2}}, {"layers.1.lin.weight", {2, 2}}},
       "gcn(3); gcn(2); gcn(1); "},
      {Dict{{"conv1.nn.fc2.weight", {4, 4}},
            {"conv1.nn.fc1.weight", {4, 3}},
            {"conv1.nn.fc1.bias", {4}},
            {"conv1.eps", {1}},
            {"conv2.nn.linears.0.weight", {2, 4}},
            {"conv2.nn.linears.1.weight", {2, 2}},
            {"conv2.eps", {1}}},
       "gin(2+3)(1) eps 4; gin(5)(6) eps 7; "},
      {Dict{{"nn.0.weight", {4, 3}}, {"nn.2.weight", {2, 4}}, {"eps", {1}}}, "gin(1)(2) eps 3; "},
  }));
  CHECK(outline_of(model_in(safetensors(dict))) == outline);
}

TEST_CASE("tied weights that were saved once are a layer each") {
  const std::string bytes = safetensors({{"conv1.lin.weight", {2, 2}}}, R"({"conv2.lin.weight":"conv1.lin.weight"})");
  CHECK(outline_of(model_in(bytes)) == "gcn(1); gcn(1); ");
}

TEST_CASE("a GIN layer's network may be an attribute of the model too") {
  const std::string name = GENERATE("mlp1", "nn");
  const Dict dict{{"conv1.nn.0.weight", {2, 3}}, {"conv1.nn.0.bias", {2}}, {"conv1.eps", {1}}};
  const std::string twins =
      "{\"" + name + R"(.0.weight":"conv1.nn.0.weight",")" + name + R"(.0.bias":"conv1.nn.0.bias"})";
  CHECK(outline_of(model_in(safetensors(dict, twins))) == "gin(1+2) eps 3; ");
}

TEST_CASE("a list that fits both before and between two layers is refused") {
  const Dict dict{{"conv1.lin.weight", {4, 4}}, {"conv2.lin.weight", {2, 4}}, {"convs.0.lin.weight", {4, 4}}};
  CHECK_THAT(model_refusal(safetensors(dict)), contains("one order"));
}

TEST_CASE("a tensor that is not understood is refused by name") {
  const auto [more, cause] = GENERATE(table<Dict, std::string>({
      {Dict{{"norms.0.module.running_var", {4}}, {"norms.0.module.num_batches_tracked", {}, "12345678", "I64"}},
       "tensors 'norms.0.module.num_batches_tracked', 'norms.0.module.running_var' are not understood"},
      {Dict{{"conv1.att_src", {1, 1, 4}}}, "'conv1.att_src' is not understood"},
      {Dict{{"norm1.weight", {4}}, {"norm1.bias", {4}}}, "'norm1.weight' is not understood"},
      {Dict{{"norm1.bias", {4}}}, "'norm1.bias' is not understood"},
      {Dict{{"lin.weight", {2, 4}}}, "'lin.weight' is not understood"},
      {Dict{{"lin.weight", {2, 4}}, {"lin.bias", {2}}}, "'lin.weight' is not understood"},
      {Dict{{"conv2.lin.weight", {2, 4}}, {"conv2.lin.bias", {2}}}, "'conv2.lin.weight' is not understood"},
      {Dict{{"conv1.lin_l.weight", {4, 3}}}, "'conv1.lin.weight' is not understood"},
      {Dict{{"conv2.nn.0.weight", {2, 4}}}, "'conv2.nn.0.weight' is not understood"},
      {Dict{{"conv2.eps", {1}}}, "'conv2.eps' is not understood"},
      {Dict{{"conv2.weight", {4, 2}}, {"conv2.bias", {2}}}, "'conv2.weight' is not understood"},
      {Dict{{"conv2.lin_rel.weight", {2, 4}}}, "'conv2.lin_rel.weight' is not understood"},
      {Dict{{"conv2.eps", {1}}, {"conv2.nn.fc1.weight", {2, 4}}, {"conv2.nn.bn1.weight", {2}}},
       "'conv2.nn.bn1.weight' is not"},
      {Dict{{"conv2.eps", {1}}, {"conv2.nn.fc1.weight", {4, 4}}, {"conv2.nn.skip2.weight", {2, 4}}},
       "'conv2.nn.skip2.weight' is not"},
      {Dict{{"conv2.eps", {1}}, {"conv2.nn.gate.weight", {2, 4}}}, "'conv2.nn.gate.weight' is not"},
      {Dict{{"conv2.eps", {1}}, {"conv2.nn.0.weight", {2, 4}}, {"conv2.nn.1.weight", {2}}},
       "'conv2.nn.1.weight' is not"},
      {Dict{{"conv2.eps", {1}}, {"conv2.nn.0.weight", {2, 4}}, {"conv2.nn.1.weight", {2, 2}}}, "no ReLU before"},
      {Dict{{"conv2.lin.weight", {2, 5}}},
       "'conv2.lin.weight' takes 5 inputs, but 'conv1.lin.weight' before it gives 4"},
      {Dict{{"conv1.bias", {5}}}, "has shape [5], which does not go with the [4, 3]"},
      {Dict{{"conv2.lin.weight", {0, 4}}}, "which no layer can have"},
      {Dict{{"mu.lin.weight", {2, 4}}, {"sigma.lin.weight", {2, 4}}}, "one order"},
      {Dict{{"back.lin.weight", {3, 4}}}, "one order"},
      {Dict{{"conv1x.cites.lin.weight", {2, 4}}}, "one order"},
      {Dict{{"conv1.bias", {4}, "1234", "I8"}}, "'conv1.bias' is of type 'I8'"},
      {Dict{{"conv1.bias", {4}, raw<float>({0, NAN, 0, 0})}}, "'conv1.bias' holds a NaN"},
      {Dict{{"conv1.bias", {4}, "123"}}, "needs 16 bytes, but has 3"},
      {Dict{{"conv1.lin.weight", {4, 3}}}, "those before it end at 0"},
  }));
  Dict dict{{"conv1.lin.weight", {4, 3}}};
  dict.insert(dict.end(), more.begin(), more.end());
  CHECK_THAT(model_refusal(safetensors(dict)), contains(cause));
}

TEST_CASE("each type of float is read exactly") {
  const auto weights = [](const std::string& type, const std::string& data) {
    return model_in(safetensors({{"lin.weight", {1, 3}, data, type}})).layers[0].linears[0].weight;
  };
  CHECK(weights("F64", raw<double>({0.1, -1e300, 3})) == std::vector<double>{0.1, -1e300, 3});
  CHECK(weights("F32", raw<float>({0.1F, -2, 3})) == std::vector<double>{0.1F, -2, 3});
  CHECK(weights("F16", raw<std::uint16_t>({0x0001, 0xC100, 0x7BFF})) == std::vector<double>{0x1p-24, -2.5, 65504});
  CHECK(weights("BF16", raw<std::uint16_t>({0x3F80, 0xC020, 0x0080})) == std::vector<double>{1, -2.5, 0x1p-126});
}

TEST_CASE("a damaged safetensors file is refused") {
  const std::string whole = safetensors({{"lin_l.weight", {2, 3}}, {"lin_r.weight", {2, 3}}});
  for (std::size_t size = 0; size < whole.size(); ++size)
    CHECK_THAT(model_refusal(whole.substr(0, size)), contains(size < 9 ? "not a safetensors file" : "cut short"));
  CHECK_THAT(model_refusal(whole + "x"), contains("bytes after the last tensor"));
  CHECK_THAT(model_refusal(with_header("{}", "")), contains("no tensors"));
  CHECK_THAT(model_refusal(with_header("{\"a\":", "")), contains("header is damaged"));
  CHECK_THAT(model_refusal(raw<std::uint64_t>({1ULL << 40}) + "{}"), contains("past the limit"));
  const std::string dots(1'000'000, '.');
  CHECK_THAT(model_refusal(safetensors({{dots + "weight", {1, 1}}})), contains("limit of 1,000 bytes"));
  CHECK_THAT(model_refusal(safetensors({{"lin.weight", {1, 1}}}, "{\"" + dots + R"(weight":"lin.weight"})")),
             contains("limit of 1,000 bytes"));
  const auto weight = [](const std::string& shape, const std::string& offsets) {
    return model_refusal(
        with_header(R"({"lin.weight":{"dtype":"F32","shape":)" + shape + ",\"data_offsets\":" + offsets + "}}", ""));
  };
  CHECK_THAT(weight("[1,-1]", "[0,4]"), contains("lacks a proper"));
  CHECK_THAT(weight("[1,1]", "[4,0]"), contains("claims the bytes from 4 to 0"));
  CHECK_THAT(weight("[1073741824,1073741824]", "[0,4611686018427387904]"), contains("do not fit in memory"));

  const Scratch scratch;
  scratch.write("m.safetensors", whole);
  REQUIRE(scratch.shell("gzip m.safetensors") == 0);
  const GnnModel model = read_gnn_model(scratch.path("m.safetensors.gz"), Aggregation::max);
  CHECK(outline_of(model) == "sage(1) root 2; ");
  CHECK(model.layers[0].aggregation == Aggregation::max);
}

TEST_CASE("a seeded model has PyG's shapes, and depends on its seed") {
  for (const GnnKind kind : {GnnKind::gcn, GnnKind::sage, GnnKind::gin, GnnKind::linear}) {
    const GnnModel model = generate_gnn_model(kind, {5, 4, 3}, 7);
    check_model(model);
    REQUIRE(model.layers.size() == 2);
    CHECK((model.inputs() == 5 && model.outputs() == 3 && model.layers[1].kind == kind));
    CHECK(model.layers[0].linears.size() == (kind == GnnKind::gin ? 2U : 1U));
    CHECK(model.layers[0].root.weight.size() == (kind == GnnKind::sage ? 20U : 0U));
    const std::vector<double>& weights = model.layers[0].linears[0].weight;
    CHECK(weights == generate_gnn_model(kind, {5, 4, 3}, 7).layers[0].linears[0].weight);
    CHECK(weights != generate_gnn_model(kind, {5, 4, 3}, 8).layers[0].linears[0].weight);
  }
  CHECK_THROWS_AS(generate_gnn_model(GnnKind::gcn, {5}), InputError);
  CHECK_THROWS_AS(generate_gnn_model(GnnKind::gcn, {2'000'000'000, 2'000'000'000}), InputError);
}

}  // namespace
}  // namespace heddle::test
