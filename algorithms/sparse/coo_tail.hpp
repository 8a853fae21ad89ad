// COO for what is left of each row after its first `skipped` entries, in order of rows. Every warp gets as many entries
// and adds up those of one row by a segmented scan over its lanes. Only its first and last row can be shared with other
// warps, so only they need atomics.
#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "heddle/algorithms/sparse/format.hpp"

namespace heddle::detail {

template <class Space, class Scalar>
struct CooKernel {
  static constexpr const char* label = "heddle::spmv::coo";
  ChunkBounds chunks;
  const std::int32_t* rows;
  const std::int32_t* columns;
  const Scalar* values;
  Operands<Scalar> operands;

  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const Warp<Space>& warp) const {
    constexpr int size = Warp<Space>::size;
    const Operands<Scalar> own = operands;
    const std::int64_t begin = chunks.at<Space>(chunk);
    const std::int64_t end = chunks.at<Space>(chunk + 1);
    const std::int32_t first_row = rows[begin];
    const std::int32_t last_row = rows[end - 1];
    Scalar carried = 0;  // in the last lane: its row's sum so far, where the row goes on in the next round
    for (std::int64_t base = begin; base < end; base += size) {
      const std::int64_t at = base + warp.lane;
      const std::int32_t row = at < end ? rows[at] : -1;
      Scalar sum = at < end ? values[at] * read_only(own.x + columns[at]) : Scalar(0);
      const Scalar inherited = warp.from_above(carried, size - 1);
      if (warp.lane == 0) sum += inherited;
      for (int distance = 1; distance < size; distance *= 2) {
        const Scalar lower_sum = warp.from_below(sum, distance);
        const std::int32_t lower_row = warp.from_below(row, distance);
        if (warp.lane >= distance && lower_row == row) sum += lower_sum;
      }
      const bool row_ends = at < end && (at + 1 == end || rows[at + 1] != row);
      carried = row_ends ? Scalar(0) : sum;
      if (row_ends && (row == first_row || row == last_row)) {
        Kokkos::atomic_add(own.y + row, own.alpha * sum);
      } else if (row_ends) {
        own.y[row] += own.alpha * sum;
      }
    }
  }
};

template <class Space, class Scalar>
class CooTail {
 public:
  CooTail(const Space& space, const Planning& planning, std::int64_t skipped)
      : skipped_(skipped), bounds_(planning.pattern.split(planning.tasks())), starts_(bounds_.size()) {
    const Pattern& pattern = planning.pattern;
    for (std::size_t task = 0; task + 1 < bounds_.size(); ++task) {
      starts_[task + 1] = starts_[task];
      for (std::int64_t row = bounds_[task]; row < bounds_[task + 1]; ++row) {
        starts_[task + 1] += std::max<std::int64_t>(0, pattern.length(row) - skipped);
        row_count_ += pattern.length(row) > skipped ? 1 : 0;
      }
    }
    constexpr int entries_per_warp = 256;  // eight rounds; not tuned on a GPU
    chunks_ = Chunks(planning.traits, entries(), entries_per_warp, entries());
    rows_ = arrange<std::int32_t>("heddle::spmv::coo::rows", space, planning, [](auto row, auto) { return row; });
    columns_ = arrange<std::int32_t>("heddle::spmv::coo::columns", space, planning,
                                     [&](auto, auto at) { return pattern.indices()[at]; });
  }

  void load_values(const Space& space, const Planning& planning, const Scalar* host_values) {
    values_ = {};
    values_ =
        arrange<Scalar>("heddle::spmv::coo::values", space, planning, [=](auto, auto at) { return host_values[at]; });
  }

  /// Adds to y.
  void multiply(const Space& space, const Operands<Scalar>& operands) const {
    for_each_warp(space, chunks_.count(),
                  CooKernel<Space, Scalar>{chunks_.bounds(), rows_.data(), columns_.data(), values_.data(), operands});
  }

  std::int64_t entries() const { return starts_.back(); }
  std::size_t bytes() const { return bytes_of(rows_, columns_, values_) + 2 * row_count_ * sizeof(Scalar); }

 private:
  template <class T, class Source>
  Array<T, Space> arrange(const char* label, const Space& space, const Planning& planning, const Source& source) const {
    const Pattern& pattern = planning.pattern;
    const HostArray<T> arranged = allocate<T>(label, entries());
    planning.threads.run(label, static_cast<int>(bounds_.size()) - 1, [&](int task) {
      std::int64_t out = starts_[task];
      for (std::int64_t row = bounds_[task]; row < bounds_[task + 1]; ++row) {
        const std::int64_t end = pattern.start(row + 1);
        for (std::int64_t at = pattern.start(row) + skipped_; at < end; ++at) arranged[out++] = source(row, at);
      }
    });
    return to_device(space, arranged);
  }

  std::int64_t skipped_;
  std::vector<std::int64_t> bounds_;  // the rows of each planning task
  std::vector<std::int64_t> starts_;  // and where its entries go
  std::int64_t row_count_ = 0;
  Chunks chunks_;
  Array<std::int32_t, Space> rows_;
  Array<std::int32_t, Space> columns_;
  Array<Scalar, Space> values_;
};

}  // namespace heddle::detail
