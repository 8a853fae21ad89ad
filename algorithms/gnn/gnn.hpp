// Inference with a graph neural network: from a row of features for each vertex to a row of outputs.
//
// Repeatability: the same graph, model, options, device and number of threads give the same bits, from call to call and
// from run to run. The classic variant adds with atomics and makes no promise.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>
#include <utility>

#include "heddle/algorithms/gnn/gnn_options.hpp"
#include "heddle/core/csr_matrix.hpp"
#include "heddle/core/gnn_model.hpp"
#include "heddle/core/graph.hpp"

namespace heddle {

/// A row for each vertex, in the memory of `Space`, an execution space or a memory space.
template <class T, class Space>
using FeatureMatrix = Kokkos::View<T**, Kokkos::LayoutRight, typename Space::memory_space>;

/// What one run does. A multiply-add is two operations.
struct GnnWork {
  double aggregation_operations = 0;  ///< one for each message and column
  double combination_operations = 0;  ///< of the products, but for those with sparse features
  double operations_per_entry = 0;    ///< of those, for each entry of the features
  double bytes = 0;  ///< the least that must move: each table once a pass, and the lists; not sparse features
};

namespace detail::gnn {
template <class Space, class Scalar>
class Engine;
}

/// A graph and a model prepared for many runs. The plan holds its own copy of both. Copies of a plan share one
/// workspace, so two of their runs must not overlap.
template <class Space, class Scalar = float, class Offset = std::int32_t>
class GnnPlan {
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>, "Scalar is float or double");
  static_assert(std::is_same_v<Offset, std::int32_t> || std::is_same_v<Offset, std::int64_t>,
                "Offset is std::int32_t or std::int64_t");

 public:
  using Features = FeatureMatrix<const Scalar, Space>;
  using SparseFeatures = CsrMatrix<typename Space::memory_space, Scalar, Offset>;
  using Output = FeatureMatrix<Scalar, Space>;

  /// Throws OperandError for a malformed graph or model, and Declined if the variant cannot run here.
  GnnPlan(const Space& space, const Graph<typename Space::memory_space, Offset>& graph, const GnnModel& model,
          const GnnOptions& options = {});
  GnnPlan(const GnnPlan&) = default;
  GnnPlan& operator=(const GnnPlan&) = default;

  /// Queues the network on `space`; it neither allocates nor fences. Throws OperandError if a size is wrong, if the
  /// operands overlap, or if the features are not in the form that the plan's options named.
  void apply(const Space& space, const Features& features, const Output& output) const;

  /// The same for compressed rows, whose pattern is trusted. Under max aggregation no row may hold a column twice.
  void apply(const Space& space, const SparseFeatures& features, const Output& output) const;

  /// What the plan chose for the graph and for each layer, in words.
  std::string explanation() const;

  GnnWork work() const;

  /// The address and bytes of the widest table that is aggregated, if its rows are in order of degree; else null and 0.
  /// Its start is what a cache gains most by keeping.
  std::pair<const void*, std::size_t> hot_range() const;

 private:
  std::shared_ptr<detail::gnn::Engine<Space, Scalar>> engine_;
};

/// Plans and runs once, and returns when the output is done.
template <class Space, class Offset, class Scalar>
void gnn(const Space& space, const Graph<typename Space::memory_space, Offset>& graph, const GnnModel& model,
         const typename GnnPlan<Space, Scalar, Offset>::Features& features, const FeatureMatrix<Scalar, Space>& output,
         GnnOptions options = {}) {
  options.sparse_features = false;
  const GnnPlan<Space, Scalar, Offset> plan(space, graph, model, options);
  plan.apply(space, features, output);
  detail::fence(space, "heddle::gnn");
}

template <class Space, class Offset, class Scalar>
void gnn(const Space& space, const Graph<typename Space::memory_space, Offset>& graph, const GnnModel& model,
         const CsrMatrix<typename Space::memory_space, Scalar, Offset>& features,
         const FeatureMatrix<Scalar, Space>& output, GnnOptions options = {}) {
  options.sparse_features = true;
  const GnnPlan<Space, Scalar, Offset> plan(space, graph, model, options);
  plan.apply(space, features, output);
  detail::fence(space, "heddle::gnn");
}

}  // namespace heddle
