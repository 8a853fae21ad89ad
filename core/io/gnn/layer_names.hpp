// Which layers the names and shapes of a PyTorch Geometric state dict stand for, and in which order they run.
#pragma once

#include <string>
#include <vector>

#include "heddle/core/gnn_model.hpp"
#include "heddle/core/io/gnn/safetensors.hpp"

namespace heddle::detail {

/// Here and below, an empty name is a tensor that the layer does not have.
struct LinearNames {
  std::string weight{};
  std::string bias{};
};

struct LayerNames {
  std::string module;  ///< such as "encoder.convs.0"
  GnnKind kind;
  std::vector<LinearNames> linears{};
  std::string root{};
  std::string epsilon{};
};

/// Every tensor is used, and all shapes agree. Otherwise it throws InputError, naming `file` and the tensor.
std::vector<LayerNames> find_layers(const std::string& file, const TensorTable& table);

}  // namespace heddle::detail
