// The heat equation on a unit square with cold edges, by implicit Euler steps, on Kokkos's default device.
//
// Each step solves (I + dt * L) * u = the last u, where L is the five-point Laplacian. The step doubles as the solution
// smooths out, which changes the matrix's values and not its pattern. The slowest sine mode decays by a factor that is
// known exactly, and the program checks that.
#include <cmath>
#include <cstdio>

#include <Kokkos_Core.hpp>
#include <heddle/algorithms/sparse/cg.hpp>

using Space = Kokkos::DefaultExecutionSpace;
using Range = Kokkos::RangePolicy<Space>;
using Indices = Kokkos::View<int*, Space>;
using Vector = Kokkos::View<double*, Space>;

constexpr int side = 100;
constexpr int points = side * side;
constexpr int entries = 5 * points - 4 * side;
constexpr double spacing = 1.0 / (side + 1);
constexpr double pi = 3.141592653589793;

void make_pattern(const Space& space, const Indices& offsets, const Indices& columns) {
  Kokkos::parallel_scan(
      "heat::pattern", Range(space, 0, points), KOKKOS_LAMBDA(int point, int& entry, bool final) {
        const int x = point % side;
        const int neighbours[] = {point - side, x > 0 ? point - 1 : -1, point, x < side - 1 ? point + 1 : -1,
                                  point + side};
        for (const int neighbour : neighbours) {
          if (neighbour < 0 || neighbour >= points) continue;
          if (final) columns(entry) = neighbour;
          ++entry;
        }
        if (final) offsets(point + 1) = entry;
      });
}

void set_values(const Space& space, const Indices& offsets, const Indices& columns, const Vector& values, double dt) {
  const double coupling = dt / (spacing * spacing);
  Kokkos::parallel_for(
      "heat::values", Range(space, 0, points), KOKKOS_LAMBDA(int point) {
        for (int entry = offsets(point); entry < offsets(point + 1); ++entry)
          values(entry) = columns(entry) == point ? 1 + 4 * coupling : -coupling;
      });
}

void heat_a_patch(const Space& space, const Vector& u) {
  Kokkos::parallel_for(
      "heat::patch", Range(space, 0, points),
      KOKKOS_LAMBDA(int point) { u(point) = point % side < side / 2 && point / side < side / 3 ? 100 : 0; });
}

double slowest_mode(const Space& space, const Vector& u) {
  double sum = 0;
  Kokkos::parallel_reduce(
      "heat::mode", Range(space, 0, points),
      KOKKOS_LAMBDA(int point, double& part) {
        const int x = point % side + 1;
        const int y = point / side + 1;
        part += u(point) * sin(pi * spacing * x) * sin(pi * spacing * y);
      },
      sum);
  return 4 * spacing * spacing * sum;
}

int simulate(const Space& space) {
  const Indices offsets("offsets", points + 1);
  const Indices columns("columns", entries);
  const Vector values("values", entries);
  const Vector u("temperature", points);
  const Vector last("last temperature", points);
  double dt = 1e-4;
  make_pattern(space, offsets, columns);
  set_values(space, offsets, columns, values, dt);
  heat_a_patch(space, u);

  const heddle::CsrMatrix<Space::memory_space, double, int> matrix(points, points, offsets, columns, values);
  heddle::CgPlan<Space> solver(space, matrix);
  heddle::CgOptions options;
  options.tolerance = 1e-10;

  const double eigenvalue = 8 * std::pow(std::sin(pi * spacing / 2) / spacing, 2);
  double exact = slowest_mode(space, u);
  for (int step = 1; step <= 6; ++step) {
    Kokkos::deep_copy(space, last, u);
    const heddle::CgResult result = solver.solve(space, last, u, options);  // u is the first guess too
    std::printf("step %d: %s\n", step, heddle::describe(result).c_str());
    if (!result.converged()) return 1;
    exact /= 1 + dt * eigenvalue;
    dt *= 2;
    set_values(space, offsets, columns, values, dt);
    solver.update_values(space, values);
  }
  const double found = slowest_mode(space, u);
  std::printf("the slowest mode is %.6f, and should be %.6f\n", found, exact);
  return std::abs(found - exact) < 1e-7 * exact ? 0 : 1;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    return simulate(Space());
  } catch (const heddle::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
