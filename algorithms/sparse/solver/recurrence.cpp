// The textbook method needs the sums of the new residual before it can turn, and those of the product before it can
// step. Both forms here need one round of sums instead. With a diagonal preconditioner, the next z * r is predicted by
// expanding it, which serves for beta only, and then summed with the rest. The caller's preconditioner is applied to r
// alone, in case it is not exactly linear, so there A * z is formed and A * p follows by a recurrence of its own.
#include "heddle/algorithms/sparse/solver/recurrence.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <limits>

namespace heddle {
namespace detail {
namespace {

constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

class Recurrence {
 public:
  Recurrence(CgVectors& vectors, bool diagonal, bool single)
      : vectors_(vectors), diagonal_(diagonal), single_(single) {}

  CgResult run(const CgOptions& options) {
    const CgSums given = vectors_.measure();
    const double magnitude = given.of[given::magnitude];
    if (!std::isfinite(magnitude)) return {CgStatus::not_finite, 0, not_a_number};
    if (magnitude == 0) {
      vectors_.clear_x();
      return {};
    }
    limit_ = options.max_iterations.value_or(10 * static_cast<std::int64_t>(given.of[given::rows]));
    // A power of two that brings b near 1 changes no digit, and keeps squares from leaving the range.
    const double scale =
        std::ldexp(1.0, std::clamp(std::ilogb(given.of[given::rows]) - std::ilogb(magnitude), -1000, 1000));

    std::optional<CgStatus> failure;
    if (given.of[given::bad_weights] != 0) failure = CgStatus::breakdown;
    double before = std::numeric_limits<double>::infinity();
    for (bool first = true;; first = false) {
      const CgSums sums = vectors_.restart(scale, first && given.of[given::guessed] == 0);
      const double b_norm = std::sqrt(sums.of[restarted::b_b]);
      const double residual = std::sqrt(sums.of[restarted::r_r]) / b_norm;
      if (residual <= options.tolerance) return {CgStatus::converged, iterations_, residual};
      if (!std::isfinite(residual) || failure == CgStatus::not_finite)
        return {CgStatus::not_finite, iterations_, not_a_number};
      if (failure) return {*failure, iterations_, residual};
      if (iterations_ >= limit_) return {CgStatus::iteration_limit, iterations_, residual};
      if (residual > least_progress * before) return {CgStatus::stagnated, iterations_, residual};
      if (!first) before = residual;
      // The true residual cannot follow the recurrence further than rounding allows. Where it has once fallen short,
      // aim lower.
      const double goal = b_norm * std::max(options.tolerance / (first ? 1 : 4), epsilon() * residual);
      Move owed;
      failure = diagonal_ ? iterate_with_diagonal(goal * goal, owed) : iterate_with_function(goal * goal);
      vectors_.correct(owed, scale);
    }
  }

 private:
  static constexpr double least_progress = 0.9;  // from one restart to the next

  double rounded(double value) const { return single_ ? static_cast<float>(value) : value; }
  double epsilon() const {
    return single_ ? std::numeric_limits<float>::epsilon() : std::numeric_limits<double>::epsilon();
  }

  static bool finite(const CgSums& sums) {
    return std::all_of(sums.of, sums.of + CgSums::count, [](double sum) { return std::isfinite(sum); });
  }

  // Each of these two goes on until the recurrence's r * r is within `goal` or the limit is reached; otherwise it
  // returns why not. `owed` is what the correction still lacks.
  std::optional<CgStatus> iterate_with_diagonal(double goal, Move& owed) {
    // The last direction is (p - z) / beta, so every other iteration can leave the correction in memory. Above this
    // beta, that rounds a step by at most about 8 units in the last place.
    constexpr double least_beta = 1.0 / 64;
    double alpha = 0;
    double beta = 0;
    for (bool first = true;; first = false) {
      const bool put_off = owed.of_z == 0 && beta >= least_beta;
      const CgSums sums = vectors_.step_and_turn(put_off ? Move{} : owed, alpha, beta);
      owed = put_off ? Move{alpha / beta, -alpha / beta} : Move{};
      const double r_r = sums.of[stepped::r_r];
      const double z_r = sums.of[stepped::z_r];
      if (!first && r_r <= goal) return std::nullopt;
      if (!finite(sums)) return CgStatus::not_finite;
      if (z_r <= 0 || sums.of[stepped::p_s] <= 0) return CgStatus::breakdown;
      alpha = rounded(z_r / sums.of[stepped::p_s]);
      owed.of_p += alpha;
      // Foreseeing the last residual saves the product of a direction that would not be used.
      const double next_r_r = r_r - alpha * (2 * sums.of[stepped::r_s] - alpha * sums.of[stepped::s_s]);
      if (++iterations_ >= limit_ || next_r_r + 16 * epsilon() * r_r <= goal) return std::nullopt;
      beta = rounded(std::max(0.0, 1 - alpha * (2 * sums.of[stepped::z_s] - alpha * sums.of[stepped::s_w_s]) / z_r));
    }
  }

  std::optional<CgStatus> iterate_with_function(double goal) {
    double alpha = 0;
    double beta = 0;
    double previous_z_r = 0;
    for (bool first = true;; first = false) {
      const CgSums sums = vectors_.turn_and_step(alpha, beta);
      if (!first) ++iterations_;
      if (!first && sums.of[stepped::r_r] <= goal) return std::nullopt;
      if (!finite(sums)) return CgStatus::not_finite;
      if (iterations_ >= limit_) return std::nullopt;
      const double z_r = sums.of[stepped::z_s];
      beta = first ? 0 : z_r / previous_z_r;
      const double curvature = sums.of[stepped::p_s] - (first ? 0 : beta * z_r / alpha);
      if (z_r <= 0 || curvature <= 0) return CgStatus::breakdown;
      alpha = rounded(z_r / curvature);
      previous_z_r = z_r;
    }
  }

  CgVectors& vectors_;
  bool diagonal_;
  bool single_;
  std::int64_t iterations_ = 0;
  std::int64_t limit_ = 0;
};

}  // namespace

CgResult run_recurrence(CgVectors& vectors, bool diagonal_preconditioner, bool single, const CgOptions& options) {
  if (!(options.tolerance >= 0)) throw OperandError("the tolerance must be a number from 0 up");
  if (options.max_iterations.value_or(0) < 0) throw OperandError("max_iterations must not be negative");
  return Recurrence(vectors, diagonal_preconditioner, single).run(options);
}

}  // namespace detail

std::string name_of(CgStatus status) {
  constexpr std::array names{"converged", "iteration_limit", "stagnated", "breakdown", "not_finite"};
  return names.at(static_cast<std::size_t>(status));
}

std::string describe(const CgResult& result) {
  std::array<char, 32> digits{};
  std::snprintf(digits.data(), digits.size(), "%.3g", result.residual);
  const std::string residual = digits.data();
  const std::string after =
      " after " + std::to_string(result.iterations) + (result.iterations == 1 ? " iteration" : " iterations");
  switch (result.status) {
    case CgStatus::converged:
      return "it converged" + after + ", to a residual of " + residual;
    case CgStatus::iteration_limit:
      return "it did not converge: the residual is still " + residual + after;
    case CgStatus::stagnated:
      return "it did not converge: rounding keeps the residual at " + residual + after;
    case CgStatus::breakdown:
      return "it broke down" + after + ": the matrix or the preconditioner is not positive definite";
    default:
      return "it met a NaN or an infinity" + after;
  }
}

}  // namespace heddle
