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

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row, CgSums& sums) const {
    sums.of[given::magnitude] += larger(b[row], -b[row]);
  }
};

/// s holds A * x.
template <class Scalar>
struct RestartRow {
  static constexpr const char* label = "heddle::cg::residual";
  double scale;
  const Scalar* b;
  Scalar* correction;
  Scalar* r;
  Scalar* p;
  Scalar* s;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row, CgSums& sums) const {
    const double given = scale * b[row];
    const double residual = given - scale * s[row];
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
  const Scalar* correction;
  Scalar* x;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t row, CgSums&) const {
    x[row] = static_cast<Scalar>(x[row] + factor * correction[row]);
  }
};

}  // namespace heddle::detail
