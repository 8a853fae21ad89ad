// Aggregation from a core's own cache, for CPUs whose shared one is little faster than memory. As a dense product packs
// its panels, a thread copies one cache line of each row of a block side by side, and takes that block's runs through
// the copy. Its sums lie side by side too, and go to their partial rows after the last block. Threads take different
// lines of the rows wherever they can, so that each block is fetched once.
#pragma once

#include <algorithm>
#include <vector>

#include "heddle/algorithms/gnn/aggregate.hpp"
#include "heddle/algorithms/gnn/packed_runs.hpp"
#include "heddle/core/chunks.hpp"

namespace heddle::detail::gnn {

/// One line of the partial rows of some windows, from all the blocks.
template <class Device, class Scalar, bool maximum>
struct LineOfRuns {
  using Pack = RowPack<Device, Scalar>;
  static constexpr int line = cache_line_bytes / sizeof(Scalar);

  const PackedRuns& packed;
  Rows<Scalar> table;
  Scalar* scratch;  ///< a line for each row of a block, and then for each partial row

  template <int count>
  HEDDLE_INNER_LOOP void run(int pack, std::int64_t first, std::int64_t last) const {
    Scalar* const column = table.data + pack * Pack::width;
    const std::int64_t first_target = packed.first_targets[first];
    const std::int64_t targets = packed.first_targets[last] - first_target;
    Scalar* const sums = scratch + packed.blocks[0].rows * line;
    for (std::int64_t at = 0; at < targets * line; at += Pack::width) nothing().store(sums + at);
    for (std::size_t index = 0; index < packed.blocks.size(); ++index) {
      const PackedRuns::Block block = packed.blocks[index];
      const PackedRuns::Start begin = packed.start(index, first);
      const PackedRuns::Start end = packed.start(index, last);
      const Scalar* const rows = column + block.first_row * table.stride;
      if (end.source - begin.source > block.rows) {
        copy<count>(rows, table.stride, scratch, line, block.rows);
        add_runs<count>(begin, end.run, scratch, line, sums, first_target);
      } else {  // so many threads share the line that a copy would not pay
        add_runs<count>(begin, end.run, rows, table.stride, sums, first_target);
      }
    }
    copy<count>(sums, line, column + first_target * table.stride, table.stride, targets);
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION static Pack nothing() { return Pack::all(maximum ? -unbounded<Scalar> : 0); }

  template <int count>
  KOKKOS_FORCEINLINE_FUNCTION static void copy(const Scalar* from, std::int64_t from_stride, Scalar* to,
                                               std::int64_t to_stride, std::int64_t rows) {
    constexpr std::int64_t ahead = 24 * sizeof(Scalar);  // rows, times what turns a stride into bytes
    for (; rows > 0; --rows, from += from_stride, to += to_stride) {
      prefetch(from, ahead * from_stride);
      prefetch(to, ahead * to_stride);
      for (int at = 0; at < count; ++at) Pack::load(from + at * Pack::width).store(to + at * Pack::width);
    }
  }

  template <int count>
  KOKKOS_FORCEINLINE_FUNCTION void add_runs(const PackedRuns::Start& begin, std::int64_t end, const Scalar* rows,
                                            std::int64_t stride, Scalar* sums, std::int64_t first_target) const {
    const std::uint16_t* source = packed.sources.data() + begin.source;
    const PackedRuns::Run* const last = packed.runs.data() + end;
    const auto row = [&](int next, int at) { return Pack::load(rows + source[next] * stride + at * Pack::width); };
    for (const PackedRuns::Run* each = packed.runs.data() + begin.run; each != last; ++each) {
      prefetch(sums, (each[PackedRuns::overrun].target - first_target) * cache_line_bytes);
      const std::uint16_t* const stop = source + each->length;
      Pack result[count];
      for (int at = 0; at < count; ++at) result[at] = nothing();
      for (; stop - source >= 4; source += 4) {
        for (int at = 0; at < count; ++at) {
          const Pack four =
              joined<maximum>(joined<maximum>(row(0, at), row(1, at)), joined<maximum>(row(2, at), row(3, at)));
          result[at] = joined<maximum>(result[at], four);
        }
      }
      for (; source != stop; ++source) {
        for (int at = 0; at < count; ++at) result[at] = joined<maximum>(result[at], row(0, at));
      }
      Scalar* const sum = sums + (each->target - first_target) * line;
      for (int at = 0; at < count; ++at)
        joined<maximum>(result[at], Pack::load(sum + at * Pack::width)).store(sum + at * Pack::width);
    }
  }
};

/// Fills the partial rows of a plan's aggregations on a CPU. They share one scratch.
template <class Device, class Scalar>
class PackedPasses {
 public:
  explicit PackedPasses(PackedRuns packed) : packed_(std::move(packed)) {}

  /// Prepares for one more aggregation, and returns its number. The windows of all its lines stand in one row, of which
  /// each thread gets a stretch of equal cost.
  std::size_t add(const Step<Scalar>& aggregation, int threads) {
    const std::int64_t windows = packed_.windows;
    const std::int64_t lines = (aggregation.width - 1) / line + 1;
    const std::int64_t of_line = cost_before(packed_, windows);
    Pass pass{aggregation, {}, {0}};
    pass.bounds = balanced_bounds(lines * windows, threads, [&](std::int64_t at) {
      return at / windows * of_line + cost_before(packed_, at % windows);
    });
    for (int thread = 0; thread < threads; ++thread) {
      std::int64_t targets = 0;
      for_each_line(pass, thread, [&](std::int64_t, std::int64_t first, std::int64_t last) {
        targets = std::max(targets, packed_.first_targets[last] - packed_.first_targets[first]);
      });
      pass.scratch_starts.push_back(pass.scratch_starts.back() + (packed_.blocks[0].rows + targets) * line);
    }
    const auto size = static_cast<std::size_t>(pass.scratch_starts.back());
    if (scratch_.size() < size) scratch_ = allocate<Scalar>("heddle::gnn::packed", size);
    passes_.push_back(std::move(pass));
    return passes_.size() - 1;
  }

  template <class Space>
  void run(const Space& space, std::size_t number) const {
    static const std::string label = "heddle::gnn::aggregate::packed";
    const Pass& pass = passes_[number];
    launch_warps<WarpOf<Space>>(space, label, static_cast<int>(pass.bounds.size()) - 1, Kernel{*this, pass});
  }

 private:
  static constexpr int line = cache_line_bytes / sizeof(Scalar);

  struct Pass {
    Step<Scalar> step;
    std::vector<std::int64_t> bounds;
    std::vector<std::int64_t> scratch_starts;
  };

  struct Kernel {
    const PackedPasses& owner;
    const Pass& pass;

    void operator()(int thread, const Warp<Device>& /*warp*/) const {
      pass.step.kind == StepKind::max ? owner.aggregate<true>(pass, thread) : owner.aggregate<false>(pass, thread);
    }
  };

  /// Calls visit(line, first window, last window) for the thread's stretch.
  template <class Visit>
  void for_each_line(const Pass& pass, int thread, const Visit& visit) const {
    const std::int64_t windows = packed_.windows;
    const std::int64_t end = pass.bounds[thread + 1];
    for (std::int64_t at = pass.bounds[thread]; at < end; at += windows - at % windows)
      visit(at / windows, at % windows, std::min(windows, end - at / windows * windows));
  }

  template <bool maximum>
  void aggregate(const Pass& pass, int thread) const {
    constexpr int width = RowPack<Device, Scalar>::width;
    const int packs = (pass.step.width - 1) / width + 1;
    const LineOfRuns<Device, Scalar, maximum> body{packed_, pass.step.input,
                                                   scratch_.data() + pass.scratch_starts[thread]};
    for_each_line(pass, thread, [&](std::int64_t index, std::int64_t first, std::int64_t last) {
      const auto pack = static_cast<int>(index * line / width);
      run_packs<line / width>(body, packs - pack, pack, first, last);
    });
  }

  PackedRuns packed_;
  std::vector<Pass> passes_;
  HostArray<Scalar> scratch_;
};

}  // namespace heddle::detail::gnn
