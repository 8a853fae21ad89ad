// Convection and diffusion on a square, solved by Eigen's BiCGSTAB with Heddle doing the products.
#include <cstdio>
#include <vector>

#include "heddle_operator.hpp"

HeddleOperator::Matrix upwind_differences(int side, double wind) {
  const int points = side * side;
  std::vector<Eigen::Triplet<double>> entries;
  for (int point = 0; point < points; ++point) {
    entries.emplace_back(point, point, 4 + wind);
    if (point % side > 0) entries.emplace_back(point, point - 1, -1 - wind);
    if (point % side < side - 1) entries.emplace_back(point, point + 1, -1);
    if (point >= side) entries.emplace_back(point, point - side, -1);
    if (point + side < points) entries.emplace_back(point, point + side, -1);
  }
  HeddleOperator::Matrix matrix(points, points);
  matrix.setFromTriplets(entries.begin(), entries.end());
  return matrix;
}

int solve() {
  HeddleOperator::Matrix matrix = upwind_differences(40, 0.1);
  const Eigen::VectorXd exact = Eigen::VectorXd::LinSpaced(matrix.rows(), 1, 2);
  const Eigen::VectorXd b = matrix * exact;  // by Eigen's own product

  const HeddleOperator product(matrix);
  Eigen::BiCGSTAB<HeddleOperator, Eigen::IdentityPreconditioner> solver(product);
  solver.setTolerance(1e-11);
  const Eigen::VectorXd x = solver.solve(b);

  const double error = (x - exact).norm() / exact.norm();
  std::printf("%ld iterations, relative error %.1e\n", static_cast<long>(solver.iterations()), error);
  return solver.info() == Eigen::Success && error < 1e-7 ? 0 : 1;
}

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  try {
    return solve();
  } catch (const heddle::Error& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
