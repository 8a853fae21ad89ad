// Gauss-Seidel sweeps for Poisson's equation on a grid, in place on the general wavefront. Every backend, tile and
// number of threads gives the bits of the loop that goes row by row, unless a value is subnormal.
#pragma once

#include "heddle/algorithms/wavefront/wavefront_options.hpp"
#include "heddle/backends/kokkos_compat.hpp"

namespace heddle {

template <class Scalar, class Space>
using RowMajorGrid = Kokkos::View<Scalar**, Kokkos::LayoutRight, typename Space::memory_space>;

struct GaussSeidelOptions {
  /// With 5, a cell becomes (source + south + east + north + west) / 4. With 9, (source + south-west + south +
  /// south-east + east + north-west + north + north-east + west) / 8. North is the row before.
  int points = 5;
  int sweeps = 1;
  WavefrontOptions wavefront{};
};

namespace detail {

template <class Space, class Scalar>
void relax_grid(const Space& space, const RowMajorGrid<Scalar, Space>& grid,
                const RowMajorGrid<const Scalar, Space>& source, const GaussSeidelOptions& options);

}  // namespace detail

/// The views are RowMajorGrids of floats or doubles, of one shape. The grid's border is fixed. Returns when it is done,
/// and throws OperandError for shapes that differ or a bad option.
template <class Space, class Grid, class Source>
void gauss_seidel(const Space& space, const Grid& grid, const Source& source, const GaussSeidelOptions& options = {}) {
  detail::relax_grid<Space, typename Grid::value_type>(space, grid, source, options);
}

}  // namespace heddle
