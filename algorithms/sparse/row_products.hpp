// Sums of compressed rows, shared by the formats that keep them. A group of a warp's threads takes each row, and each
// thread takes a pack of entries at a time: so lanes mean threads on a GPU and SIMD lanes on a CPU.
#pragma once

#include <cstdint>

#include "heddle/algorithms/sparse/format.hpp"

namespace heddle::detail {

/// The threads to put on each row, as a power of two, so that each has two to four of an average row's entries. With
/// half as many entries each, simt counts a third more instructions.
template <class Space>
KOKKOS_INLINE_FUNCTION int group_bits_for(std::int64_t entries, std::int64_t rows) {
  int bits = 0;
  while ((1 << bits) < Warp<Space>::size && (4 * rows << bits) < entries) ++bits;
  return bits;
}

template <class Space, class Scalar>
struct RowProducts {
  const std::int32_t* columns;
  const Scalar* values;
  const Scalar* x;

  /// The share of entries [begin, end) that falls to one member of a group.
  template <class Offset>
  KOKKOS_FORCEINLINE_FUNCTION Scalar share(Offset begin, Offset end, int member, int group) const {
    using Lanes = Pack<Space, Scalar>;
    const std::int32_t* column = columns + begin;
    const Scalar* value = values + begin;
    const std::int64_t length = end - begin;
    std::int64_t at = member * Lanes::width;
    Scalar sum = 0;
    if (at + Lanes::width <= length) {
      Lanes sums = Lanes::all(0);
      for (; at + Lanes::width <= length; at += group * Lanes::width) {
        sums.add_product(Lanes::load(value + at), Lanes::gather(x, column + at));
      }
      sum = sums.total();
    }
    if constexpr (Lanes::width > 1) {
      for (; at < length; ++at) sum += value[at] * x[column[at]];
    }
    return sum;
  }

  /// Calls finish(row, sum) once for each row in [first, last).
  template <class Offset, class Finish>
  KOKKOS_FORCEINLINE_FUNCTION void each(const Warp<Space>& warp, const Offset* offsets, std::int64_t first,
                                        std::int64_t last, int group_bits, const Finish& finish) const {
    const int bits = Warp<Space>::size == 1 ? 0 : group_bits;
    const int group = 1 << bits;
    const int member = warp.lane & (group - 1);
    const int rows_at_once = Warp<Space>::size >> bits;
    const int own = warp.lane >> bits;
    for (std::int64_t base = first; base < last; base += rows_at_once) {
      const std::int64_t row = base + own;
      const Scalar sum = warp.sum(row < last ? share(offsets[row], offsets[row + 1], member, group) : Scalar(0), group);
      if (row < last && member == 0) finish(row, sum);
    }
  }
};

/// y = beta * y, for formats whose every pass adds.
template <class Space, class Scalar>
struct ScaleKernel {
  static constexpr const char* label = "heddle::spmv::scale";
  ChunkBounds chunks;
  Operands<Scalar> operands;

  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const Warp<Space>& warp) const {
    const Scalar beta = operands.beta;
    const std::int64_t last = chunks.at<Space>(chunk + 1);
    for (std::int64_t row = chunks.at<Space>(chunk) + warp.lane; row < last; row += Warp<Space>::size) {
      operands.y[row] = beta == 0 ? Scalar(0) : beta * operands.y[row];
    }
  }
};

inline Chunks scale_chunks(const Traits& traits, std::int32_t rows) { return {traits, rows, 4 * traits.lanes, rows}; }

template <class Space, class Scalar>
void scale(const Space& space, const Chunks& chunks, const Operands<Scalar>& operands) {
  if (operands.beta != 1) for_each_warp(space, chunks.count(), ScaleKernel<Space, Scalar>{chunks.bounds(), operands});
}

}  // namespace heddle::detail
