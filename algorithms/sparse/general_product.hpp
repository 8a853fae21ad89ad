// The product for what the other formats leave: complex values, strided vectors, and several vectors at once. It works
// on compressed rows as they are, and holds only their division among warps.
#pragma once

#include <cstdint>
#include <string>

#include "heddle/algorithms/sparse/merge_path.hpp"
#include "heddle/algorithms/sparse/vectors.hpp"
#include "heddle/core/complex_matrix.hpp"

namespace heddle::detail {

/// Compressed rows with either width of offset, which a kernel tests once a row and so is compiled once.
template <class Scalar>
struct CsrArrays {
  const void* offsets;
  bool wide;
  const std::int32_t* columns;
  const Scalar* values;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t start(std::int64_t row) const {
    return wide ? static_cast<const std::int64_t*>(offsets)[row] : static_cast<const std::int32_t*>(offsets)[row];
  }
};

template <class Memory, class Scalar, class Offset>
CsrArrays<Scalar> arrays_of(const CsrMatrix<Memory, Scalar, Offset>& matrix) {
  return {matrix.row_offsets().data(), sizeof(Offset) == sizeof(std::int64_t), matrix.column_indices().data(),
          matrix.values().data()};
}

template <class Space, class Scalar>
class GeneralProduct {
 public:
  /// The vectors that one pass over the matrix serves: as many as have their sums in a thread's registers.
  static constexpr int most_vectors = is_complex<Scalar> ? 4 : 8;

  /// Equal numbers of rows for each warp. It allocates nothing.
  GeneralProduct(const Traits& traits, std::int32_t rows, std::int64_t entries, bool lanes_per_row);

  /// The same for csr_scalar and csr_vector; for any other variant, the merge path.
  GeneralProduct(const Space& space, const Planning& planning, SpmvVariant variant);

  void multiply(const Space& space, const CsrArrays<Scalar>& matrix, VectorOperands<Scalar> operands) const;

  /// How many CPU threads the matrix can keep busy.
  int threads() const { return threads_; }
  std::size_t bytes(std::size_t matrix_bytes, std::int64_t vectors) const;
  std::string describe() const;

 private:
  template <int width>
  void launch(const Space& space, const CsrArrays<Scalar>& matrix, const VectorOperands<Scalar>& operands) const;

  int pieces() const { return cuts_.size() != 0 ? static_cast<int>(cuts_.size()) - 1 : rows_.count(); }

  std::int64_t entries_;
  int threads_;
  int group_bits_;
  Chunks rows_;
  Array<Cut, Space> cuts_;
  Array<SplitRow, Space> splits_;
  Chunks split_chunks_;
  Array<Scalar, Space> parts_;
};

}  // namespace heddle::detail
