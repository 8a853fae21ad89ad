// Quotients of counts and times, whose divisor may be 0 or unknown.
#pragma once

#include <optional>

namespace heddle::perf {

/// 0 where there is no whole.
inline double share_of(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// Nothing unless both are known and the second is above 0.
inline std::optional<double> quotient(std::optional<double> above, std::optional<double> below, double factor = 1) {
  return above && below && *below > 0 ? std::optional(factor * *above / *below) : std::nullopt;
}

}  // namespace heddle::perf
