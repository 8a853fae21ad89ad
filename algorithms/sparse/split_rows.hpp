// Rows that several warps share. Each warp leaves its part of the sum in a slot of its own, and a second kernel adds a
// row's slots in a fixed order: unlike atomics, that gives the same bits every time.
#pragma once

#include <cstdint>
#include <vector>

#include "heddle/algorithms/sparse/format.hpp"

namespace heddle::detail {

struct SplitRow {
  std::int32_t row;
  std::int32_t first_slot;
  std::int32_t slots;
};

template <class Space, class Scalar>
struct JoinKernel {
  static constexpr const char* label = "heddle::spmv::join";
  ChunkBounds chunks;
  const SplitRow* rows;
  const Scalar* parts;
  Operands<Scalar> operands;

  // Most rows have two parts, which one lane adds; the few with more than a warp's worth get the whole warp.
  int rows_with_many;

  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const Warp<Space>& warp) const {
    if (chunk < rows_with_many) {
      const SplitRow split = rows[chunk];
      const Scalar sum = warp.sum(add(split, warp.lane, Warp<Space>::size));
      if (warp.lane == 0) operands.finish(split.row, sum);
      return;
    }
    const SplitRow* others = rows + rows_with_many;
    const std::int64_t last = chunks.at<Space>(chunk - rows_with_many + 1);
    for (std::int64_t at = chunks.at<Space>(chunk - rows_with_many) + warp.lane; at < last; at += Warp<Space>::size) {
      operands.finish(others[at].row, add(others[at], 0, 1));
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar add(const SplitRow& split, int first, int stride) const {
    Scalar sum = 0;
    for (int slot = first; slot < split.slots; slot += stride) sum += parts[split.first_slot + slot];
    return sum;
  }
};

template <class Space, class Scalar>
class SplitRows {
 public:
  SplitRows() = default;

  SplitRows(const Space& space, const Traits& traits, std::vector<SplitRow> rows, std::int64_t slots)
      : parts_(allocate<Scalar, Space>("heddle::spmv::parts", slots)) {
    const auto has_many = [](const SplitRow& split) {
      return Warp<Space>::size > 1 && split.slots > Warp<Space>::size;
    };
    rows_with_many_ = static_cast<int>(std::stable_partition(rows.begin(), rows.end(), has_many) - rows.begin());
    chunks_ = Chunks(traits, static_cast<std::int64_t>(rows.size()) - rows_with_many_, Warp<Space>::size, slots);
    rows_ = to_device(space, to_array("heddle::spmv::split_rows", rows));
  }

  Scalar* parts() const { return parts_.data(); }
  std::size_t count() const { return rows_.size(); }
  std::size_t bytes() const { return bytes_of(rows_) + 2 * bytes_of(parts_); }

  void join(const Space& space, const Operands<Scalar>& operands) const {
    for_each_warp(space, rows_with_many_ + chunks_.count(),
                  JoinKernel<Space, Scalar>{chunks_.bounds(), rows_.data(), parts_.data(), operands, rows_with_many_});
  }

 private:
  Array<SplitRow, Space> rows_;
  Array<Scalar, Space> parts_;
  Chunks chunks_;
  int rows_with_many_ = 0;
};

}  // namespace heddle::detail
