// A matrix as the peers take it, with what they may be told of its structure.
#pragma once

#include <cstdint>
#include <vector>

#include "heddle/backends/spaces.hpp"
#include "heddle/core/csr_matrix.hpp"
#include "heddle/perf/peers/spmv_peer.hpp"

namespace heddle::perf {

inline bool is_symmetric(const HostMatrix& matrix) {
  if (matrix.rows() != matrix.columns()) return false;
  const std::int64_t* offsets = matrix.row_offsets().data();
  std::vector<std::int64_t> mirrors(offsets, offsets + matrix.rows());
  for (std::int32_t row = 0; row < matrix.rows(); ++row) {
    for (std::int64_t at = offsets[row]; at < offsets[row + 1]; ++at) {
      const std::int32_t column = matrix.column_indices()[at];
      const std::int64_t mirror = mirrors[column]++;
      if (mirror == offsets[column + 1] || matrix.column_indices()[mirror] != row ||
          matrix.values()[mirror] != matrix.values()[at])
        return false;
    }
  }
  return true;
}

/// A test of lengths and first columns only: a near miss costs the peer some padding, and it has other paths.
inline int block_size_of(const HostMatrix& matrix) {
  const std::int64_t* offsets = matrix.row_offsets().data();
  for (int size = 8; size > 1; --size) {
    bool fits = matrix.rows() % size == 0 && matrix.columns() % size == 0;
    for (std::int32_t row = 0; row < matrix.rows() && fits; ++row) {
      const std::int64_t length = offsets[row + 1] - offsets[row];
      fits = length % size == 0 && (length == 0 || matrix.column_indices()[offsets[row]] % size == 0) &&
             (row % size == 0 || length == offsets[row] - offsets[row - 1]);
    }
    if (fits) return size;
  }
  return 1;
}

template <class Space, class Scalar>
PeerOperands<Scalar> peer_operands(const Space& space, const HostMatrix& on_host,
                                   const CsrMatrix<typename Space::memory_space, Scalar, std::int32_t>& matrix,
                                   const Scalar* x, Scalar* y, int threads) {
  return {matrix.rows(),
          matrix.columns(),
          static_cast<std::int32_t>(matrix.entries()),
          matrix.row_offsets().data(),
          matrix.column_indices().data(),
          matrix.values().data(),
          x,
          y,
          threads,
          is_symmetric(on_host),
          block_size_of(on_host),
          detail::stream_of(space)};
}

}  // namespace heddle::perf
