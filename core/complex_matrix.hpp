// Matrices of Kokkos::complex values.
#pragma once

#include <cstdint>
#include <type_traits>

#include "heddle/core/csr_matrix.hpp"

namespace heddle {

using ComplexHostMatrix = CsrMatrix<Kokkos::HostSpace, Kokkos::complex<double>, std::int64_t>;

namespace detail {

template <class Scalar>
struct PartOf {
  using Type = Scalar;
};
template <class Real>
struct PartOf<Kokkos::complex<Real>> {
  using Type = Real;
};

template <class Scalar>
using RealOf = typename PartOf<Scalar>::Type;

template <class Scalar>
constexpr bool is_complex = !std::is_same_v<Scalar, RealOf<Scalar>>;

}  // namespace detail

/// As for a real matrix; Scalar is a Kokkos::complex.
template <class Scalar, class Offset, class Space, class Real>
CsrMatrix<typename Space::memory_space, Scalar, Offset> convert(
    const Space& space, const CsrMatrix<Kokkos::HostSpace, Kokkos::complex<Real>, std::int64_t>& matrix) {
  if (matrix.entries() > std::numeric_limits<Offset>::max()) {
    throw OperandError("a complex matrix of " + std::to_string(matrix.entries()) + " entries needs 64-bit offsets");
  }
  const auto values = detail::to_device(space, detail::converted<Scalar>(matrix.values()));
  const auto offsets = detail::to_device(space, detail::converted<Offset>(matrix.row_offsets()));
  return {matrix.rows(), matrix.columns(), offsets, detail::to_device(space, matrix.column_indices()), values};
}

}  // namespace heddle
