// Conjugate gradients for A * x = b, where A and the preconditioner are symmetric and positive definite.
//
// An iteration takes one product and one application of the preconditioner, gathers all its sums at once, and waits for
// the device once. Convergence is reported only after b - A * x has been worked out anew and found small enough.
//
// Repeatability: the sums are added in a fixed order, so the bits repeat whenever those of the operator and the
// preconditioner do. With a matrix and the default options, that is for the same device and number of threads.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "heddle/algorithms/sparse/spmv_options.hpp"
#include "heddle/core/csr_matrix.hpp"

namespace heddle {

enum class CgStatus {
  converged,        ///< the residual is within the tolerance
  iteration_limit,  ///< it is not, after max_iterations
  stagnated,        ///< rounding keeps it above the tolerance
  breakdown,        ///< the operator or the preconditioner is not positive definite
  not_finite,       ///< a NaN or an infinity was given, or arose
};

struct CgOptions {
  /// Of |b - A * x| over |b|, in the 2-norm. In f32, little below 1e-6 can be reached.
  double tolerance = 1e-8;
  /// Ten for each row, unless given.
  std::optional<std::int64_t> max_iterations{};
};

struct CgResult {
  CgStatus status = CgStatus::converged;
  std::int64_t iterations = 0;
  double residual = 0;  ///< |b - A * x| over |b| for the x that is returned; NaN if the status is not_finite

  bool converged() const { return status == CgStatus::converged; }
};

/// The status as its enumerator is spelt.
std::string name_of(CgStatus status);

/// How the solve ended, in a sentence.
std::string describe(const CgResult& result);

/// What is made of a matrix.
struct CgSetup {
  bool jacobi = true;  ///< whether its diagonal is the preconditioner; otherwise there is none
  SpmvOptions product{};
};

/// Queues y = A * x on `space`, overwriting y, which may hold anything. It need not wait, and may throw.
template <class Space, class Scalar = double>
using LinearOperator =
    std::function<void(const Space& space, const Array<const Scalar, Space>& x, const Array<Scalar, Space>& y)>;

/// What joins one process's rows to the others' in a distributed solve. Any member may be left empty. Every process
/// makes the same calls in the same order, one without rows too.
template <class Space, class Scalar = double>
struct CgCoupling {
  /// Replaces each of `count` numbers in host memory by its sum over the processes, with the same bits in all.
  std::function<void(double* sums, int count)> combine;

  /// Called before the plan's own product: starts to send x. It may read x at `sent_rows` only, and only that much of
  /// x stays unchanged until `finish`.
  std::function<void(const Space& space, const Array<const Scalar, Space>& x)> start;
  std::vector<std::int32_t> sent_rows;

  /// Called after it: adds the product of the other processes' columns to y, at `coupled_rows` only.
  std::function<void(const Space& space, const Array<Scalar, Space>& y)> finish;
  std::vector<std::int32_t> coupled_rows;
};

namespace detail {
template <class Space, class Scalar>
class CgState;
}

/// An operator, a preconditioner and the work vectors, ready for many solves. Two of its solves must not run at once.
template <class Space, class Scalar = double>
class CgPlan {
  static_assert(std::is_same_v<Scalar, float> || std::is_same_v<Scalar, double>, "Scalar is float or double");

 public:
  template <class Offset>
  using Matrix = CsrMatrix<typename Space::memory_space, Scalar, Offset>;
  using Input = Array<const Scalar, Space>;
  using Output = Array<Scalar, Space>;
  using Operator = LinearOperator<Space, Scalar>;

  /// Plans the product of a matrix that stores both triangles, and shares ownership of its views. Throws as SpmvPlan
  /// does, and OperandError if the matrix is not square.
  CgPlan(const Space& space, const Matrix<std::int32_t>& matrix, const CgSetup& setup = {});
  CgPlan(const Space& space, const Matrix<std::int64_t>& matrix, const CgSetup& setup = {});

  /// For the caller's own operator on vectors of `rows` elements, at first without a preconditioner.
  CgPlan(const Space& space, std::int32_t rows, Operator multiply);

  CgPlan(CgPlan&&) noexcept;
  CgPlan& operator=(CgPlan&&) noexcept;
  ~CgPlan();

  /// Makes `apply`, which works out y = inverse(M) * x, the preconditioner. An empty function means none.
  void set_preconditioner(const Space& space, Operator apply);

  /// Makes division by `diagonal` the preconditioner. It is read now.
  void set_jacobi(const Space& space, const Input& diagonal);

  /// Makes the plan one part of a larger system, its matrix or operator being the block on the diagonal.
  void set_coupling(const Space& space, CgCoupling<Space, Scalar> coupling);

  /// Takes new values for the matrix's pattern, and their diagonal if that is the preconditioner.
  void update_values(const Space& space, const Input& values);

  /// Improves x, which holds the first guess, and waits for the result. If b is zero, x becomes zero. A solve that does
  /// not converge says why in its result, and leaves its last iterate in x. It allocates no view. Throws OperandError
  /// if a size or an option is wrong, or b and x overlap.
  CgResult solve(const Space& space, const Input& b, const Output& x, const CgOptions& options = {});

  /// How the matrix is stored and the kernels are fused, in words.
  std::string explanation() const;

  /// The bytes that one iteration must move, apart from those of the caller's own functions.
  std::size_t bytes_moved() const;

 private:
  std::unique_ptr<detail::CgState<Space, Scalar>> state_;
};

/// Plans with Jacobi and solves once.
template <class Space, class Scalar, class Offset>
CgResult cg(const Space& space, const CsrMatrix<typename Space::memory_space, Scalar, Offset>& matrix,
            const typename CgPlan<Space, Scalar>::Input& b, const typename CgPlan<Space, Scalar>::Output& x,
            const CgOptions& options = {}) {
  return CgPlan<Space, Scalar>(space, matrix).solve(space, b, x, options);
}

}  // namespace heddle
