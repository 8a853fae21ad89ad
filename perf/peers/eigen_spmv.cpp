// Eigen, with a row-major map of the arrays: the layout that it multiplies with OpenMP.
#include <Eigen/SparseCore>

#include "heddle/perf/peers/spmv_peer.hpp"

namespace heddle::perf {

template <class Scalar>
std::vector<PeerPath> eigen_paths(const PeerOperands<Scalar>& operands) {
  const auto multiply = [a = operands] {
    using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
    const Eigen::Map<const Eigen::SparseMatrix<Scalar, Eigen::RowMajor, std::int32_t>> matrix(
        a.rows, a.columns, a.entries, a.offsets, a.indices, a.values);
    Eigen::Map<Vector>(a.y, a.rows).noalias() = matrix * Eigen::Map<const Vector>(a.x, a.columns);
  };
  const std::string version = std::to_string(EIGEN_WORLD_VERSION) + "." + std::to_string(EIGEN_MAJOR_VERSION) + "." +
                              std::to_string(EIGEN_MINOR_VERSION);
  return {{"eigen", version, "row-major", [=]() -> std::function<void()> {
             Eigen::setNbThreads(operands.threads);
             return multiply;
           }}};
}

template std::vector<PeerPath> eigen_paths(const PeerOperands<float>&);
template std::vector<PeerPath> eigen_paths(const PeerOperands<double>&);

}  // namespace heddle::perf
