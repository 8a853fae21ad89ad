// A Kokkos Kernels matrix as one of Heddle's.
#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>

#include "heddle/core/csr_matrix.hpp"

namespace heddle {

/// Shares the arrays of a KokkosSparse::CrsMatrix with 32-bit columns, and keeps them alive. Unsigned offsets, such as
/// std::size_t, are read as the signed type of their width.
template <class Crs>
auto as_csr(const Crs& crs) {
  using Memory = typename Crs::memory_space;
  using Scalar = typename Crs::non_const_value_type;
  using Offset = std::make_signed_t<typename Crs::non_const_size_type>;
  // A matrix without rows may have no offsets at all.
  const Array<const Offset, Memory> offsets =
      crs.graph.row_map.size() == 0
          ? Array<const Offset, Memory>(Array<Offset, Memory>("heddle::matrix::row_offsets", 1))
          : Array<const Offset, Memory>(reinterpret_cast<const Offset*>(crs.graph.row_map.data()),
                                        crs.graph.row_map.size());
  return CsrMatrix<Memory, Scalar, Offset>(
      crs.numRows(), crs.numCols(), offsets,
      Array<const std::int32_t, Memory>(crs.graph.entries.data(), crs.graph.entries.size()),
      Array<const Scalar, Memory>(crs.values.data(), crs.values.size()), std::make_shared<const Crs>(crs));
}

}  // namespace heddle
