#include "heddle/core/gnn_model.hpp"

#include <string>

#include "heddle/core/error.hpp"

namespace heddle {
namespace {

using std::to_string;

std::string shape_of(const Linear& map) { return to_string(map.outputs) + " x " + to_string(map.inputs); }

void check_linear(const std::string& name, const Linear& map) {
  if (map.inputs < 1 || map.outputs < 1) throw OperandError(name + " cannot be " + shape_of(map));
  const auto outputs = static_cast<std::size_t>(map.outputs);
  if (map.weight.size() != outputs * static_cast<std::size_t>(map.inputs))
    throw OperandError(name + " is " + shape_of(map) + ", but has " + to_string(map.weight.size()) + " values");
  if (!map.bias.empty() && map.bias.size() != outputs)
    throw OperandError(name + " has " + to_string(outputs) + " outputs, but a bias of " + to_string(map.bias.size()));
}

void check_root(const std::string& name, const GnnLayer& layer) {
  const Linear& root = layer.root;
  if (root.outputs == 0 && root.inputs == 0 && root.weight.empty() && root.bias.empty()) return;
  if (layer.kind != GnnKind::sage) throw OperandError(name + " has a root weight, which only a SAGE layer takes");
  check_linear("the root weight of " + name, root);
  if (root.inputs != layer.inputs() || root.outputs != layer.outputs()) {
    throw OperandError("the root weight of " + name + " is " + shape_of(root) + ", but the neighbours' weight is " +
                       shape_of(layer.linears.front()));
  }
}

}  // namespace

void check_model(const GnnModel& model) {
  if (model.layers.empty()) throw OperandError("the model has no layers");
  std::int32_t width = model.inputs();
  for (std::size_t index = 0; index < model.layers.size(); ++index) {
    const GnnLayer& layer = model.layers[index];
    const std::string name = "layer " + to_string(index + 1);
    const std::size_t maps = layer.linears.size();
    if (maps == 0) throw OperandError(name + " has no weight");
    if (maps > 1 && layer.kind != GnnKind::gin)
      throw OperandError(name + " has " + to_string(maps) + " weights, but only a GIN layer takes more than 1");
    for (std::size_t place = 0; place < maps; ++place) {
      const Linear& map = layer.linears[place];
      const std::string weight = (maps == 1 ? "the weight" : "weight " + to_string(place + 1)) + " of " + name;
      check_linear(weight, map);
      if (map.inputs != width) {
        throw OperandError(weight + " takes " + to_string(map.inputs) + " inputs, but the one before it gives " +
                           to_string(width));
      }
      width = map.outputs;
    }
    check_root(name, layer);
  }
}

}  // namespace heddle
