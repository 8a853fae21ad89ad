// A trained graph neural network, on the host. Layers compute what PyTorch Geometric's do with their default arguments.
// A ReLU follows each layer but the last. Messages go along the arcs, and a repeated arc counts each time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace heddle {

/// y = W x + b, laid out as torch.nn.Linear is.
struct Linear {
  std::int32_t outputs = 0;
  std::int32_t inputs = 0;
  std::vector<double> weight{};  ///< `outputs` rows of `inputs` values
  std::vector<double> bias{};    ///< `outputs` values, or none

  /// Copies a caller's arrays.
  template <class T>
  static Linear from(std::int32_t outputs, std::int32_t inputs, const T* weight, const T* bias = nullptr) {
    Linear linear{outputs, inputs};
    if (outputs <= 0 || inputs <= 0) return linear;  // for check_model to refuse
    linear.weight.assign(weight, weight + static_cast<std::size_t>(outputs) * static_cast<std::size_t>(inputs));
    if (bias != nullptr) linear.bias.assign(bias, bias + outputs);
    return linear;
  }
};

enum class GnnKind {
  gcn,     ///< GCNConv: W sum(x_j / sqrt(d_i d_j)) + b, where each vertex has exactly one loop and d counts arcs in
  sage,    ///< SAGEConv: W aggregate(x_j) + b + W_root x_i; a vertex without arcs in aggregates to 0
  gin,     ///< GINConv: mlp((1 + epsilon) x_i + sum(x_j))
  linear,  ///< W x_i + b, which ignores the graph, as a classifier's head does
};

enum class Aggregation { mean, max, sum };

struct GnnLayer {
  GnnKind kind = GnnKind::gcn;
  std::vector<Linear> linears{};                ///< one; for GIN one or more, with a ReLU between them
  Linear root{};                                ///< SAGE's W_root; left empty, there is no such term
  Aggregation aggregation = Aggregation::mean;  ///< SAGE's
  double epsilon = 0;                           ///< GIN's

  static GnnLayer gcn(Linear map) { return {GnnKind::gcn, {std::move(map)}}; }
  static GnnLayer sage(Linear neighbors, Linear own, Aggregation how = Aggregation::mean) {
    return {GnnKind::sage, {std::move(neighbors)}, std::move(own), how};
  }
  static GnnLayer gin(std::vector<Linear> mlp, double eps = 0) {
    return {GnnKind::gin, std::move(mlp), {}, Aggregation::sum, eps};
  }
  static GnnLayer linear(Linear map) { return {GnnKind::linear, {std::move(map)}}; }

  std::int32_t inputs() const { return linears.empty() ? 0 : linears.front().inputs; }
  std::int32_t outputs() const { return linears.empty() ? 0 : linears.back().outputs; }
};

/// Layers of different kinds may follow one another.
struct GnnModel {
  std::vector<GnnLayer> layers;

  std::int32_t inputs() const { return layers.empty() ? 0 : layers.front().inputs(); }
  std::int32_t outputs() const { return layers.empty() ? 0 : layers.back().outputs(); }
};

constexpr std::string_view name_of(GnnKind kind) {
  return kind == GnnKind::gcn ? "gcn" : kind == GnnKind::sage ? "sage" : kind == GnnKind::gin ? "gin" : "linear";
}

constexpr std::string_view name_of(Aggregation aggregation) {
  return aggregation == Aggregation::mean ? "mean" : aggregation == Aggregation::max ? "max" : "sum";
}

/// Throws OperandError, naming the layer and both sizes, unless the model has a layer and all its sizes agree.
void check_model(const GnnModel& model);

}  // namespace heddle
