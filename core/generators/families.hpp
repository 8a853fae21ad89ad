// The generators themselves. Their arguments are already checked.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "heddle/core/assemble.hpp"
#include "heddle/core/hash.hpp"

namespace heddle::detail {

struct Randomness {
  std::uint64_t seed;
  bool constant;  ///< whether values are all alike

  /// Bits that depend on a purpose and on a pair of numbers below 2^32.
  std::uint64_t bits(int purpose, std::uint64_t first, std::uint64_t second) const {
    return draw(seed * 8 + purpose, first << 32 | second);
  }

  /// An entry's size, in [0.5, 1.5). It has 52 random bits, and the sum is exact with or without fused operations.
  double weight(std::int32_t row, std::int32_t column) const {
    return constant ? 1 : 0.5 + static_cast<double>(bits(0, row, column) >> 12) * 0x1p-52;
  }
};

/// A square matrix from columns_of(row, columns), which appends them in rising order, and fill(row, columns, values).
HostMatrix from_rows(std::int32_t rows, const std::function<void(std::int32_t, std::vector<std::int32_t>&)>& columns_of,
                     const std::function<void(std::int32_t, const std::vector<std::int32_t>&, double*)>& fill);

// Symmetric positive definite.
HostMatrix stencil(int points, std::int32_t side, const Randomness& random);
HostMatrix finite_elements(std::int32_t side, std::int32_t block, const Randomness& random);

// Unsymmetric.
HostMatrix banded(std::int32_t rows, std::int32_t half_width, std::int32_t per_row, const Randomness& random);
HostMatrix hubs(std::int32_t rows, std::int32_t count, const Randomness& random);
HostMatrix uniform(int scale, std::int32_t degree, const Randomness& random);
HostMatrix rmat(int scale, std::int32_t degree, const Randomness& random);

}  // namespace heddle::detail
