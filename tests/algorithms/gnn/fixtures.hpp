// The reference's inputs as views, and a plan's output as the reference's.
#pragma once

#include <limits>
#include <optional>

#include "heddle/algorithms/gnn/gnn.hpp"
#include "heddle/core/build_graph.hpp"
#include "heddle/tests/algorithms/gnn/reference.hpp"
#include "heddle/tests/catch.hpp"

namespace heddle::gnn_test {

using test::contains;

using Space = Kokkos::DefaultExecutionSpace;
using Memory = Space::memory_space;
constexpr bool on_gpu = detail::is_gpu<Space>;

template <class Scalar>
constexpr double tolerance = std::is_same_v<Scalar, float> ? 1e-4 : 1e-12;

template <class T>
Array<T, Space> upload(const std::vector<T>& items) {
  return detail::to_device(Space(), detail::to_array("heddle::test", items));
}

template <class Offset = std::int32_t>
Graph<Memory, Offset> graph_of(const Edges& edges, bool undirected = false) {
  std::vector<std::int32_t> from;
  std::vector<std::int32_t> to;
  for (const auto& arc : edges.arcs) {
    from.push_back(arc.first);
    to.push_back(arc.second);
  }
  GraphOptions options;
  options.repeats = Repeats::keep;
  options.undirected = undirected;
  return graph_from_edges<double, Offset>(Space(), edges.vertices, upload(from), upload(to), {}, options).graph;
}

template <class Scalar>
FeatureMatrix<Scalar, Space> dense(const Table& table) {
  FeatureMatrix<Scalar, Space> matrix("heddle::test", table.rows, table.columns);
  const auto on_host = Kokkos::create_mirror_view(matrix);
  std::copy(table.values.begin(), table.values.end(), on_host.data());
  if (matrix.size() != 0) Kokkos::deep_copy(matrix, on_host);
  return matrix;
}

/// The columns of each row fall, since no order is promised.
template <class Scalar, class Offset>
CsrMatrix<Memory, Scalar, Offset> sparse(const Table& table) {
  std::vector<Offset> offsets{0};
  std::vector<std::int32_t> columns;
  std::vector<Scalar> values;
  for (int row = 0; row < table.rows; ++row) {
    for (int column = table.columns - 1; column >= 0; --column) {
      if (table.at(row, column) == 0) continue;
      columns.push_back(column);
      values.push_back(static_cast<Scalar>(table.at(row, column)));
    }
    offsets.push_back(static_cast<Offset>(values.size()));
  }
  return {table.rows, table.columns, upload(offsets), upload(columns), upload(values)};
}

template <class Scalar>
FeatureMatrix<Scalar, Space> spoiled(int rows, int columns) {
  Table table{rows, columns};
  table.values.assign(table.values.size(), 1e30);
  return dense<Scalar>(table);
}

template <class View>
Table download(const View& matrix) {
  Kokkos::fence();
  const auto on_host = Kokkos::create_mirror_view(matrix);
  if (matrix.size() != 0) Kokkos::deep_copy(on_host, matrix);
  return {static_cast<int>(matrix.extent(0)), static_cast<int>(matrix.extent(1)),
          std::vector<double>(on_host.data(), on_host.data() + on_host.size())};
}

/// Nothing if the variant declines, which only `blas` may do.
template <class Scalar = float, class Offset>
std::optional<GnnPlan<Space, Scalar, Offset>> try_plan(const Graph<Memory, Offset>& graph, const GnnModel& model,
                                                       const GnnOptions& options) {
  try {
    return GnnPlan<Space, Scalar, Offset>(Space(), graph, model, options);
  } catch (const Declined&) {
    if (options.variant != GnnVariant::blas) throw;
    return std::nullopt;
  }
}

/// Runs each variant, compares it with the reference, and returns the last one's explanation.
template <class Scalar = float, class Offset = std::int32_t>
std::string check_variants(const Edges& edges, const GnnModel& model, const Table& features,
                           const std::vector<GnnVariant>& variants, GnnOptions options = {}) {
  const Table expected = reference_gnn(edges, model, features);
  const auto graph = graph_of<Offset>(edges);
  std::string explanation;
  for (const GnnVariant variant : variants) {
    INFO(name_of(variant));
    options.variant = variant;
    const auto plan = try_plan<Scalar>(graph, model, options);
    if (!plan) continue;
    const auto output = spoiled<Scalar>(edges.vertices, model.outputs());
    if (options.sparse_features) {
      plan->apply(Space(), sparse<Scalar, Offset>(features), output);
    } else {
      plan->apply(Space(), dense<Scalar>(features), output);
    }
    explanation = plan->explanation();
    INFO(explanation);
    CHECK(difference(download(output), expected, tolerance<Scalar>) == "");
  }
  return explanation;
}

/// The default is last.
inline std::vector<GnnVariant> all_variants() {
  std::vector<GnnVariant> variants;
  variants.reserve(gnn_variant_names.size());
  for (const GnnVariantName& entry : gnn_variant_names) variants.push_back(entry.variant);
  return variants;
}

inline std::vector<std::string> all_kinds() { return {"gcn", "mean", "max", "sum", "gin"}; }

}  // namespace heddle::gnn_test
