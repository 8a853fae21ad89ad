// A program that uses the installed package: the Laplacian of a line of points, applied to x[i] = i * i.
#include <cstdio>

#include <heddle/algorithms/sparse/spmv.hpp>
#include <heddle/core/io/matrix_market.hpp>

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  using Space = Kokkos::DefaultExecutionSpace;
  const Space space;
  try {
    const auto matrix = heddle::convert<double, std::int32_t>(space, heddle::read_matrix_market(argv[1]));
    const heddle::SpmvPlan<Space> plan(space, matrix);

    const Kokkos::View<double*, Space> x("x", matrix.columns());
    const Kokkos::View<double*, Space> y("y", matrix.rows());
    Kokkos::parallel_for(
        "squares", x.size(), KOKKOS_LAMBDA(int i) { x(i) = i * i; });
    plan.apply(space, 1, x, 0, y);

    const auto result = Kokkos::create_mirror_view_and_copy(Kokkos::HostSpace(), y);
    std::printf("y = %g %g %g\n", result(0), result(1), result(2));
  } catch (const heddle::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
