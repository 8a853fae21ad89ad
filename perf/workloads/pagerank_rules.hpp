// The options of a pagerank run and the verdict on its answer, for one process or several.
#pragma once

#include <cmath>
#include <cstdlib>
#include <limits>
#include <optional>
#include <sstream>
#include <string>

#include "heddle/algorithms/graph/pagerank.hpp"
#include "heddle/core/text.hpp"
#include "heddle/perf/protocol.hpp"

namespace heddle::perf {

inline PageRankOptions pagerank_options(const Request& request) {
  const auto number = [&](const std::string& flag, double otherwise, double bound, const std::string& wanted) {
    if (!request.has(flag)) return otherwise;
    const std::string text = request.option(flag);
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    if (text.empty() || *end != 0 || !(value >= 0 && value < bound) ||
        (flag == "--iterations" && value != std::floor(value)))
      throw InputError(flag + " must be " + wanted + ", not " + detail::in_quotes(text));
    return value;
  };
  PageRankOptions options;
  options.damping = number("--damping", options.damping, 1, "at least 0 and below 1");
  options.tolerance =
      number("--tolerance", options.tolerance, std::numeric_limits<double>::infinity(), "a number from 0 up");
  if (request.has("--iterations"))
    options.iterations = static_cast<int>(number("--iterations", 0, 1e9, "a whole number from 0 to 999999999"));
  return options;
}

/// Fills in the run's result and explanation, and says so if it did not converge.
inline std::optional<std::string> report_pagerank(Run& run, const PageRankResult& result,
                                                  const PageRankOptions& options, const std::string& explanation) {
  run.result = {{"iterations", std::int64_t{result.iterations}}, {"change", result.change}};
  run.explanation = explanation + (result.widened ? "; f32 was too coarse, so it ran again in f64" : "");
  if (result.converged || options.iterations) return std::nullopt;
  const bool spent = result.iterations == options.max_iterations;
  return "it did not converge: " +
         std::string(spent ? "the change is still above the tolerance"
                           : "rounding keeps the change above the tolerance") +
         " after " + std::to_string(result.iterations) + " iterations";
}

/// Sums over vertices, by which ranks are held against those of the power method: after as many steps as were asked
/// for, or else after one more. Those of several processes add up.
struct RankErrors {
  long double sum = 0;
  long double apart = 0;
  long double rounding = 0;

  /// `terms` is the vertex's in-degree. A sum's rounding errors may add up in f64, but in f32 no more than if they were
  /// random.
  void add(double rank, double expected, double terms, double epsilon) {
    sum += rank;
    apart += std::abs(rank - expected);
    rounding += std::min(1.0, std::abs(expected)) *
                (epsilon * (32 + std::sqrt(terms)) + std::numeric_limits<double>::epsilon() * terms);
  }

  std::optional<std::string> mismatch(const PageRankOptions& options) const {
    const long double noise = rounding + 1e-12;  // with that of the sum over the sinks, which is in f64
    const long double allowed = options.iterations
                                    ? noise * std::min<double>(*options.iterations + 1, 1 / (1 - options.damping))
                                    : noise + options.tolerance;
    std::ostringstream text;
    text.precision(12);
    if (!(std::abs(sum - 1) <= noise / (1 - options.damping))) {
      text << "the ranks sum to " << sum;
    } else if (!(apart <= allowed)) {
      text << (options.iterations ? "the ranks are off by " : "one more step would change the ranks by ") << apart
           << " in all, where " << allowed << " is allowed";
    } else {
      return std::nullopt;
    }
    return text.str();
  }
};

}  // namespace heddle::perf
