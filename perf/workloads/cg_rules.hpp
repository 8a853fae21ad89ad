// The options of a cg run and the verdict on its answer, for one process or several.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>
#include <string>
#include <vector>

#include "heddle/algorithms/sparse/cg.hpp"
#include "heddle/perf/protocol.hpp"

namespace heddle::perf {

inline std::vector<OptionInfo> cg_option_infos() {
  return {{"--rhs", "FILE", "b, a number a line or Matrix Market (default: A times ones)"},
          {"--tolerance", "NUMBER", "Stop when |b - Ax| is at most this times |b| (default 1e-8; 1e-5 in f32)"},
          {"--preconditioner", "jacobi|none", "The preconditioner (default jacobi)"},
          {"--max-iterations", "COUNT", "Give up after this many (default: 10 a row)"}};
}

inline CgOptions cg_options(const Request& request) {
  CgOptions options;
  if (request.precision == "f32") options.tolerance = 1e-5;
  if (request.has("--tolerance")) options.tolerance = std::strtod(request.option("--tolerance").c_str(), nullptr);
  if (options.tolerance < 0) throw InputError("--tolerance must not be negative");
  if (request.has("--max-iterations")) options.max_iterations = std::stoll(request.option("--max-iterations"));
  return options;
}

/// `variant` names the product's.
inline CgSetup cg_setup(const Request& request, const std::string& variant = "auto") {
  CgSetup setup{request.option("--preconditioner", "jacobi") == "jacobi"};
  for (const SpmvVariantName& known : spmv_variant_names) {
    if (known.name == variant) setup.product.variant = known.variant;
  }
  return setup;
}

/// Sums of squares over rows, in extended precision. Those of several processes add up.
struct ResidualSquares {
  long double residual = 0;  ///< of b - A * x
  long double rhs = 0;
  long double rounding = 0;  ///< of the error to expect in a row of A * x, in the run's precision

  /// Adds a row of `terms` products, given their sum and the sum of their sizes.
  template <class Scalar>
  void add_row(long double b, long double sum, long double size, std::int64_t terms) {
    const long double error = std::numeric_limits<Scalar>::epsilon() / 2 * size;
    residual += (b - sum) * (b - sum);
    rhs += b * b;
    rounding += static_cast<long double>(terms) * error * error;
  }

  double relative() const { return static_cast<double>(residual == 0 ? 0 : std::sqrt(residual / rhs)); }

  /// Whether the residual is within the tolerance, as far as a solver in that precision could tell.
  bool within(double tolerance) const {
    return std::sqrt(residual) <= tolerance * std::sqrt(rhs) + std::sqrt(rounding) && std::isfinite(residual);
  }
};

/// From the operands as rounded to Scalar.
template <class Scalar>
ResidualSquares residual_squares(const HostMatrix& matrix, const double* b, const Scalar* x) {
  const detail::HostThreads threads;
  const int tasks = threads.tasks_for(matrix.entries());
  std::vector<ResidualSquares> parts(tasks);
  threads.run("heddle::residual", tasks, [&](int task) {
    const std::int64_t* offsets = matrix.row_offsets().data();
    const std::int32_t* columns = matrix.column_indices().data();
    const double* values = matrix.values().data();
    const std::int64_t rows = matrix.rows();
    ResidualSquares squares;
    for (std::int64_t row = rows * task / tasks; row < rows * (task + 1) / tasks; ++row) {
      long double sum = 0;
      long double size = 0;
      for (std::int64_t at = offsets[row]; at < offsets[row + 1]; ++at) {
        const long double product = static_cast<long double>(static_cast<Scalar>(values[at])) * x[columns[at]];
        sum += product;
        size += std::abs(product);
      }
      squares.add_row<Scalar>(static_cast<Scalar>(b[row]), sum, size, offsets[row + 1] - offsets[row]);
    }
    parts[task] = squares;
  });
  ResidualSquares all;
  for (const ResidualSquares& part : parts)
    all = {all.residual + part.residual, all.rhs + part.rhs, all.rounding + part.rounding};
  return all;
}

/// Fills in the run's result and verdict.
inline void judge_cg(Run& run, const CgResult& result, const CgOptions& options, const ResidualSquares& squares) {
  run.result = {{"converged", result.converged()},
                {"status", name_of(result.status)},
                {"iterations", result.iterations},
                {"residual", result.residual}};
  run.mismatch = result.converged() ? "" : describe(result);
  // A zero b has the answer zero, whatever the matrix holds.
  const bool trivial = squares.rhs == 0 && result.iterations == 0 && std::isnan(squares.residual);
  if (result.converged() && !trivial && !squares.within(options.tolerance)) {
    std::ostringstream text;
    text << "the true residual is " << squares.relative() << ", above the tolerance of " << options.tolerance;
    run.mismatch = text.str();
  }
  run.verified = run.mismatch.empty();
}

inline void count_cg_work(Run& run, const CgResult& result, const HostMatrix& matrix, std::size_t bytes_per_iteration) {
  constexpr double flops_per_row = 23;  // 7 to update and 16 to sum
  const auto steps = static_cast<double>(std::max<std::int64_t>(result.iterations, 1));
  run.flops = steps * (2.0 * matrix.entries() + flops_per_row * matrix.rows());
  run.bytes = steps * static_cast<double>(bytes_per_iteration);
}

}  // namespace heddle::perf
