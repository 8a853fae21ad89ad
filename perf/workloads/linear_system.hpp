// The operands of A * x = b on a backend. The cg workload and its benchmark share them.
#pragma once

#include <numeric>

#include "heddle/perf/workloads/cg_rules.hpp"
#include "heddle/perf/workloads/sparse_product.hpp"

namespace heddle::perf {

inline HostMatrix load_square_matrix(const std::string& input, std::uint64_t seed) {
  HostMatrix matrix = load_matrix(input, seed);
  if (matrix.rows() != matrix.columns())
    throw InputError(input, "conjugate gradients need a square matrix, but this is " + describe_matrix(matrix));
  return matrix;
}

/// A times ones.
inline HostArray<double> row_sums(const HostMatrix& matrix) {
  HostArray<double> sums = detail::allocate<double>("heddle::b", matrix.rows());
  const double* values = matrix.values().data();
  detail::HostThreads().run_ranges("heddle::row_sums", matrix.rows(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row)
      sums[row] = std::accumulate(values + matrix.row_offsets()[row], values + matrix.row_offsets()[row + 1], 0.0);
  });
  return sums;
}

template <class Space, class Scalar>
struct LinearSystem {
  Space space;
  HostMatrix host_matrix;
  HostArray<const double> host_b;
  Array<const Scalar, Space> b;
  Array<Scalar, Space> x;

  LinearSystem(const Space& on, const HostMatrix& a, const HostArray<const double>& rhs)
      : space(on),
        host_matrix(a),
        host_b(rhs),
        b(detail::to_device(on, detail::converted<Scalar>(rhs))),
        x(detail::allocate<Scalar, Space>("heddle::x", a.rows())) {
    require_in_range<Scalar>(a.values());
    require_in_range<Scalar>(rhs);
  }

  void set_x(Scalar value) const { Kokkos::deep_copy(space, x, value); }

  ResidualSquares residual() const {
    detail::fence(space, "heddle::wait");
    return residual_squares(host_matrix, host_b.data(), detail::to_host(space, x).data());
  }
};

}  // namespace heddle::perf
