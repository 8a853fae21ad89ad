// Seeded inputs for the GNN tests, and the layers as PyTorch Geometric defines them, edge by edge and in f64.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "heddle/core/gnn_model.hpp"

namespace heddle::gnn_test {

struct Edges {
  int vertices = 0;
  std::vector<std::pair<int, int>> arcs{};  ///< from and to
};

struct Table {
  int rows = 0;
  int columns = 0;
  std::vector<double> values = std::vector<double>(static_cast<std::size_t>(rows) * columns);

  double& at(int row, int column) { return values[static_cast<std::size_t>(row) * columns + column]; }
  double at(int row, int column) const { return values[static_cast<std::size_t>(row) * columns + column]; }
};

/// Directed and skewed at both ends, with loops, repeats and isolated vertices, and with the hubs' numbers scattered.
Edges skewed_edges(int vertices, int arcs, unsigned seed = 1);

/// Values of both signs, of which about the share `density` are not zero.
Table random_table(int rows, int columns, double density = 1, unsigned seed = 1);

/// A layer of one of the kinds "gcn", "mean", "max", "sum", "gin" and "linear" between each two widths. The kinds
/// repeat.
GnnModel random_model(const std::vector<std::string>& kinds, const std::vector<int>& widths, unsigned seed = 1);

Table reference_gnn(const Edges& edges, const GnnModel& model, const Table& features);

/// Empty if each value is within `tolerance` of the expected one, relative to the largest of its row, or if both are
/// NaN; otherwise the first that is not.
std::string difference(const Table& got, const Table& expected, double tolerance);

}  // namespace heddle::gnn_test
