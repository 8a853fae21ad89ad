// A row and a column below 2^scale, from 64 random bits.
#pragma once

#include <cstdint>

#include "heddle/core/generators/recipe.hpp"
#include "heddle/core/hash.hpp"

namespace heddle::detail {

struct UniformPairs {
  int scale;

  DrawnPair operator()(std::uint64_t bits) const {
    const std::uint64_t others = scale <= 32 ? bits << 32 : mix(bits);
    return {static_cast<std::int64_t>(bits >> (64 - scale)), static_cast<std::int64_t>(others >> (64 - scale))};
  }
};

/// A seeded permutation of the numbers below 2^scale: each step is one to one.
inline std::int64_t scramble(std::uint64_t vertex, int scale, std::uint64_t key) {
  const std::uint64_t mask = (std::uint64_t{1} << scale) - 1;
  for (int round = 0; round < 2; ++round, key = key >> 32 | key << 32) {
    vertex = (vertex * (key | 1) + (key >> 8)) & mask;
    vertex ^= vertex >> (scale / 2 + 1);
  }
  return static_cast<std::int64_t>(vertex);
}

/// Graph 500's probabilities for the four quadrants: 57%, 19%, 19% and 5%. As there, vertices are then renumbered, or
/// the heavy ones would share a few cache lines.
struct KroneckerPairs {
  int scale;
  std::uint64_t key;

  DrawnPair operator()(std::uint64_t state) const {
    std::uint64_t row = 0;
    std::uint64_t column = 0;
    for (int level = 0; level < scale; level += 4) {
      const std::uint64_t bits = mix(state + level);
      const std::uint64_t lower_half = reaching(bits, 76);
      row = row << 4 | nibble(lower_half);
      column = column << 4 | nibble(reaching(bits, 57) ^ lower_half ^ reaching(bits, 95));
    }
    const int spare = -scale & 3;
    return {scramble(row >> spare, scale, key), scramble(column >> spare, scale, key)};
  }

 private:
  // Each 16 bits draw a level's quadrant. This sets the lowest bit of those that reach `percent` of their range.
  static constexpr std::uint64_t reaching(std::uint64_t bits, std::uint64_t percent) {
    constexpr std::uint64_t pair = 0x100000001;
    const std::uint64_t rest = (65536 - (percent * 65536 + 99) / 100) * pair;
    return (((bits & 0xFFFF * pair) + rest) >> 16 & pair) | (((bits >> 16 & 0xFFFF * pair) + rest) & pair << 16);
  }

  // Those four bits side by side, the first level's on top.
  static constexpr std::uint64_t nibble(std::uint64_t flags) { return flags * 0x8000400020001000 >> 60; }
};

}  // namespace heddle::detail
