// One rank's rows of a sparse matrix that is spread over the ranks of a communicator.
#pragma once

#include <cstdint>
#include <optional>

#include "heddle/core/csr_matrix.hpp"

namespace heddle {

/// Compressed rows, as in CsrMatrix, whose columns have global 64-bit numbers. The rank holds y for these rows, and x
/// for a run of columns. A rank may have no rows or no columns; with no rows, it may leave all three views empty.
template <class MemorySpace, class Scalar, class Offset = std::int32_t>
struct DistributedMatrix {
  Array<const Offset, MemorySpace> row_offsets;
  Array<const std::int64_t, MemorySpace> column_indices;
  Array<const Scalar, MemorySpace> values;
  /// The length of this rank's part of x; by default, its number of rows.
  std::optional<std::int32_t> own_columns{};
  /// The column of that part's first element; by default, the sum of own_columns over the ranks below. Runs may come in
  /// any order and leave gaps, but must not overlap.
  std::optional<std::int64_t> first_column{};
};

/// The same rows in two blocks, as PETSc's MPIAIJ and hypre's ParCSR hold them. A plan takes these without a copy.
template <class MemorySpace, class Scalar, class Offset = std::int32_t>
struct SplitMatrix {
  CsrMatrix<MemorySpace, Scalar, Offset> own;           ///< the entries in the rank's own columns, which count from 0
  CsrMatrix<MemorySpace, Scalar, Offset> halo;          ///< those of the same rows in other ranks' columns
  Array<const std::int64_t, MemorySpace> halo_columns;  ///< the global number of each column of `halo`
  std::optional<std::int64_t> first_column{};           ///< as DistributedMatrix's

  std::int64_t entries() const { return own.entries() + halo.entries(); }
};

namespace detail {

template <class Scalar>
using HostSplit = SplitMatrix<Kokkos::HostSpace, Scalar, std::int64_t>;

template <class Scalar>
HostSplit<Scalar> in_precision(const HostSplit<double>& matrix) {
  const Kokkos::DefaultHostExecutionSpace host;
  return {convert<Scalar, std::int64_t>(host, matrix.own), convert<Scalar, std::int64_t>(host, matrix.halo),
          matrix.halo_columns, matrix.first_column};
}

}  // namespace detail
}  // namespace heddle
