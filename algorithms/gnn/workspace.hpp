// A plan's memory on its device, and the steps that point into it.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "heddle/algorithms/gnn/layout.hpp"
#include "heddle/algorithms/gnn/product.hpp"

namespace heddle::detail::gnn {

/// The same type for every CPU space, so that kernels are compiled once for all.
template <class Space>
using DeviceOf = std::conditional_t<is_gpu<Space>, Space, Kokkos::DefaultHostExecutionSpace>;

template <class Device, class Scalar>
class Workspace {
 public:
  /// Throws Declined if the tables cannot fit.
  template <class Space>
  Workspace(const Space& space, const Schedule& schedule, const Layout& layout, std::int32_t vertices)
      : order_(upload<std::int32_t>(space, "heddle::gnn::order", layout.order)),
        loops_(upload<std::int32_t>(space, "heddle::gnn::loops", layout.loops)),
        inverse_degrees_(upload<Scalar>(space, "heddle::gnn::factors", layout.inverse_degrees)),
        inverse_root_degrees_(upload<Scalar>(space, "heddle::gnn::factors", layout.inverse_root_degrees)),
        offsets_(to_device(space, layout.lists.offsets)),
        sources_(to_device(space, layout.lists.sources)),
        targets_(to_device(space, layout.lists.targets)),
        whole_offsets_(to_device(space, layout.whole_lists.offsets)),
        whole_sources_(to_device(space, layout.whole_lists.sources)) {
    std::vector<std::int64_t> sizes(schedule.tables);
    for (const Value& value : schedule.values) {
      if (value.place != Place::table) continue;
      const std::int64_t rows = value.aggregated ? layout.lists.rows : vertices;
      sizes[value.table] = std::max(sizes[value.table], rows * stride_of(value.width));
    }
    double bytes = 0;
    for (const std::int64_t size : sizes) bytes += static_cast<double>(size) * sizeof(Scalar);
    if (bytes > static_cast<double>(memory_bytes_of(space))) {
      throw Declined("its tables would take " + std::to_string(static_cast<std::int64_t>(bytes / 1e6)) +
                     " MB, but there are " + std::to_string(memory_bytes_of(space) / 1'000'000) + " MB of memory");
    }
    for (const std::int64_t size : sizes) tables_.push_back(allocate<Scalar, Device>("heddle::gnn::table", size));
  }

  static std::int64_t stride_of(std::int64_t width) { return stride_for(width, sizeof(Scalar), is_gpu<Device>); }

  /// The operation as a step. Its operands in tiles have no address yet.
  template <class Space>
  Step<Scalar> step_for(const Space& space, const Schedule& schedule, const Operation& operation) {
    Step<Scalar> step;
    step.kind = operation.kind;
    step.inputs = schedule.values[operation.input].width;
    step.width = schedule.values[operation.output].width;
    step.relu = operation.relu;
    step.input = rows_of(schedule.values[operation.input]);
    step.output = rows_of(schedule.values[operation.output]);
    if (operation.addend >= 0) step.addend = rows_of(schedule.values[operation.addend]);
    step.weight_stride = stride_of(step.width);
    if (operation.map != nullptr) step.weights = keep(space, arranged(*operation.map, operation.kind));
    if (operation.bias != nullptr && !operation.bias->empty()) {
      std::vector<double> padded = *operation.bias;
      padded.resize(step.weight_stride);
      step.bias = keep(space, padded);
    }
    const bool whole = operation.kind == StepKind::sparse_max;
    step.lists = {(whole ? whole_offsets_ : offsets_).data(), (whole ? whole_sources_ : sources_).data(),
                  operation.loops ? data_or_null(loops_) : nullptr};
    step.own_weight = static_cast<Scalar>(operation.own_weight);
    step.before = factors(operation.before);
    step.after = factors(operation.after);
    return step;
  }

  /// The step that makes the partial rows of one pass, in some of the columns that `aggregation` reads.
  Step<Scalar> pass_for(const Step<Scalar>& aggregation, std::int32_t vertices, std::int64_t first_run,
                        std::int64_t first_column, std::int64_t columns) const {
    Step<Scalar> step;
    step.kind = aggregation.kind;
    step.inputs = step.width = static_cast<std::int32_t>(columns);
    step.input = step.output = {Place::table, aggregation.input.data + first_column, aggregation.input.stride};
    step.output.order = targets_.data() + first_run;
    step.lists = {offsets_.data() + vertices + first_run, sources_.data()};
    return step;
  }

 private:
  template <class T, class Space, class From>
  static Array<T, Device> upload(const Space& space, const char* label, const std::vector<From>& items) {
    const HostArray<T> array = allocate<T>(label, items.size());
    std::transform(items.begin(), items.end(), array.data(), [](From item) { return static_cast<T>(item); });
    return to_device(space, array);
  }

  template <class View>
  static auto data_or_null(const View& array) {
    return array.size() == 0 ? nullptr : array.data();
  }

  template <class Space>
  const Scalar* keep(const Space& space, const std::vector<double>& values) {
    return constants_.emplace_back(upload<Scalar>(space, "heddle::gnn::weights", values)).data();
  }

  /// The weights by input, padded with zeros: in panels for the portable dense product, and else in plain rows.
  static std::vector<double> arranged(const Linear& map, StepKind kind) {
    constexpr int pack = RowPack<Device, Scalar>::width;
    const std::int64_t stride = stride_of(map.outputs);
    const int packs = (map.outputs + pack - 1) / pack;
    std::vector<double> weights(map.inputs * stride);
    for (std::int64_t input = 0; input < map.inputs; ++input) {
      for (int output = 0; output < map.outputs; ++output) {
        const std::int64_t place =
            kind == StepKind::product
                ? Product<Device, Scalar>::place(input, output / pack, map.inputs, packs) + output % pack
                : input * stride + output;
        weights[place] = map.weight[std::int64_t{output} * map.inputs + input];
      }
    }
    return weights;
  }

  Rows<Scalar> rows_of(const Value& value) const {
    return {value.place, value.place == Place::table ? tables_[value.table].data() : nullptr, stride_of(value.width),
            value.callers_order ? data_or_null(order_) : nullptr};
  }

  const Scalar* factors(Factor factor) const {
    if (factor == Factor::none) return nullptr;
    return (factor == Factor::inverse_degree ? inverse_degrees_ : inverse_root_degrees_).data();
  }

  Array<std::int32_t, Device> order_;
  Array<std::int32_t, Device> loops_;
  Array<Scalar, Device> inverse_degrees_;
  Array<Scalar, Device> inverse_root_degrees_;
  Array<std::int64_t, Device> offsets_;
  Array<std::int32_t, Device> sources_;
  Array<std::int32_t, Device> targets_;
  Array<std::int64_t, Device> whole_offsets_;
  Array<std::int32_t, Device> whole_sources_;
  std::vector<Array<Scalar, Device>> tables_;
  std::vector<Array<Scalar, Device>> constants_;
};

}  // namespace heddle::detail::gnn
