// The operands of y = A * x on a backend, and the check of y. The spmv workload and its benchmark share them.
#pragma once

#include <cmath>
#include <filesystem>
#include <limits>
#include <optional>
#include <sstream>
#include <string>

#include "heddle/core/generators/generate.hpp"
#include "heddle/core/io/matrix_market.hpp"

namespace heddle::perf {

/// A file, if there is one of that name, comes before a generator.
inline bool names_generator(const std::string& input) {
  std::error_code ignored;
  const bool like_a_spec = is_generator(input) || input.find(':') < input.find_first_of("/.");
  return like_a_spec && !std::filesystem::exists(input, ignored);
}

inline HostMatrix load_matrix(const std::string& input, std::uint64_t seed) {
  return names_generator(input) ? generate_matrix(input, seed) : read_matrix_market(input);
}

inline HostArray<double> default_x(std::int32_t size) {
  HostArray<double> x = detail::allocate<double>("heddle::x", size);
  detail::HostThreads().run_ranges("heddle::default_x", size, [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t index = begin; index < end; ++index) x[index] = static_cast<double>(1 + index % 7);
  });
  return x;
}

inline std::string describe_matrix(const HostMatrix& matrix) {
  return std::to_string(matrix.rows()) + " x " + std::to_string(matrix.columns()) + ", " +
         std::to_string(matrix.entries()) + " entries";
}

/// The first row of y that is not A * x, in words. Each row is summed in extended precision from operands rounded to
/// Scalar, and may differ by the rounding that any order of summation can cause: (n + 2) eps times the sum of the sizes
/// of its n products. Where that sum overflows, an order may give an infinity or NaN.
template <class Scalar>
std::optional<std::string> first_mismatch(const HostMatrix& matrix, const double* x, const Scalar* y) {
  using Limits = std::numeric_limits<Scalar>;
  for (std::int32_t row = 0; row < matrix.rows(); ++row) {
    long double sum = 0;
    long double size = 0;
    for (std::int64_t at = matrix.row_offsets()[row]; at < matrix.row_offsets()[row + 1]; ++at) {
      const long double value = static_cast<Scalar>(matrix.values()[at]);
      const long double product = value * static_cast<Scalar>(x[matrix.column_indices()[at]]);
      sum += product;
      if (std::isfinite(product)) size += std::abs(product);
    }
    const auto terms = static_cast<long double>(matrix.row_offsets()[row + 1] - matrix.row_offsets()[row] + 2);
    const bool close = std::abs(y[row] - sum) <= terms * (Limits::epsilon() * size + Limits::denorm_min());
    const bool overflowed = size > Limits::max() && !std::isfinite(y[row]);
    if (close || overflowed || y[row] == sum || (std::isnan(y[row]) && std::isnan(sum))) continue;
    std::ostringstream text;
    text.precision(Limits::max_digits10);
    text << "y[" << row << "] is " << y[row] << ", not " << sum;
    return text.str();
  }
  return std::nullopt;
}

template <class Scalar>
void require_in_range(const HostArray<const double>& values) {
  for (std::size_t at = 0; at < values.size() && !std::is_same_v<Scalar, double>; ++at) {
    if (std::isfinite(values[at]) && std::isinf(static_cast<Scalar>(values[at]))) {
      std::ostringstream text;
      text << "the input holds " << values[at] << ", which is too large for f32; use --precision f64";
      throw InputError(text.str());
    }
  }
}

template <class Space, class Scalar, class Offset>
struct SparseProduct {
  Space space;
  HostMatrix host_matrix;
  HostArray<const double> host_x;
  CsrMatrix<typename Space::memory_space, Scalar, Offset> matrix;
  Array<const Scalar, Space> x;
  Array<Scalar, Space> y;

  SparseProduct(const Space& on, const HostMatrix& a, const HostArray<const double>& vector)
      : space(on),
        host_matrix(a),
        host_x(vector),
        matrix(convert<Scalar, Offset>(on, a)),
        x(detail::to_device(on, detail::converted<Scalar>(vector))),
        y(detail::allocate<Scalar, Space>("heddle::y", a.rows())) {
    require_in_range<Scalar>(a.values());
    require_in_range<Scalar>(vector);
    spoil_y();
  }

  void spoil_y() const {
    Kokkos::deep_copy(space, y, std::numeric_limits<Scalar>::quiet_NaN());
    wait();
  }

  void wait() const { detail::fence(space, "heddle::wait"); }

  std::optional<std::string> mismatch() const {
    return first_mismatch(host_matrix, host_x.data(), detail::to_host(space, y).data());
  }
};

}  // namespace heddle::perf
