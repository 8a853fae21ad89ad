// A layer has two phases: aggregation, which reads scattered rows, and combination, a dense product. A plan turns the
// model into steps (schedule.hpp), putting the product first wherever that narrows the rows to be aggregated, and the
// graph into lists that are balanced and blocked for the cache (layout.hpp). On a CPU, each aggregation and all the
// products up to the next one are a single kernel (kernels.hpp).
#include "heddle/algorithms/gnn/gnn.hpp"

#include <functional>

#include "heddle/algorithms/gnn/engine.hpp"
#include "heddle/core/build_graph.hpp"
#include "heddle/core/check_lists.hpp"

namespace heddle {
namespace detail::gnn {
namespace {

template <class Space, class Offset>
HostInput bring_to_host(const Space& space, const Graph<typename Space::memory_space, Offset>& graph, bool with_out) {
  const HostThreads threads(space);
  HostInput input;
  if (graph.has_in()) {
    input.in = lists_on_host(space, graph.in());
    check_host_lists(threads, input.in, {});
  }
  if (graph.has_in() && !with_out) {
    input.out_offsets = converted<std::int64_t>(to_host(space, graph.out().offsets));
    return input;
  }
  const HostLists out = lists_on_host(space, graph.out());
  if (graph.has_in()) {
    check_host_lists(threads, out, {});
  } else {
    input.in = reverse_lists(threads, out, {}).graph.out();
  }
  input.out_offsets = out.offsets;
  input.out_neighbors = out.neighbors;
  return input;
}

void require_size(const char* name, std::size_t rows, std::size_t columns, std::int32_t vertices, std::int32_t width,
                  const char* verb) {
  using std::to_string;
  if (rows != static_cast<std::size_t>(vertices)) {
    throw OperandError(std::string(name) + " has " + to_string(rows) + " rows, but the graph has " +
                       to_string(vertices) + " vertices");
  }
  if (columns != static_cast<std::size_t>(width)) {
    throw OperandError(std::string(name) + " has " + to_string(columns) + " columns, but the model " + verb + " " +
                       to_string(width));
  }
}

// Checks all that both forms of features have in common.
template <class Scalar, class Output>
Operands<Scalar> operands_for(const Shape& shape, bool sparse, std::size_t rows, std::size_t columns,
                              const Scalar* values, std::size_t span, const Output& output) {
  if (sparse != shape.sparse_features) {
    throw OperandError(sparse ? "the features are sparse, but the plan was made without sparse_features"
                              : "the features are dense, but the plan was made with sparse_features");
  }
  require_size("the feature matrix", rows, columns, shape.vertices, shape.inputs, "takes");
  require_size("the output", output.extent(0), output.extent(1), shape.vertices, shape.outputs, "gives");
  const std::less<const Scalar*> before;
  if (span != 0 && before(values, output.data() + output.span()) && before(output.data(), values + span))
    throw OperandError("the features and the output overlap");
  Operands<Scalar> operands;
  operands.features = values;
  operands.output = output.data();
  operands.output_stride = static_cast<std::int64_t>(output.stride(0));
  return operands;
}

}  // namespace
}  // namespace detail::gnn

template <class Space, class Scalar, class Offset>
GnnPlan<Space, Scalar, Offset>::GnnPlan(const Space& space, const Graph<typename Space::memory_space, Offset>& graph,
                                        const GnnModel& model, const GnnOptions& options) {
  const detail::ScopedRegion region("heddle::gnn::plan");
  check_model(model);
  detail::fence(space, "heddle::gnn::plan");
  engine_ = std::make_shared<detail::gnn::Engine<Space, Scalar>>(
      space, detail::gnn::bring_to_host(space, graph, options.variant == GnnVariant::classic), model, options);
}

template <class Space, class Scalar, class Offset>
void GnnPlan<Space, Scalar, Offset>::apply(const Space& space, const Features& features, const Output& output) const {
  const detail::ScopedRegion region("heddle::gnn");
  auto operands = detail::gnn::operands_for(engine_->shape(), false, features.extent(0), features.extent(1),
                                            features.data(), features.span(), output);
  operands.feature_stride = static_cast<std::int64_t>(features.stride(0));
  engine_->run(space, operands);
}

template <class Space, class Scalar, class Offset>
void GnnPlan<Space, Scalar, Offset>::apply(const Space& space, const SparseFeatures& features,
                                           const Output& output) const {
  const detail::ScopedRegion region("heddle::gnn");
  auto operands = detail::gnn::operands_for(engine_->shape(), true, features.rows(), features.columns(),
                                            features.values().data(), features.values().size(), output);
  operands.columns = features.column_indices().data();
  if constexpr (std::is_same_v<Offset, std::int32_t>) {
    operands.narrow_offsets = features.row_offsets().data();
  } else {
    operands.wide_offsets = features.row_offsets().data();
  }
  engine_->run(space, operands);
}

template <class Space, class Scalar, class Offset>
std::string GnnPlan<Space, Scalar, Offset>::explanation() const {
  return engine_->explanation();
}

template <class Space, class Scalar, class Offset>
GnnWork GnnPlan<Space, Scalar, Offset>::work() const {
  return engine_->work();
}

template <class Space, class Scalar, class Offset>
std::pair<const void*, std::size_t> GnnPlan<Space, Scalar, Offset>::hot_range() const {
  return engine_->hot_range();
}

#define HEDDLE_INSTANTIATE(Space)                      \
  template class GnnPlan<Space, float, std::int32_t>;  \
  template class GnnPlan<Space, float, std::int64_t>;  \
  template class GnnPlan<Space, double, std::int32_t>; \
  template class GnnPlan<Space, double, std::int64_t>;
HEDDLE_FOR_EACH_SPACE(HEDDLE_INSTANTIATE)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle
