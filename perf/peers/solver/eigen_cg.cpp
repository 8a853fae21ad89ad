// Eigen's ConjugateGradient. On a row-major map of both triangles it multiplies with OpenMP; on one triangle it reads
// half as much, with one thread.
#include <memory>

#include <Eigen/IterativeLinearSolvers>

#include "heddle/perf/peers/solver/cg_peer.hpp"

namespace heddle::perf {
namespace {

template <class Scalar, int triangles>
PeerSolve plan_eigen(const PeerOperands<Scalar>& a) {
  using Matrix = Eigen::SparseMatrix<Scalar, Eigen::RowMajor, std::int32_t>;
  using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
  struct Held {
    Matrix triangle;
    Eigen::ConjugateGradient<Matrix, triangles> solver;
  };
  Eigen::setNbThreads(a.threads);
  const Eigen::Map<const Matrix> matrix(a.rows, a.columns, a.entries, a.offsets, a.indices, a.values);
  const auto held = std::make_shared<Held>();
  if constexpr (triangles == Eigen::Lower) {
    held->triangle = matrix.template triangularView<Eigen::Lower>();
    held->solver.compute(held->triangle);
  } else {
    held->solver.compute(matrix);
  }
  return [a, held](double tolerance, std::int64_t limit) -> std::int64_t {
    held->solver.setTolerance(static_cast<Scalar>(tolerance));
    held->solver.setMaxIterations(limit);
    Eigen::Map<Vector>(a.y, a.rows) = held->solver.solve(Eigen::Map<const Vector>(a.x, a.rows));
    // Eigen does not count the iteration that converges.
    return std::min<std::int64_t>(held->solver.iterations() + 1, limit);
  };
}

}  // namespace

template <class Scalar>
std::vector<SolverPath> eigen_solvers(const PeerOperands<Scalar>& operands) {
  const std::string version = std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) + "." +
                              std::to_string(EIGEN_MINOR_VERSION);
  return {
      {"eigen", version, "both triangles", [=] { return plan_eigen<Scalar, Eigen::Lower | Eigen::Upper>(operands); }},
      {"eigen", version, "lower triangle", [=] { return plan_eigen<Scalar, Eigen::Lower>(operands); }}};
}

template std::vector<SolverPath> eigen_solvers(const PeerOperands<float>&);
template std::vector<SolverPath> eigen_solvers(const PeerOperands<double>&);

}  // namespace heddle::perf
