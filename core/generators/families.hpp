// The generators themselves. Their arguments are already checked.
#pragma once

#include <cstdint>

#include "heddle/core/assemble.hpp"
#include "heddle/core/generators/recipe.hpp"
#include "heddle/core/hash.hpp"

namespace heddle::detail {

struct Randomness {
  std::uint64_t seed;
  bool constant;  ///< whether values are all alike

  /// Bits that depend on a purpose and on a pair of numbers.
  std::uint64_t bits(int purpose, std::uint64_t first, std::uint64_t second) const {
    return draw(seed * 8 + purpose, (first << 32) + second + (first >> 32) * 0x9E3779B97F4A7C15);
  }

  /// An entry's size, in [0.5, 1.5). It has 52 random bits, and the sum is exact with or without fused operations.
  double weight(std::int64_t row, std::int64_t column) const {
    return constant ? 1 : 0.5 + static_cast<double>(bits(0, row, column) >> 12) * 0x1p-52;
  }
};

/// The recipe's `fill` for entries that are their weights.
inline auto weights_from(const Randomness& random) {
  return [=](std::int64_t row, const Recipe::Columns& columns, double* values) {
    for (const std::int64_t column : columns) *values++ = random.weight(row, column);
  };
}

template <class DrawPair>
Recipe drawn_recipe(std::int64_t rows, std::int64_t draws, const Randomness& random, const DrawPair& draw_pair) {
  return {rows, {}, weights_from(random), draws, [=](std::int64_t index) -> DrawnPair {
            return draw_pair(draw(random.seed * 8 + 1, index));
          }};
}

/// The whole of a matrix that is given by rows, and of one that is given by draws.
HostMatrix from_rows(const Recipe& recipe);
HostMatrix from_draws(const Recipe& recipe);

// Symmetric positive definite.
Recipe stencil(int points, std::int32_t side, const Randomness& random);
Recipe finite_elements(std::int32_t side, std::int32_t block, const Randomness& random);

// Unsymmetric.
Recipe banded(std::int32_t rows, std::int32_t half_width, std::int32_t per_row, const Randomness& random);
Recipe hubs(std::int32_t rows, std::int32_t count, const Randomness& random);
Recipe uniform(int scale, std::int32_t degree, const Randomness& random);
Recipe rmat(int scale, std::int32_t degree, const Randomness& random);

}  // namespace heddle::detail
