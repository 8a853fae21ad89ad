// Conjugate gradients on MKL's sparse product, BLAS and vector functions. Each path of the product is tried with its
// fused dot product too. MKL's own solver, dcg, is this loop with the product left to the caller.
#include <algorithm>
#include <cstdlib>
#include <utility>

#include <sys/mman.h>

#include "heddle/perf/peers/mkl_matrix.hpp"
#include "heddle/perf/peers/solver/cg_peer.hpp"

namespace heddle::perf {
namespace {

template <class Scalar>
struct MklSteps {
  MklSteps(const PeerOperands<Scalar>& operands, const MklPath& path)
      : a(operands), with_dot(path.with_dot), matrix(operands, path, expected_calls) {
    // In huge pages, as Heddle's vectors are.
    constexpr std::size_t page = 2 << 20;
    const std::size_t stride = (a.rows / 64 + 1) * std::size_t{64};
    const std::size_t bytes = (5 * stride * sizeof(Scalar) / page + 1) * page;
    memory.reset(static_cast<Scalar*>(std::aligned_alloc(page, bytes)));
    if (!memory) throw std::bad_alloc();
    madvise(memory.get(), bytes, MADV_HUGEPAGE);
    Scalar* next = memory.get();
    for (Scalar** vector : {&weights, &r, &z, &p, &q}) *vector = std::exchange(next, next + stride);
#pragma omp parallel for num_threads(a.threads)
    for (std::int32_t row = 0; row < a.rows; ++row) {
      const std::int32_t* end = a.indices + a.offsets[row + 1];
      const std::int32_t* diagonal = std::find(a.indices + a.offsets[row], end, row);
      weights[row] = diagonal != end ? 1 / a.values[diagonal - a.indices] : 1;
    }
  }

  std::int64_t solve(double tolerance, std::int64_t limit) {
#pragma omp parallel for num_threads(a.threads)
    for (std::int32_t row = 0; row < a.rows; ++row) {
      x[row] = p[row] = 0;
      r[row] = a.x[row];
    }
    return textbook_cg(*this, tolerance, limit);
  }

  void precondition() const { mkl_routine<Scalar>(vsMul, vdMul)(a.rows, weights, r, z); }
  double dot(const Scalar* u, const Scalar* v) const {
    return mkl_routine<Scalar>(cblas_sdot, cblas_ddot)(a.rows, u, 1, v, 1);
  }
  void axpy(Scalar alpha, const Scalar* u, Scalar* v) const {
    mkl_routine<Scalar>(cblas_saxpy, cblas_daxpy)(a.rows, alpha, u, 1, v, 1);
  }
  void axpby(Scalar alpha, const Scalar* u, Scalar beta, Scalar* v) const {
    mkl_routine<Scalar>(cblas_saxpby, cblas_daxpby)(a.rows, alpha, u, 1, beta, v, 1);
  }
  double multiply_and_dot() const {
    if (with_dot) return matrix.multiply_and_dot(p, q);
    matrix.multiply(p, q);
    return dot(p, q);
  }

  static constexpr int expected_calls = 1000;
  PeerOperands<Scalar> a;
  bool with_dot;
  MklMatrix<Scalar> matrix;
  std::unique_ptr<Scalar, void (*)(void*)> memory{nullptr, std::free};
  Scalar* x = a.y;
  Scalar* weights = nullptr;
  Scalar* r = nullptr;
  Scalar* z = nullptr;
  Scalar* p = nullptr;
  Scalar* q = nullptr;
};

}  // namespace

template <class Scalar>
std::vector<SolverPath> mkl_solvers(const PeerOperands<Scalar>& operands) {
  const std::string version = start_mkl(operands.threads);
  std::vector<SolverPath> solvers;
  std::vector<MklPath> paths = mkl_paths_for(operands);
  // A short solve does not repay mkl_sparse_optimize.
  paths.push_back({"plain CSR, symmetric", SPARSE_MATRIX_TYPE_SYMMETRIC, false});
  if (operands.block_size > 1)
    paths.push_back({"optimized, symmetric BSR", SPARSE_MATRIX_TYPE_SYMMETRIC, true, operands.block_size});
  for (MklPath path : paths) {
    for (const bool with_dot : {false, true}) {
      path.with_dot = with_dot;
      solvers.push_back({"mkl", version, path.name + (with_dot ? ", dotmv" : ""), [=]() -> PeerSolve {
                           const auto steps = std::make_shared<MklSteps<Scalar>>(operands, path);
                           return
                               [steps](double tolerance, std::int64_t limit) { return steps->solve(tolerance, limit); };
                         }});
    }
  }
  return solvers;
}

template std::vector<SolverPath> mkl_solvers(const PeerOperands<float>&);
template std::vector<SolverPath> mkl_solvers(const PeerOperands<double>&);

}  // namespace heddle::perf
