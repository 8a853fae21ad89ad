#include "heddle/tests/algorithms/gnn/reference.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace heddle::gnn_test {
namespace {

Linear random_linear(int outputs, int inputs, std::mt19937& random) {
  Linear map{outputs, inputs, random_table(outputs, inputs, 1, random()).values};
  for (double& weight : map.weight) weight /= std::sqrt(inputs);
  map.bias = random_table(1, outputs, 1, random()).values;
  return map;
}

Table through(const Linear& map, const Table& input) {
  Table output{input.rows, map.outputs};
  for (int row = 0; row < input.rows; ++row) {
    for (int column = 0; column < map.outputs; ++column) {
      double sum = map.bias.empty() ? 0 : map.bias[column];
      for (int k = 0; k < map.inputs; ++k) sum += map.weight[column * map.inputs + k] * input.at(row, k);
      output.at(row, column) = sum;
    }
  }
  return output;
}

Table rectified(Table table) {
  for (double& value : table.values) value = value < 0 ? 0 : value;
  return table;
}

Table aggregated(Edges edges, const GnnLayer& layer, const Table& input) {
  auto& arcs = edges.arcs;
  if (layer.kind == GnnKind::gcn) {
    arcs.erase(std::remove_if(arcs.begin(), arcs.end(), [](auto arc) { return arc.first == arc.second; }), arcs.end());
    for (int vertex = 0; vertex < edges.vertices; ++vertex) arcs.emplace_back(vertex, vertex);
  }
  std::vector<double> degree(edges.vertices);
  for (const auto& arc : arcs) ++degree[arc.second];
  const bool mean = layer.kind == GnnKind::sage && layer.aggregation == Aggregation::mean;
  const bool maximum = layer.kind == GnnKind::sage && layer.aggregation == Aggregation::max;
  Table output{input.rows, input.columns};
  std::vector<bool> reached(edges.vertices);
  for (const auto& [from, to] : arcs) {
    const double weight =
        layer.kind == GnnKind::gcn ? 1 / std::sqrt(degree[from] * degree[to]) : (mean ? 1 / degree[to] : 1);
    for (int column = 0; column < input.columns; ++column) {
      const double message = weight * input.at(from, column);
      double& result = output.at(to, column);
      if (!maximum) {
        result += message;
      } else if (!reached[to] || message > result || std::isnan(message)) {
        result = message;
      }
    }
    reached[to] = true;
  }
  if (layer.kind == GnnKind::gin) {
    for (std::size_t at = 0; at < output.values.size(); ++at)
      output.values[at] += (1 + layer.epsilon) * input.values[at];
  }
  return output;
}

Table after_layer(const Edges& edges, const GnnLayer& layer, const Table& input) {
  Table output = through(layer.linears[0], layer.kind == GnnKind::linear ? input : aggregated(edges, layer, input));
  for (std::size_t next = 1; next < layer.linears.size(); ++next)
    output = through(layer.linears[next], rectified(output));
  if (!layer.root.weight.empty()) {
    const Table own = through(layer.root, input);
    for (std::size_t at = 0; at < own.values.size(); ++at) output.values[at] += own.values[at];
  }
  return output;
}

}  // namespace

Edges skewed_edges(int vertices, int arcs, unsigned seed) {
  std::mt19937 random(seed);
  std::vector<int> names(vertices);
  for (int vertex = 0; vertex < vertices; ++vertex) {
    names[vertex] = vertex;
    std::swap(names[vertex], names[random() % (vertex + 1)]);
  }
  const auto pick = [&] { return names[random() % (1 + random() % (vertices - vertices / 10))]; };
  Edges edges{vertices};
  for (int arc = 0; arc < arcs; ++arc) {
    const int from = pick();
    edges.arcs.emplace_back(from, arc % 17 == 0 ? from : arc % 5 == 0 ? names[0] : pick());
  }
  return edges;
}

Table random_table(int rows, int columns, double density, unsigned seed) {
  std::mt19937 random(seed);
  Table table{rows, columns};
  for (double& value : table.values) {
    const bool kept = static_cast<double>(random() % 1000) < 1000 * density;
    value = kept ? (static_cast<double>(random() % 2048) - 1023.5) / 1024 : 0;
  }
  return table;
}

GnnModel random_model(const std::vector<std::string>& kinds, const std::vector<int>& widths, unsigned seed) {
  std::mt19937 random(seed);
  GnnModel model;
  for (std::size_t index = 0; index + 1 < widths.size(); ++index) {
    const std::string& kind = kinds[index % kinds.size()];
    const int outputs = widths[index + 1];
    const Linear map = random_linear(outputs, widths[index], random);
    if (kind == "gcn" || kind == "linear") {
      model.layers.push_back(kind == "gcn" ? GnnLayer::gcn(map) : GnnLayer::linear(map));
    } else if (kind == "gin") {
      model.layers.push_back(GnnLayer::gin({map, random_linear(outputs, outputs, random)}, 0.25));
    } else {
      Linear root = random_linear(outputs, widths[index], random);
      root.bias.clear();
      const Aggregation how = kind == "max" ? Aggregation::max : kind == "sum" ? Aggregation::sum : Aggregation::mean;
      model.layers.push_back(GnnLayer::sage(map, root, how));
    }
  }
  return model;
}

Table reference_gnn(const Edges& edges, const GnnModel& model, const Table& features) {
  Table table = after_layer(edges, model.layers[0], features);
  for (std::size_t next = 1; next < model.layers.size(); ++next)
    table = after_layer(edges, model.layers[next], rectified(table));
  return table;
}

std::string difference(const Table& got, const Table& expected, double tolerance) {
  if (got.rows != expected.rows || got.columns != expected.columns) return "the sizes differ";
  for (int row = 0; row < got.rows; ++row) {
    double largest = 1;
    for (int column = 0; column < got.columns; ++column)
      largest = std::fmax(largest, std::fabs(expected.at(row, column)));
    for (int column = 0; column < got.columns; ++column) {
      const double value = got.at(row, column);
      const double wanted = expected.at(row, column);
      if (std::isnan(wanted) ? std::isnan(value) : std::fabs(value - wanted) <= tolerance * largest) continue;
      return "(" + std::to_string(row) + ", " + std::to_string(column) + ") is " + std::to_string(value) + ", not " +
             std::to_string(wanted);
    }
  }
  return "";
}

}  // namespace heddle::gnn_test
