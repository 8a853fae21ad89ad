// The sparse product y = alpha * A * x + beta * y, real or complex, with A or its transpose, for one vector or several.
//
// With beta = 0, y is overwritten, NaN included; with alpha = 0, neither A nor x is read. An infinity or NaN in x
// reaches only the rows that store its column. x and y must not overlap.
//
// Repeatability: the same matrix, options, device and number of threads give the same bits, from call to call and from
// run to run. The exceptions are the variants that add with atomics (coo, hyb, hyb_recursive), kokkos_kernels, which
// makes no promise, and timed, whose choice may change between plans.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <type_traits>

#include "heddle/algorithms/sparse/spmv_options.hpp"
#include "heddle/algorithms/sparse/vectors.hpp"
#include "heddle/core/complex_matrix.hpp"

namespace heddle {

namespace detail {
template <class Space, class Scalar>
class SpmvFormat;
template <class Space, class Scalar>
class GeneralProduct;
struct FormatOfPlan;
}  // namespace detail

/// A matrix prepared for many products. It shares ownership of the matrix's views and owns what it converts.
template <class Space, class Scalar = double, class Offset = std::int32_t>
class SpmvPlan {
  static_assert(std::is_same_v<detail::RealOf<Scalar>, float> || std::is_same_v<detail::RealOf<Scalar>, double>,
                "Scalar is float, double or a Kokkos::complex of either");
  static_assert(std::is_same_v<Offset, std::int32_t> || std::is_same_v<Offset, std::int64_t>,
                "Offset is std::int32_t or std::int64_t");

 public:
  using Matrix = CsrMatrix<typename Space::memory_space, Scalar, Offset>;
  using Input = Array<const Scalar, Space>;
  using Output = Array<Scalar, Space>;

  /// Throws OperandError if the offsets or columns are out of range, and Declined if the variant does not suit.
  SpmvPlan(const Space& space, const Matrix& matrix, const SpmvOptions& options = {});
  SpmvPlan(SpmvPlan&&) noexcept;
  SpmvPlan& operator=(SpmvPlan&&) noexcept;
  ~SpmvPlan();

  /// Queues the product on `space`; it neither allocates nor fences. A plan has one workspace, so two of its products
  /// must not run at once. Throws OperandError if x or y has the wrong size.
  void apply(const Space& space, Scalar alpha, const Input& x, Scalar beta, const Output& y) const;

  /// The same for a vector in each column of two views of rank 2, of any layouts, and for strided views of rank 1. The
  /// matrix is read from memory once for several vectors. The last bits may depend on the layouts.
  template <class X, class Y, class = detail::IfVectors<X, Y>>
  void apply(const Space& space, Scalar alpha, const X& x, Scalar beta, const Y& y) const {
    apply_to(space, operands_for(alpha, x, beta, y));
  }

  /// Takes new values for the same pattern without analysing it again. Call it too after changing the old values in
  /// place, since most variants work on a copy.
  void update_values(const Space& space, const Input& values);

  /// The variant that runs: never `automatic` or `timed`.
  SpmvVariant variant() const { return variant_; }

  /// Why this variant was chosen and how it stores the matrix, in words.
  std::string explanation() const;

  /// The bytes that one product with beta = 0 must move: the stored matrix, x once, and each pass over y.
  std::size_t bytes_moved() const;

  /// The last two for a product of these views.
  template <class X, class Y, class = detail::IfVectors<X, Y>>
  std::string explanation(const X& x, const Y& y) const {
    return explanation_for(operands_for(1, x, 0, y));
  }
  template <class X, class Y, class = detail::IfVectors<X, Y>>
  std::size_t bytes_moved(const X& x, const Y& y) const {
    return bytes_for(operands_for(1, x, 0, y));
  }

  /// As it was given, whatever the operation.
  const Matrix& matrix() const { return matrix_; }

 private:
  friend struct detail::FormatOfPlan;

  template <class X, class Y>
  static detail::VectorOperands<Scalar> operands_for(Scalar alpha, const X& x, Scalar beta, const Y& y) {
    return {alpha, detail::vectors_in<const Scalar, Space>(x), beta, detail::vectors_in<Scalar, Space>(y)};
  }

  bool uses_format(const detail::VectorOperands<Scalar>& operands) const;
  std::string explanation_for(const detail::VectorOperands<Scalar>& operands) const;
  void apply_to(const Space& space, const detail::VectorOperands<Scalar>& operands) const;
  std::size_t bytes_for(const detail::VectorOperands<Scalar>& operands) const;

  Matrix matrix_;
  Matrix factor_;                       // the matrix, or its transpose
  Array<const Offset, Space> sources_;  // where each of the transpose's entries is in the matrix
  SpmvOptions options_;
  SpmvVariant variant_;
  std::string reason_;
  std::unique_ptr<detail::SpmvFormat<Space, Scalar>> format_;  // none if complex
  std::unique_ptr<detail::GeneralProduct<Space, Scalar>> general_;
};

/// One product straight from the compressed rows, with no analysis, allocation or fence. The pattern is trusted.
template <class Space, class Scalar, class Offset>
void spmv(const Space& space, typename SpmvPlan<Space, Scalar, Offset>::Output::value_type alpha,
          const CsrMatrix<typename Space::memory_space, Scalar, Offset>& matrix,
          const typename SpmvPlan<Space, Scalar, Offset>::Input& x,
          typename SpmvPlan<Space, Scalar, Offset>::Output::value_type beta,
          const typename SpmvPlan<Space, Scalar, Offset>::Output& y);

}  // namespace heddle
