// What is done to each row before and after the iterations, by the pass EachRow.
#pragma once

#include <cstdint>

#include "heddle/algorithms/sparse/solver/passes.hpp"

namespace heddle::detail {

/// The diagonal of a matrix, in which a repeated column counts each time.
template <class Scalar>
struct TakeDiagonal {
  static constexpr const char* label = "heddle::cg::diagonal";
  CsrArrays<Scalar> matrix;
  Scalar* diagonal;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row, CgSums&) const {
    Scalar sum = 0;
    for (std::int64_t at = matrix.start(row), end = matrix.start(row + 1); at < end; ++at) {
      if (matrix.columns[at] == row) sum += matrix.values[at];
    }
    diagonal[row] = sum;
  }
};

template <class Scalar>
struct InvertDiagonal {
  static constexpr const char* label = "heddle::cg::weights";
  enum { not_positive, unlike_first };
  const Scalar* diagonal;
  Scalar* weights;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row, CgSums& sums) const {
    weights[row] = 1 / diagonal[row];
    sums.of[not_positive] += diagonal[row] <= 0 ? 1 : 0;
    sums.of[unlike_first] += diagonal[row] != diagonal[0] ? 1 : 0;
  }
};

template <class Scalar>
struct MeasureRow {
  static constexpr const char* label = "heddle::cg::measure";
  const Scalar* b;
  const Scalar* x;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row, CgSums& sums) const {
    sums.of[given::magnitude] += larger(b[row], -b[row]);
    sums.of[given::guessed] += x[row] != 0 ? 1 : 0;
  }
};

/// s holds A * x, unless x is zero.
template <class Scalar>
struct RestartRow {
  static constexpr const char* label = "heddle::cg::residual";
  double scale;
  bool x_is_zero;
  const Scalar* b;
  Scalar* correction;
  Scalar* r;
  Scalar* p;
  Scalar* s;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row, CgSums& sums) const {
    const double given = scale * b[row];
    const double residual = x_is_zero ? given : given - scale * s[row];
    sums.of[restarted::r_r] += residual * residual;
    sums.of[restarted::b_b] += given * given;
    r[row] = static_cast<Scalar>(residual);
    correction[row] = p[row] = s[row] = 0;
  }
};

template <class Scalar>
struct CorrectRow {
  static constexpr const char* label = "heddle::cg::correct";
  double factor;
  Move move;
  const Scalar* correction;
  const Scalar* r;
  const Scalar* p;
  Weights<Scalar> weights;
  Scalar* x;

  // After a NaN, p and r may be spoilt although the correction is not.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row, CgSums&) const {
    double step = move.of_p != 0 ? move.of_p * p[row] : 0;
    if (move.of_z != 0) step += move.of_z * (*weights.at(row) * r[row]);
    x[row] = static_cast<Scalar>(x[row] + factor * (correction[row] + step));
  }
};

}  // namespace heddle::detail
