// Puts a plan together, from the schedule of its model and the layout of its graph, and runs its stages.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "heddle/algorithms/gnn/account.hpp"
#include "heddle/algorithms/gnn/packed_passes.hpp"
#include "heddle/algorithms/gnn/scatter.hpp"
#include "heddle/algorithms/gnn/stage.hpp"
#include "heddle/algorithms/gnn/workspace.hpp"

namespace heddle::detail::gnn {

/// What a run's operands must be.
struct Shape {
  std::int32_t vertices;
  std::int32_t inputs;
  std::int32_t outputs;
  bool sparse_features;
};

template <class Space, class Scalar>
class Engine {
 public:
  Engine(const Space& space, const HostInput& graph, const GnnModel& model, const GnnOptions& options)
      : shape_{graph.vertices(), model.inputs(), model.outputs(), options.sparse_features} {
    Choices choices = choose(options, traits_of(space));
    Schedule schedule = make_schedule(model, choices, options.sparse_features, shape_.vertices);
    if (schedule.has(StepKind::library)) library_ = open_library(options.variant, is_gpu<Space>);
    if (schedule.has(StepKind::library) && !library_) {
      choices.library_work = Choices().library_work;
      schedule = make_schedule(model, choices, options.sparse_features, shape_.vertices);
    }
    const Layout layout = make_layout(HostThreads(space), graph, schedule, choices, sizeof(Scalar));
    workspace_.emplace(space, schedule, layout, shape_.vertices);
    if (choices.scatter) scatter_.emplace(space, list_edges(graph), shape_.vertices, schedule.widest_aggregated());
    for (std::size_t stage = 0; stage + 1 < schedule.stage_starts.size() && shape_.vertices != 0; ++stage)
      add_stage(space, schedule, layout, schedule.stage_starts[stage], schedule.stage_starts[stage + 1]);
    work_ = work_of(schedule, layout, graph, choices, sizeof(Scalar));
    explanation_ = explain(schedule, layout, library_.get());
  }

  void run(const Space& space, const Operands<Scalar>& operands) const {
    for (std::size_t index = 0; index < stages_.size(); ++index) {
      const Launch& stage = stages_[index];
      const Step<Scalar>& step = stage.first_step();
      if constexpr (!is_gpu<Space>) {
        const auto pass = packed_before_.find(index);
        if (pass != packed_before_.end()) packed_->run(space, pass->second);
      }
      if (scatter_ && aggregates(step.kind))
        (*scatter_)(space, step.input.data, step.input.stride, step.width, step.kind == StepKind::max);
      if (step.kind == StepKind::library) {
        call_library(space, stage.label(), step, operands);
      } else {
        stage.run(space, operands);
      }
    }
  }

  const Shape& shape() const { return shape_; }
  const std::string& explanation() const { return explanation_; }
  const GnnWork& work() const { return work_; }
  std::pair<const void*, std::size_t> hot_range() const { return hot_range_; }

 private:
  using Launch = Stage<DeviceOf<Space>, Scalar>;

  void add_stage(const Space& space, const Schedule& schedule, const Layout& layout, std::size_t begin,
                 std::size_t end) {
    std::vector<Step<Scalar>> steps;
    std::vector<typename Launch::Links> links;
    const int first_value = schedule.operations[begin].output;  // each operation makes the next value
    const std::int64_t* offsets = layout.lists.offsets.data();
    for (std::size_t index = begin; index < end; ++index) {
      const Operation& operation = schedule.operations[index];
      steps.push_back(workspace_->step_for(space, schedule, operation));
      links.push_back({operation.input - first_value, operation.addend - first_value});
      if (operation.kind == StepKind::sparse_max) offsets = layout.whole_lists.offsets.data();
    }
    if (aggregates(steps.front().kind)) prepare_aggregation(space, layout, steps.front());
    stages_.emplace_back(space, label_of(schedule, begin, end), std::move(steps), links, shape_.vertices, offsets);
  }

  void prepare_aggregation(const Space& space, const Layout& layout, const Step<Scalar>& aggregation) {
    const std::size_t bytes = shape_.vertices * aggregation.input.stride * sizeof(Scalar);
    if (!layout.order.empty() && bytes > hot_range_.second) hot_range_ = {aggregation.input.data, bytes};
    if (layout.lists.packed.windows != 0) {
      if (!packed_) packed_.emplace(layout.lists.packed);
      packed_before_[stages_.size()] = packed_->add(aggregation, traits_of(space).workers);
    }
    const std::vector<std::int64_t>& starts = layout.lists.pass_starts;
    for (std::int64_t column = 0; column < aggregation.width; column += layout.slice_width) {
      const std::int64_t columns = std::min(layout.slice_width, aggregation.width - column);
      for (std::size_t pass = 0; pass + 1 < starts.size(); ++pass) {
        const std::vector steps(1, workspace_->pass_for(aggregation, shape_.vertices, starts[pass], column, columns));
        stages_.emplace_back(space, "heddle::gnn::aggregate::runs", steps, std::vector<typename Launch::Links>(),
                             starts[pass + 1] - starts[pass],
                             layout.lists.offsets.data() + shape_.vertices + starts[pass]);
      }
    }
  }

  void call_library(const Space& space, const std::string& label, const Step<Scalar>& step,
                    const Operands<Scalar>& operands) const {
    const RowMap<const Scalar> input = locate<const Scalar>(step.input, {}, operands.features, operands.feature_stride);
    const int status = library_->multiply(
        space, label,
        DenseProduct<Scalar>{shape_.vertices, step.inputs, step.width, input.data, static_cast<int>(input.stride),
                             step.weights, static_cast<int>(step.weight_stride), step.output.data,
                             static_cast<int>(step.output.stride)});
    if (status != 0) throw Error(library_->name() + " failed with status " + std::to_string(status));
  }

  Shape shape_;
  std::unique_ptr<DenseLibrary> library_;
  std::optional<Workspace<DeviceOf<Space>, Scalar>> workspace_;
  std::optional<Scatter<Space, Scalar>> scatter_;
  std::optional<PackedPasses<DeviceOf<Space>, Scalar>> packed_;
  std::map<std::size_t, std::size_t> packed_before_;  ///< some stages, and the number of the pass that each waits for
  std::vector<Launch> stages_;
  GnnWork work_;
  std::string explanation_;
  std::pair<const void*, std::size_t> hot_range_{nullptr, 0};
};

}  // namespace heddle::detail::gnn
