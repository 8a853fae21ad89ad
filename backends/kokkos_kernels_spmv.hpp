// Kokkos Kernels' own product, on its best path in each release: a reused handle where there is one.
#pragma once

#include <cstdint>

#include <KokkosSparse_CrsMatrix.hpp>
#include <KokkosSparse_spmv.hpp>

#include "heddle/backends/memory.hpp"
#include "heddle/backends/spaces.hpp"

namespace heddle::detail {

template <class Space, class Scalar, class Offset>
class KokkosKernelsSpmv {
 public:
  /// Borrows the arrays. With `blocks` above zero, OpenMP threads get that many runs of rows of equal cost, and not
  /// the library's default schedule; which is faster depends on the matrix.
  KokkosKernelsSpmv(int rows, int columns, std::size_t entries, const Offset* offsets, const std::int32_t* indices,
                    const Scalar* values, int blocks)
      : matrix_("heddle::spmv::kokkos_kernels", rows, columns, entries,
                typename Matrix::values_type(const_cast<Scalar*>(values), entries),
                typename Matrix::row_map_type(offsets, rows + std::size_t{1}),
                typename Matrix::index_type(const_cast<std::int32_t*>(indices), entries)) {
    if constexpr (in_host_memory<Space>) {
      if (blocks > 0 && rows > 0) matrix_.graph.create_block_partitioning(blocks);
    }
  }

  void multiply([[maybe_unused]] const Space& space, Scalar alpha, const Scalar* x, Scalar beta, Scalar* y) const {
    const Kokkos::View<const Scalar*, Device> input(x, matrix_.numCols());
    const Kokkos::View<Scalar*, Device> output(y, matrix_.numRows());
#if HEDDLE_HAS_SPMV_HANDLE
    KokkosSparse::spmv(space, &handle_, "N", alpha, matrix_, input, beta, output);
#else
    // These releases run on the default instance only, so work on another stream must wait on both sides.
    const bool elsewhere = stream_of(space) != stream_of(Space());
    if (elsewhere) fence(space, "heddle::spmv::kokkos_kernels");
    KokkosSparse::spmv("N", alpha, matrix_, input, beta, output);
    if (elsewhere) fence(Space(), "heddle::spmv::kokkos_kernels");
#endif
  }

 private:
  using Device = Kokkos::Device<Space, typename Space::memory_space>;
  using Matrix = KokkosSparse::CrsMatrix<Scalar, std::int32_t, Device, void, Offset>;

  Matrix matrix_;
#if HEDDLE_HAS_SPMV_HANDLE
  mutable KokkosSparse::SPMVHandle<Device, Matrix, Kokkos::View<const Scalar*, Device>, Kokkos::View<Scalar*, Device>>
      handle_;
#endif
};

}  // namespace heddle::detail
