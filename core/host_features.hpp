// What the feature readers and generators return: a row of numbers for each vertex.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "heddle/core/csr_matrix.hpp"

namespace heddle {

/// Scalar is float or double. The values are finite, and are in `sparse` if it is set and otherwise in `dense`.
template <class Scalar>
struct HostFeatures {
  using Dense = Kokkos::View<const Scalar**, Kokkos::LayoutRight, Kokkos::HostSpace>;
  using Sparse = CsrMatrix<Kokkos::HostSpace, Scalar, std::int64_t>;

  Dense dense{};
  std::optional<Sparse> sparse{};  ///< columns rise within each row, and none is repeated
  std::string remarks{};           ///< what the reader had to judge for itself, for the user to see

  std::int32_t rows() const { return sparse ? sparse->rows() : static_cast<std::int32_t>(dense.extent(0)); }
  std::int32_t columns() const { return sparse ? sparse->columns() : static_cast<std::int32_t>(dense.extent(1)); }

  /// The same values: sparse if the share of nonzeros is less than `density`, and otherwise dense.
  HostFeatures compressed_below(double density) const;
};

namespace detail {

template <class Scalar>
using FeatureTable = Kokkos::View<Scalar**, Kokkos::LayoutRight, Kokkos::HostSpace>;

/// Untouched. Throws InputError, naming `source`, if it cannot fit in memory.
template <class Scalar>
FeatureTable<Scalar> allocate_features(const std::string& source, double rows, double columns);

}  // namespace detail
}  // namespace heddle
