// The two kernels that run steps. One takes a chain of steps through each tile in turn, so that what one step makes
// is still in cache for the next. The other runs a single step, which spares a GPU the registers of all the rest.
#pragma once

#include "heddle/algorithms/gnn/features.hpp"
#include "heddle/algorithms/gnn/product.hpp"
#include "heddle/core/chunks.hpp"

namespace heddle::detail::gnn {

template <StepKind kind, class Device, class Scalar, class Warp>
KOKKOS_FORCEINLINE_FUNCTION void run_step(const Task<Device, Scalar>& task, const Warp& warp) {
  constexpr int most = packs_in_flight<Device>;
  [[maybe_unused]] const std::int64_t first = task.tile.first;
  [[maybe_unused]] const std::int64_t last = task.tile.last;
  if constexpr (kind == StepKind::copy) {
    sweep<most, 1>(warp, first, last, task.packs(), Copy<Device, Scalar>{task});
  } else if constexpr (kind == StepKind::expand) {
    expand(task, warp);
  } else if constexpr (kind == StepKind::product) {
    using Dense = Product<Device, Scalar>;
    sweep<Dense::panel, Dense::height>(warp, first, last, task.packs(), Dense{task});
  } else if constexpr (kind == StepKind::sparse_product) {
    sweep<most, 1>(warp, first, last, task.packs(), SparseProduct<Device, Scalar>{task});
  } else {
    sweep<most, 1>(warp, first, last, task.packs(), Aggregate<Device, Scalar, kind == StepKind::max>{task});
  }
}

/// A warp for each tile.
template <StepKind kind, class Device, class Scalar>
struct SingleStep {
  Step<Scalar> step;
  Operands<Scalar> operands;
  ChunkBounds tiles;

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int piece, const Warp& warp) const {
    const std::int64_t last = tiles.at<Device>(piece + 1);
    run_step<kind>(Task<Device, Scalar>(step, operands, {tiles.at<Device>(piece), last, last, 0}), warp);
  }
};

/// A fixed number of workers, each with its own scratch. Each starts on the chunk of its own number, and then draws
/// tickets for the rest.
template <class Device, class Scalar>
struct StepChain {
  const Step<Scalar>* steps;
  int step_count;
  Operands<Scalar> operands;
  ChunkBounds bounds;
  int chunks;
  int workers;
  int tile_rows;
  std::int32_t* tickets;      ///< 0 between launches
  std::int64_t scratch_size;  ///< of each worker, in values
  MergeSpace<Scalar> merge_space;

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int worker, const Warp& warp) const {
    for (int chunk = worker; chunk < chunks; chunk = next_chunk(warp)) {
      const std::int64_t end = bounds.at<Device>(chunk + 1);
      for (std::int64_t first = bounds.at<Device>(chunk); first < end; first += tile_rows) {
        const Tile tile{first, smaller(first + tile_rows, end), end, worker * scratch_size};
        for (int index = 0; index < step_count; ++index) {
          run(Task<Device, Scalar>(steps[index], operands, tile), worker, warp);
          warp.synchronize();
        }
      }
    }
  }

 private:
  // Each worker draws one ticket too many, so there are as many draws as chunks, and the last can set the count back.
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION int next_chunk(const Warp& warp) const {
    if (chunks == workers) return chunks;
    std::int32_t ticket = 0;
    if (warp.lane == 0) {
      ticket = relaxed::add(tickets, 1);
      if (ticket == chunks - 1) relaxed::store(tickets, 0);
    }
    return workers + warp.from_lane(ticket, 0);
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void run(const Task<Device, Scalar>& task, int worker, const Warp& warp) const {
    switch (task.step.kind) {
      case StepKind::copy:
        return run_step<StepKind::copy>(task, warp);
      case StepKind::expand:
        return run_step<StepKind::expand>(task, warp);
      case StepKind::sum:
        return run_step<StepKind::sum>(task, warp);
      case StepKind::max:
        return run_step<StepKind::max>(task, warp);
      case StepKind::product:
        return run_step<StepKind::product>(task, warp);
      case StepKind::sparse_product:
        return run_step<StepKind::sparse_product>(task, warp);
      case StepKind::sparse_max: {
        const std::int64_t own = worker * merge_size(task.step.inputs);
        return SparseMax<Device, Scalar>(task, {merge_space.values + own, merge_space.numbers + own})(warp);
      }
      case StepKind::library:
        return;
    }
  }

 public:
  /// The elements of each type in one worker's MergeSpace, in whole cache lines.
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t merge_size(std::int64_t inputs) { return (inputs / 8 + 1) * 16; }
};

}  // namespace heddle::detail::gnn
