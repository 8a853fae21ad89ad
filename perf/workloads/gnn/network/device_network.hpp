// A network on a backend, behind an interface that hides the space and the offsets.
#pragma once

#include <limits>
#include <memory>

#include "heddle/algorithms/gnn/gnn.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/workloads/gnn/network/network.hpp"

namespace heddle::perf {

/// A plan, with an output of its own that starts as NaN.
template <class Scalar>
struct PlannedNetwork {
  std::function<void(int)> run;  ///< that many times, and waits for the last
  std::function<HostArray<Scalar>()> outputs;
  std::string explanation;
  std::pair<const void*, std::size_t> hot_range;
  double flops;
  double bytes;
};

template <class Scalar>
class DeviceNetwork {
 public:
  virtual ~DeviceNetwork() = default;
  /// The result must not outlive this.
  virtual PlannedNetwork<Scalar> plan(GnnVariant variant) const = 0;
};

template <class Space, class Scalar, class Offset>
class NetworkIn final : public DeviceNetwork<Scalar> {
 public:
  NetworkIn(const Space& space, const Network<Scalar>& host)
      : space_(space), host_(host), graph_(convert<double, Offset>(space, host.graph).graph) {
    const HostFeatures<Scalar>& features = host.features;
    if (features.sparse) {
      sparse_.emplace(features.rows(), features.columns(),
                      detail::to_device(space, detail::converted<Offset>(features.sparse->row_offsets())),
                      detail::to_device(space, features.sparse->column_indices()),
                      detail::to_device(space, features.sparse->values()));
    } else {
      dense_ = detail::to_device(space, HostArray<const Scalar>(features.dense.data(), features.dense.size()));
    }
  }

  PlannedNetwork<Scalar> plan(GnnVariant variant) const override {
    GnnOptions options;
    options.variant = variant;
    options.sparse_features = sparse_.has_value();
    const Plan planned(space_, graph_, host_.model, options);
    const auto output =
        detail::allocate<Scalar, Space>("heddle::gnn::output", std::int64_t{graph_.vertices()} * host_.model.outputs());
    Kokkos::deep_copy(space_, output, std::numeric_limits<Scalar>::quiet_NaN());
    detail::fence(space_, "heddle::wait");
    const GnnWork work = planned.work();
    const double entries = sparse_ ? static_cast<double>(sparse_->entries()) : 0;
    return {[this, planned, output](int times) { run(planned, output, times); },
            [this, output] { return detail::to_host(space_, output); },
            planned.explanation(),
            planned.hot_range(),
            work.aggregation_operations + work.combination_operations + entries * work.operations_per_entry,
            work.bytes + (sparse_ ? static_cast<double>(sparse_->bytes()) : 0)};
  }

 private:
  using Plan = GnnPlan<Space, Scalar, Offset>;

  void run(const Plan& planned, const Array<Scalar, Space>& output, int times) const {
    const typename Plan::Output rows(output.data(), graph_.vertices(), host_.model.outputs());
    const typename Plan::Features dense(dense_.data(), sparse_ ? 0 : graph_.vertices(), host_.model.inputs());
    for (int time = 0; time < times; ++time)
      sparse_ ? planned.apply(space_, *sparse_, rows) : planned.apply(space_, dense, rows);
    detail::fence(space_, "heddle::wait");
  }

  Space space_;
  const Network<Scalar>& host_;
  Graph<typename Space::memory_space, Offset> graph_;
  Array<const Scalar, Space> dense_;
  std::optional<typename Plan::SparseFeatures> sparse_;
};

/// `host` must outlive the result.
template <class Scalar>
std::unique_ptr<DeviceNetwork<Scalar>> place_network(const Request& request, const Network<Scalar>& host) {
  const std::int64_t entries = host.features.sparse ? host.features.sparse->entries() : 0;
  const bool fits = std::max(host.graph.graph.arcs(), entries) <= std::numeric_limits<std::int32_t>::max();
  const bool narrow = request.option("--offsets", fits ? "32" : "64") == "32";
  if (narrow && !fits) throw InputError("there are too many edges or features for --offsets 32");
  std::unique_ptr<DeviceNetwork<Scalar>> placed;
  with_space(request, [&](const auto& space) {
    using Space = std::decay_t<decltype(space)>;
    if (narrow) {
      placed = std::make_unique<NetworkIn<Space, Scalar, std::int32_t>>(space, host);
    } else {
      placed = std::make_unique<NetworkIn<Space, Scalar, std::int64_t>>(space, host);
    }
  });
  return placed;
}

}  // namespace heddle::perf
