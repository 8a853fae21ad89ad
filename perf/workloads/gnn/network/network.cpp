#include "heddle/perf/workloads/gnn/network/network.hpp"

#include <charconv>
#include <map>
#include <sstream>

#include "heddle/algorithms/gnn/gnn_options.hpp"
#include "heddle/core/generators/generate_gnn.hpp"
#include "heddle/core/io/read_features.hpp"
#include "heddle/core/io/read_gnn_model.hpp"
#include "heddle/core/text.hpp"
#include "heddle/perf/workloads/common/graph_input.hpp"
#include "heddle/perf/workloads/common/input_kind.hpp"

namespace heddle::perf {
namespace {

constexpr std::int32_t usual_width = 128;  // the outputs of the layers that Yan et al. profiled

ReadOptions network_needs() {
  ReadOptions needs;
  needs.repeats = Repeats::keep;
  needs.weights = false;
  needs.reverse = true;
  return needs;
}

std::vector<std::int32_t> widths_in(const std::string& text) {
  std::vector<std::int32_t> widths;
  std::istringstream parts(text + ",");
  for (std::string part; std::getline(parts >> std::ws, part, ',');) {
    const auto [stop, error] = std::from_chars(part.data(), part.data() + part.size(), widths.emplace_back());
    if (error != std::errc() || stop != part.data() + part.size() || widths.back() < 1)
      throw InputError("--widths: " + detail::in_quotes(part) + " is not a whole number from 1; give such as 602,128");
  }
  if (widths.size() < 2) throw InputError("--widths takes the input's width and then each layer's, such as 602,128");
  return widths;
}

GnnModel seeded_model(const Request& request, const std::vector<std::int32_t>& widths) {
  const std::map<std::string, GnnKind> kinds{
      {"gcn", GnnKind::gcn}, {"sage", GnnKind::sage}, {"gin", GnnKind::gin}, {"mlp", GnnKind::linear}};
  return generate_gnn_model(kinds.at(request.option("--model", "gcn")), widths, request.seed);
}

// None yet if its width is to be the features'.
GnnModel model_of(const Request& request) {
  const bool seeded = request.has("--model") || request.has("--widths");
  const bool has_file = request.inputs.size() > 2;
  if (seeded && has_file) throw InputError("--model and --widths make weights, so they cannot go with a file of them");
  if (has_file) return read_gnn_model(request.inputs[2]);
  if (!seeded)
    throw InputError("gnn takes GRAPH FEATURES WEIGHTS, or seeded weights such as --model gcn --widths 602,128");
  if (request.has("--widths")) return seeded_model(request, widths_in(request.option("--widths")));
  return request.inputs.size() > 1 ? GnnModel() : seeded_model(request, {usual_width, usual_width});
}

void set_aggregation(const std::string& name, GnnModel& model) {
  bool used = false;
  for (GnnLayer& layer : model.layers) {
    if (layer.kind != GnnKind::sage) continue;
    layer.aggregation = name == "max" ? Aggregation::max : name == "sum" ? Aggregation::sum : Aggregation::mean;
    used = true;
  }
  if (!used) throw InputError("--aggregate is for GraphSAGE's layers, and this model is " + kinds_of(model));
}

void require_f32_weights(const std::string& file, const GnnModel& model) {
  const auto fits = [](double value) { return std::abs(value) <= std::numeric_limits<float>::max(); };
  const auto all_fit = [&](const Linear& linear) {
    return std::all_of(linear.weight.begin(), linear.weight.end(), fits) &&
           std::all_of(linear.bias.begin(), linear.bias.end(), fits);
  };
  for (const GnnLayer& layer : model.layers) {
    if (!fits(layer.epsilon) || !all_fit(layer.root) ||
        !std::all_of(layer.linears.begin(), layer.linears.end(), all_fit))
      throw InputError(file, "a weight is too large for f32; use --precision f64");
  }
}

// A run holds the output and at least one table of its widest layer.
void require_room_for_rows(const GnnModel& model, std::int32_t vertices, std::size_t scalar_bytes) {
  std::int32_t widest = 0;
  for (const GnnLayer& layer : model.layers) widest = std::max(widest, layer.outputs());
  const double needed = (1.0 * widest + model.outputs()) * vertices * static_cast<double>(scalar_bytes);
  if (needed <= static_cast<double>(detail::host_memory_bytes())) return;
  throw InputError(std::to_string(vertices) + " vertices with " + std::to_string(widest) + " outputs each need about " +
                   detail::fixed(needed / 1e9, 1) + " GB of memory, which is more than there is");
}

}  // namespace

std::vector<OptionInfo> network_options() {
  std::vector<OptionInfo> options{
      {"--aggregate", "mean|max|sum", "How GraphSAGE's layers aggregate, which weights do not tell (default mean)"},
      {"--model", "gcn|sage|gin|mlp", "Seeded weights of this kind, in place of a file (default gcn)"},
      {"--widths", "IN,OUT[,OUT...]", "Seeded weights of these widths (default: the features', and 128)"}};
  for (const OptionInfo& option : graph_input_options(network_needs())) options.push_back(option);
  return options;
}

template <class Scalar>
Network<Scalar> load_network(const Request& request) {
  GnnModel model = model_of(request);
  const HostGraph graph = load_graph(request, request.inputs.at(0), network_needs());
  const std::string source =
      request.inputs.size() > 1 ? request.inputs[1] : "features:" + std::to_string(model.inputs());
  const HostFeatures<Scalar> features = request.inputs.size() == 1 || is_spec(source)
                                            ? generate_features<Scalar>(source, graph.vertices(), request.seed)
                                            : read_features<Scalar>(source, &graph.ids);
  if (features.columns() == 0) throw InputError(source, "its rows have no features");
  if (model.layers.empty()) model = seeded_model(request, {features.columns(), usual_width});
  if (features.columns() != model.inputs()) {
    throw InputError(source, "it has " + std::to_string(features.columns()) + " features a vertex, but " +
                                 (request.inputs.size() > 2 ? request.inputs[2] : "the model") + " takes " +
                                 std::to_string(model.inputs()));
  }
  if (request.has("--aggregate")) set_aggregation(request.option("--aggregate"), model);
  if (std::is_same_v<Scalar, float> && request.inputs.size() > 2) require_f32_weights(request.inputs[2], model);
  require_room_for_rows(model, graph.vertices(), sizeof(Scalar));
  return {graph, features.compressed_below(sparse_feature_density), std::move(model)};
}

std::string kinds_of(const GnnModel& model) {
  std::string kinds;
  for (const GnnLayer& layer : model.layers) {
    const std::string kind(layer.kind == GnnKind::linear ? "mlp" : name_of(layer.kind));
    if (kinds.find(kind) == std::string::npos) kinds += (kinds.empty() ? "" : "+") + kind;
  }
  return kinds;
}

template <class Scalar>
std::string describe_network(const Network<Scalar>& network) {
  const auto& [graph, features, model] = network;
  std::string text = describe_graph(graph) + "; " + std::to_string(features.columns()) + " features";
  if (features.sparse) {
    const double share = features.sparse->entries() / std::max(1.0, 1.0 * features.rows() * features.columns());
    text += ", " + detail::fixed(100 * share, 1) + "% stored";
  }
  text += (features.remarks.empty() ? "" : " (" + features.remarks + ")") + "; " + kinds_of(model);
  const auto is_sage = [](const GnnLayer& layer) { return layer.kind == GnnKind::sage; };
  const auto sage = std::find_if(model.layers.begin(), model.layers.end(), is_sage);
  if (sage != model.layers.end()) text += " (" + std::string(name_of(sage->aggregation)) + ")";
  text += " " + std::to_string(model.inputs());
  for (const GnnLayer& layer : model.layers) text += "," + std::to_string(layer.outputs());
  return text;
}

template Network<float> load_network(const Request&);
template Network<double> load_network(const Request&);
template std::string describe_network(const Network<float>&);
template std::string describe_network(const Network<double>&);

}  // namespace heddle::perf
