// One launch: some steps, the division of their rows among warps, and the scratch that they need.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "heddle/algorithms/gnn/kernels.hpp"
#include "heddle/backends/memory.hpp"

namespace heddle::detail::gnn {

template <class Device, class Scalar>
class Stage {
 public:
  /// What a step reads from a tile: the earlier steps that made its input and its addend, or -1.
  struct Links {
    int input = -1;
    int addend = -1;
  };

  /// `offsets` are the host's copy of those of the lists that the steps read, if they read any.
  template <class Space>
  Stage(const Space& space, std::string label, std::vector<Step<Scalar>> steps, const std::vector<Links>& links,
        std::int64_t rows, const std::int64_t* offsets)
      : label_(std::move(label)), steps_(std::move(steps)) {
    const Traits traits = traits_of(space);
    const auto merging = std::find_if(steps_.begin(), steps_.end(),
                                      [](const Step<Scalar>& step) { return step.kind == StepKind::sparse_max; });
    chained_ = !is_gpu<Device> || steps_.size() > 1 || merging != steps_.end();
    tile_rows_ = is_gpu<Device> ? rows_for_warp() : rows_for_thread(traits);
    divide(traits, rows, offsets);
    if (!chained_) return;

    for (const Step<Scalar>& step : steps_) scratch_size_ += step.output.place == Place::tile ? tile_size(step) : 0;
    const std::int64_t merge_size = merging != steps_.end() ? Chain::merge_size(merging->inputs) : 0;
    constexpr std::int64_t most_scratch = 1 << 25;  // values, for all of a GPU's warps
    const std::int64_t affordable = is_gpu<Device> ? most_scratch / (scratch_size_ + 2 * merge_size + 1) : INT32_MAX;
    workers_ = static_cast<int>(std::clamp<std::int64_t>(affordable, 1, traits.workers));
    workers_ = std::min(workers_, chunks_.count());
    scratch_ = allocate<Scalar, Device>("heddle::gnn::scratch", workers_ * (scratch_size_ + merge_size));
    const auto numbers = allocate<std::int32_t>("heddle::gnn::counts", ticket_room + workers_ * merge_size);
    std::fill_n(numbers.data(), numbers.size(), 0);
    numbers_ = to_device(space, numbers);
    link(links);
    steps_on_device_ = to_device(space, to_array("heddle::gnn::steps", steps_));
  }

  const Step<Scalar>& first_step() const { return steps_.front(); }
  const std::string& label() const { return label_; }

  template <class Space>
  void run(const Space& space, const Operands<Scalar>& operands) const {
    if constexpr (is_gpu<Device>) {
      if (!chained_) return run_single(space, operands);
    }
    const MergeSpace<Scalar> merge_space{scratch_.data() + workers_ * scratch_size_, numbers_.data() + ticket_room};
    launch_warps<WarpOf<Space>>(
        space, label_, workers_,
        Chain{steps_on_device_.data(), static_cast<int>(steps_.size()), operands, chunks_.bounds(), chunks_.count(),
              workers_, tile_rows_, numbers_.data(), scratch_size_, merge_space});
  }

 private:
  using Chain = StepChain<Device, Scalar>;
  using Dense = Product<Device, Scalar>;

  static constexpr int ticket_room = 32;  // a cache line or two of its own

  static std::int64_t packs_of(const Step<Scalar>& step) { return (step.width - 1) / Dense::Pack::width + 1; }
  std::int64_t tile_size(const Step<Scalar>& step) const { return tile_rows_ * step.output.stride; }

  // Enough to repay the fetching of a panel of weights, and few enough for rows of 602 features to stay in L2.
  static int rows_for_thread(const Traits& traits) {
    return traits.near_cache_bytes >= 1 << 20 ? Dense::most_rows : Dense::most_rows / 2;
  }

  // The fewest rows that keep most of a warp's lanes busy in every step.
  int rows_for_warp() const {
    constexpr int lanes = Warp<Device>::size;
    constexpr int most_chained_rows = 2 * Dense::height;  // more would leave too few tiles to go round
    int rows = 1;
    for (const Step<Scalar>& step : steps_) {
      if (step.kind == StepKind::expand || step.kind == StepKind::sparse_max) continue;
      const bool dense = step.kind == StepKind::product;
      const std::int64_t across = dense ? (packs_of(step) - 1) / Dense::panel + 1 : packs_of(step);
      int down = 1;
      while (4 * down * across < 3 * ((down * across - 1) / lanes + 1) * lanes) ++down;
      rows = std::max(rows, dense ? down * Dense::height : down);
    }
    return chained_ ? std::min(rows, most_chained_rows) : rows;
  }

  // Costs are roughly in a CPU's cycles.
  void divide(const Traits& traits, std::int64_t rows, const std::int64_t* offsets) {
    constexpr std::int64_t usual_entries = 16;  // of a row of sparse features, which are not known yet
    std::int64_t of_row = 0;
    std::int64_t of_entry = 0;
    for (const Step<Scalar>& step : steps_) {
      const std::int64_t packs = packs_of(step);
      of_row += 8 + 2 * packs;
      if (aggregates(step.kind)) of_entry += 2 + 2 * packs;
      if (step.kind == StepKind::product) of_row += step.inputs * packs / 2;
      if (step.kind == StepKind::sparse_product) of_row += usual_entries * packs;
      if (step.kind == StepKind::sparse_max) of_entry += usual_entries * (8 + packs);
    }
    const auto cost_before = [=](std::int64_t row) {
      return row * of_row + (of_entry == 0 ? 0 : (offsets[row] - offsets[0]) * of_entry);
    };
    chunks_ = Chunks::balanced(traits, rows, tile_rows_, cost_before);
  }

  void link(const std::vector<Links>& links) {
    Scalar* next = scratch_.data();
    for (std::size_t index = 0; index < links.size(); ++index) {
      Step<Scalar>& step = steps_[index];
      if (step.input.place == Place::tile) step.input.data = steps_[links[index].input].output.data;
      if (step.addend.place == Place::tile) step.addend.data = steps_[links[index].addend].output.data;
      if (step.output.place == Place::tile) step.output.data = std::exchange(next, next + tile_size(step));
    }
  }

  template <StepKind kind, class Space>
  void run_if(const Space& space, const Operands<Scalar>& operands) const {
    if (first_step().kind != kind) return;
    launch_warps<WarpOf<Space>>(space, label_, chunks_.count(),
                                SingleStep<kind, Device, Scalar>{first_step(), operands, chunks_.bounds()});
  }

  template <class Space>
  void run_single(const Space& space, const Operands<Scalar>& operands) const {
    run_if<StepKind::copy>(space, operands);
    run_if<StepKind::expand>(space, operands);
    run_if<StepKind::sum>(space, operands);
    run_if<StepKind::max>(space, operands);
    run_if<StepKind::product>(space, operands);
    run_if<StepKind::sparse_product>(space, operands);
  }

  std::string label_;
  std::vector<Step<Scalar>> steps_;
  bool chained_;
  int tile_rows_;
  Chunks chunks_;
  int workers_ = 0;
  std::int64_t scratch_size_ = 0;
  Array<Scalar, Device> scratch_;
  Array<std::int32_t, Device> numbers_;
  Array<Step<Scalar>, Device> steps_on_device_;
};

}  // namespace heddle::detail::gnn
