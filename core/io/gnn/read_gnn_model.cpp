#include "heddle/core/io/read_gnn_model.hpp"

#include "heddle/core/io/file_kind.hpp"
#include "heddle/core/io/gnn/layer_names.hpp"

namespace heddle {

GnnModel read_gnn_model(const std::string& path, Aggregation aggregation) {
  using namespace detail;
  // What torch.save writes is a zip archive, and its pickle is picked only to be refused with the remedy.
  InputFile file(path, ".safetensors",
                 [](const std::string& name) { return plain_extension(name) == ".safetensors" || name == "data.pkl"; });
  const TensorTable table = read_tensor_table(file);
  const std::vector<LayerNames> layers = find_layers(file.name(), table);
  std::map<std::string, std::vector<double>> values = read_tensor_values(file, table);
  const auto linear_of = [&](const LinearNames& names) {
    const std::vector<std::uint64_t>& shape = table.at(names.weight).shape;
    return Linear{static_cast<std::int32_t>(shape[0]), static_cast<std::int32_t>(shape[1]),
                  std::move(values[names.weight]), std::move(values[names.bias])};
  };

  GnnModel model;
  for (const LayerNames& names : layers) {
    GnnLayer& layer = model.layers.emplace_back();
    layer.kind = names.kind;
    for (const LinearNames& linear : names.linears) layer.linears.push_back(linear_of(linear));
    if (!names.root.empty()) layer.root = linear_of({names.root});
    if (names.kind == GnnKind::sage) layer.aggregation = aggregation;
    if (names.kind == GnnKind::gin) layer = GnnLayer::gin(std::move(layer.linears), values[names.epsilon].at(0));
  }
  return model;
}

}  // namespace heddle
