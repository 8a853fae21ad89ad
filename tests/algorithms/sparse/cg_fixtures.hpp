// The textbook's conjugate gradients, and a plan's on plain numbers.
#pragma once

#include <numeric>

#include "heddle/algorithms/sparse/cg.hpp"
#include "heddle/tests/algorithms/sparse/fixtures.hpp"

namespace heddle::test {

struct Solved {
  CgResult result;
  Numbers x;
};

inline double dot(const Numbers& a, const Numbers& b) { return std::inner_product(a.begin(), a.end(), b.begin(), 0.0); }

inline Numbers times(const HostMatrix& a, const Numbers& x) { return reference_product(a, 1, x, 0, x); }

inline double residual_of(const HostMatrix& a, const Numbers& b, const Numbers& x) {
  const Numbers r = reference_product(a, -1, x, 1, b);
  return std::sqrt(dot(r, r) / dot(b, b));
}

/// The largest difference over the largest expected element; infinite if there is a NaN.
inline double distance(const Numbers& got, const Numbers& expected) {
  double apart = 0;
  double size = 0;
  for (std::size_t row = 0; row < got.size(); ++row) {
    apart = std::isnan(got[row]) ? infinity : std::max(apart, std::abs(got[row] - expected[row]));
    size = std::max(size, std::abs(expected[row]));
  }
  return apart / size;
}

inline Numbers diagonal_of(const HostMatrix& a) {
  const std::int64_t* offsets = a.row_offsets().data();
  const std::int32_t* columns = a.column_indices().data();
  Numbers diagonal(a.rows());
  for (int row = 0; row < a.rows(); ++row)
    diagonal[row] = a.values()[std::find(columns + offsets[row], columns + offsets[row + 1], row) - columns];
  return diagonal;
}

/// From x = 0.
inline Solved textbook(const HostMatrix& a, const Numbers& b, const CgOptions& options = {}, bool jacobi = true) {
  const Numbers diagonal = jacobi ? diagonal_of(a) : Numbers(b.size(), 1);
  Solved solved{{}, Numbers(b.size())};
  Numbers r = b;
  Numbers z = b;
  Numbers p(b.size());
  for (double previous = infinity; solved.result.iterations < options.max_iterations.value_or(10000) &&
                                   dot(r, r) > options.tolerance * options.tolerance * dot(b, b);
       ++solved.result.iterations) {
    std::transform(r.begin(), r.end(), diagonal.begin(), z.begin(), std::divides<>());
    const double z_r = dot(z, r);
    for (std::size_t row = 0; row < b.size(); ++row) p[row] = z[row] + z_r / previous * p[row];
    const Numbers s = times(a, p);
    const double alpha = z_r / dot(p, s);
    for (std::size_t row = 0; row < b.size(); ++row) {
      solved.x[row] += alpha * p[row];
      r[row] -= alpha * s[row];
    }
    previous = z_r;
  }
  return solved;
}

template <class Scalar = double, class Offset = std::int32_t, class Space>
CgPlan<Space, Scalar> cg_plan(const Space& space, const HostMatrix& a, const CgSetup& setup = {}) {
  return {space, convert<Scalar, Offset>(space, a), setup};
}

template <class Space, class Scalar>
Solved solve(const Space& space, CgPlan<Space, Scalar>& plan, const Numbers& b, const CgOptions& options = {},
             const Numbers& guess = {}) {
  const auto x = upload<Scalar>(space, guess.empty() ? Numbers(b.size()) : guess);
  const CgResult result = plan.solve(space, upload<Scalar>(space, b), x, options);
  return {result, download(space, x)};
}

/// The matrix with each value replaced by change(row, column, value).
inline HostMatrix changed(const HostMatrix& a, const std::function<double(int, int, double)>& change) {
  const double* next = a.values().data();
  return with_values(a, [&](int row, int column) { return change(row, column, *next++); });
}

}  // namespace heddle::test
