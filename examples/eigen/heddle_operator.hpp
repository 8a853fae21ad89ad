// A Heddle plan as the matrix of Eigen's iterative solvers, which ask of it only its size and its product.
#pragma once

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>
#include <heddle/algorithms/sparse/spmv.hpp>

class HeddleOperator;

template <>
struct Eigen::internal::traits<HeddleOperator> : traits<Eigen::SparseMatrix<double>> {};

class HeddleOperator : public Eigen::EigenBase<HeddleOperator> {
  using Space = Kokkos::DefaultHostExecutionSpace;
  template <class Element>
  using Span = Kokkos::View<Element*, Kokkos::HostSpace>;

 public:
  using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
  using Scalar = double;
  using RealScalar = double;
  using StorageIndex = int;
  static constexpr int ColsAtCompileTime = Eigen::Dynamic;
  static constexpr int MaxColsAtCompileTime = Eigen::Dynamic;

  /// The plan reads the matrix's own arrays, so the matrix must outlive it.
  explicit HeddleOperator(Matrix& matrix) : plan_(space_, borrow(matrix)) {}

  Eigen::Index rows() const { return plan_.matrix().rows(); }
  Eigen::Index cols() const { return plan_.matrix().columns(); }

  Eigen::VectorXd operator*(const Eigen::Ref<const Eigen::VectorXd>& x) const {
    Eigen::VectorXd y(rows());
    plan_.apply(space_, 1, Span<const double>(x.data(), x.size()), 0, Span<double>(y.data(), y.size()));
    space_.fence();
    return y;
  }

 private:
  static heddle::CsrMatrix<Kokkos::HostSpace, double, int> borrow(Matrix& matrix) {
    matrix.makeCompressed();
    return {static_cast<int>(matrix.rows()), static_cast<int>(matrix.cols()),
            Span<int>(matrix.outerIndexPtr(), matrix.rows() + 1), Span<int>(matrix.innerIndexPtr(), matrix.nonZeros()),
            Span<double>(matrix.valuePtr(), matrix.nonZeros())};
  }

  Space space_;
  heddle::SpmvPlan<Space> plan_;
};
