// A group of a warp's lanes takes each row, and each lane multiplies an entry that it has read by the elements of
// several vectors. Where those lie side by side, a CPU does that with SIMD instructions.
#include "heddle/algorithms/sparse/general_product.hpp"

#include "heddle/algorithms/sparse/row_products.hpp"

namespace heddle::detail {
namespace {

template <class Warp, class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar group_sum(const Warp& warp, Scalar value, int group) {
  if constexpr (is_complex<Scalar>) {
    value = Scalar(warp.sum(value.real(), group), warp.sum(value.imag(), group));
  } else {
    value = warp.sum(value, group);
  }
  return value;
}

template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION void finish_element(const VectorOperands<Scalar>& operands, std::int64_t row, int vector,
                                                Scalar sum) {
  // A complex 1 times an infinity would put a NaN in the other part.
  if (!is_complex<Scalar> || operands.alpha != Scalar(1)) sum = operands.alpha * sum;
  Scalar& y = operands.y.data[row * operands.y.stride + vector * operands.y.vector_stride];
  y = operands.beta == Scalar(0) ? sum : sum + operands.beta * y;
}

// For at most `width` vectors. The sums past the last repeat it, and are dropped.
template <class Lanes, class Scalar, int width>
struct VectorsKernel {
  const Cut* cuts;  // null for equal runs of rows
  ChunkBounds rows;
  int group_bits;
  CsrArrays<Scalar> matrix;
  Scalar* parts;
  VectorOperands<Scalar> operands;

  KOKKOS_INLINE_FUNCTION void operator()(int piece, const Lanes& warp) const {
    const VectorsKernel own = *this;  // in registers, which stores to y cannot alias
    own.multiply(cut_at(piece), cut_at(piece + 1), warp);
  }

  KOKKOS_FORCEINLINE_FUNCTION Cut cut_at(int piece) const {
    if (cuts != nullptr) return cuts[piece];
    const std::int64_t row = smaller(piece * rows.length, rows.size);
    return {matrix.start(row), static_cast<std::int32_t>(row), -1};
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply(const Cut& from, const Cut& to, const Lanes& warp) const {
    const std::int64_t last = to.row + (to.slot >= 0 ? 1 : 0);
    int bits = Lanes::size == 1 ? 0 : group_bits;
    if (cuts != nullptr) {
      for (bits = 0; (1 << bits) < Lanes::size && (4 * (last - from.row) << bits) < to.entry - from.entry;) ++bits;
    }
    const int group = 1 << bits;
    const int member = warp.lane & (group - 1);
    const bool adjacent = Lanes::size == 1 && width > 1 && operands.x.vector_stride == 1 && operands.x.count == width;
    for (std::int64_t base = from.row; base < last; base += Lanes::size >> bits) {
      const std::int64_t row = base + (warp.lane >> bits);
      Scalar sums[width] = {};
      if (row < last && operands.alpha != Scalar(0)) {
        const std::int64_t begin = larger(matrix.start(row), from.entry) + member;
        const std::int64_t end = smaller(matrix.start(row + 1), to.entry);
        if (adjacent) {
          add<true>(begin, end, group, sums);
        } else {
          add<false>(begin, end, group, sums);
        }
      }
      const std::int64_t slot = row == from.row && from.slot >= 0 ? from.slot : row == to.row ? to.slot - 1 : -1;
      for (int vector = 0; vector < width; ++vector) {
        const Scalar sum = group_sum(warp, sums[vector], group);
        if (row >= last || member != 0 || vector >= operands.x.count) continue;
        if (slot >= 0) {
          parts[slot * operands.x.count + vector] = sum;
        } else {
          finish_element(operands, row, vector, sum);
        }
      }
    }
  }

  template <bool adjacent>
  KOKKOS_FORCEINLINE_FUNCTION void add(std::int64_t begin, std::int64_t end, int group, Scalar (&sums)[width]) const {
    for (std::int64_t at = begin; at < end; at += group) {
      const Scalar value = matrix.values[at];
      const Scalar* x = operands.x.data + matrix.columns[at] * operands.x.stride;
      for (int vector = 0; vector < width; ++vector) {
        sums[vector] +=
            value *
            x[adjacent ? vector : smaller<std::int64_t>(vector, operands.x.count - 1) * operands.x.vector_stride];
      }
    }
  }
};

template <class Lanes, class Scalar>
struct JoinVectorsKernel {
  ChunkBounds chunks;
  const SplitRow* splits;
  const Scalar* parts;
  VectorOperands<Scalar> operands;

  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const Lanes& warp) const {
    for (std::int64_t at = chunk * chunks.length; at < smaller((chunk + 1) * chunks.length, chunks.size); ++at) {
      const SplitRow split = splits[at];
      for (int vector = 0; vector < operands.x.count; ++vector) {
        Scalar sum = 0;
        for (std::int64_t slot = warp.lane; slot < split.slots; slot += Lanes::size)
          sum += parts[(split.first_slot + slot) * operands.x.count + vector];
        sum = group_sum(warp, sum, Lanes::size);
        if (warp.lane == 0) finish_element(operands, split.row, vector, sum);
      }
    }
  }
};

}  // namespace

template <class Space, class Scalar>
GeneralProduct<Space, Scalar>::GeneralProduct(const Traits& traits, std::int32_t rows, std::int64_t entries,
                                              bool lanes_per_row)
    : entries_(entries),
      threads_(threads_for(traits, entries + rows)),
      group_bits_(lanes_per_row ? group_bits_for<Space>(entries, rows) : 0),
      rows_(traits, rows, Warp<Space>::size >> group_bits_, entries + rows) {}

template <class Space, class Scalar>
GeneralProduct<Space, Scalar>::GeneralProduct(const Space& space, const Planning& planning, SpmvVariant variant)
    : GeneralProduct(planning.traits, planning.pattern.rows(), planning.pattern.entries(),
                     variant != SpmvVariant::csr_scalar) {
  if (variant == SpmvVariant::csr_scalar || variant == SpmvVariant::csr_vector) return;
  const MergePath path(planning);
  cuts_ = to_device(space, to_array("heddle::spmv::general::cuts", path.cuts));
  splits_ = to_device(space, to_array("heddle::spmv::general::split_rows", path.splits));
  split_chunks_ = Chunks(planning.traits, static_cast<std::int64_t>(path.splits.size()), 1, path.slots);
  parts_ = allocate<Scalar, Space>("heddle::spmv::general::parts", static_cast<std::size_t>(path.slots) * most_vectors);
}

template <class Space, class Scalar>
void GeneralProduct<Space, Scalar>::multiply(const Space& space, const CsrArrays<Scalar>& matrix,
                                             VectorOperands<Scalar> operands) const {
  static const std::string join = "heddle::spmv::general::join";
  if (entries_ == 0) operands.alpha = Scalar(0);
  for (std::int64_t left = operands.x.count; left > 0; left -= most_vectors) {
    operands.x.count = operands.y.count = std::min<std::int64_t>(left, most_vectors);
    // NOLINTBEGIN(bugprone-branch-clone): the check overlooks the template arguments
    if (left == 1) {
      launch<1>(space, matrix, operands);
    } else if (left == 2) {
      launch<2>(space, matrix, operands);
    } else if (left <= 4) {
      launch<4>(space, matrix, operands);
    } else {
      launch<most_vectors>(space, matrix, operands);
    }
    // NOLINTEND(bugprone-branch-clone)
    launch_warps<WarpOf<Space>>(
        space, join, split_chunks_.count(),
        JoinVectorsKernel<WarpOf<Space>, Scalar>{split_chunks_.bounds(), splits_.data(), parts_.data(), operands});
    if (left <= most_vectors) break;
    operands.x.data += most_vectors * operands.x.vector_stride;
    operands.y.data += most_vectors * operands.y.vector_stride;
  }
}

template <class Space, class Scalar>
template <int width>
void GeneralProduct<Space, Scalar>::launch(const Space& space, const CsrArrays<Scalar>& matrix,
                                           const VectorOperands<Scalar>& operands) const {
  static const std::string label = "heddle::spmv::general";
  launch_warps<WarpOf<Space>>(space, label, pieces(),
                              VectorsKernel<WarpOf<Space>, Scalar, width>{cuts_.data(), rows_.bounds(), group_bits_,
                                                                          matrix, parts_.data(), operands});
}

template <class Space, class Scalar>
std::size_t GeneralProduct<Space, Scalar>::bytes(std::size_t matrix_bytes, std::int64_t vectors) const {
  const std::int64_t passes = (vectors + most_vectors - 1) / most_vectors;
  return passes * (matrix_bytes + bytes_of(cuts_, splits_)) + 2 * bytes_of(parts_) / most_vectors * vectors;
}

template <class Space, class Scalar>
std::string GeneralProduct<Space, Scalar>::describe() const {
  if (cuts_.size() == 0) return "CSR in equal runs of rows; threads a row: " + std::to_string(1 << group_bits_);
  return "CSR cut by equal work; pieces: " + std::to_string(pieces()) +
         ", split rows: " + std::to_string(splits_.size());
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_INSTANTIATE(Space, Scalar)       \
  template class GeneralProduct<Space, Scalar>; \
  template class GeneralProduct<Space, Kokkos::complex<Scalar>>;
// NOLINTEND(bugprone-macro-parentheses)
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle::detail
