// The blas workload: Kokkos Kernels' dense algebra, as regular kernels that others wrote. The array is taken as one
// long vector, or as a matrix in columns whose first column is also the vector that it multiplies.
#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas2_gemv.hpp>
#include <KokkosBlas3_gemm.hpp>

#include "heddle/perf/workloads/regular/square.hpp"

namespace heddle::perf {
namespace {

template <class Space>
struct DenseAlgebra {
  static constexpr int largest_side = 2048;  // the check is sequential

  template <class Data>
  using Borrowed = Kokkos::View<Data, Kokkos::LayoutLeft, Kokkos::Device<Space, typename Space::memory_space>,
                                Kokkos::MemoryTraits<Kokkos::Unmanaged>>;

  static void apply(const Space& space, const SquareJob& job, const double* in, double* out, double* /*spare*/) {
    const std::size_t side = job.side;
    const Borrowed<const double*> all(in, side * side);
    const Borrowed<const double**> matrix(in, side, side);
    if (job.variant == "axpby") {
      const Borrowed<double*> sums(out, side * side);
      Kokkos::deep_copy(space, sums, all);
      KokkosBlas::axpby(2.0, all, 3.0, sums);
    } else if (job.variant == "dot") {
      Kokkos::deep_copy(space, Borrowed<double*>(out, 1), KokkosBlas::dot(all, all));
    } else if (job.variant == "gemm") {
      KokkosBlas::gemm("N", "N", 1.0, matrix, matrix, 0.0, Borrowed<double**>(out, side, side));
    } else {
      KokkosBlas::gemv(job.variant == "gemv" ? "N" : "T", 1.0, matrix, Borrowed<const double*>(in, side), 0.0,
                       Borrowed<double*>(out, side));
    }
  }

  static std::vector<double> expected(const SquareJob& job, const double* in) {
    const int side = job.side;
    if (job.variant == "gemm") return square_of(side, in);
    const int cells = side * side;
    std::vector<double> out(job.variant == "axpby" ? cells : job.variant == "dot" ? 1 : side);
    for (int cell = 0; cell < cells; ++cell) {
      if (job.variant == "axpby") out[cell] = 5 * in[cell];
      if (job.variant == "dot") out[0] += in[cell] * in[cell];
      if (job.variant == "gemv") out[cell % side] += in[cell] * in[cell / side];
      if (job.variant == "gemv-transposed") out[cell / side] += in[cell] * in[cell % side];
    }
    return out;
  }

  static void describe(Run& run, double side) {
    const bool axpby = run.variant == "axpby", gemm = run.variant == "gemm";
    run.explanation = axpby ? "a copy of x to y, and then y = 2x + 3y" : "Kokkos Kernels' own";
    run.flops = (axpby ? 3 : gemm ? 2 * side : 2) * side * side;
    run.bytes = (axpby ? 5 : gemm ? 2 : 1) * side * side * sizeof(double);
  }
};

}  // namespace

Workload blas_workload() {
  return square_workload<DenseAlgebra>("blas", "Kokkos Kernels' dense algebra, as regular kernels to compare with",
                                       {"gemm", "gemv", "gemv-transposed", "dot", "axpby"});
}

}  // namespace heddle::perf
