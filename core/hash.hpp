// Random numbers by position: a draw depends on its seed and its index alone, never on the threads that made it.
#pragma once

#include <cstdint>

namespace heddle::detail {

/// The SplitMix64 generator's output at a state.
constexpr std::uint64_t mix(std::uint64_t state) {
  state += 0x9E3779B97F4A7C15;
  state = (state ^ (state >> 30)) * 0xBF58476D1CE4E5B9;
  state = (state ^ (state >> 27)) * 0x94D049BB133111EB;
  return state ^ (state >> 31);
}

constexpr std::uint64_t draw(std::uint64_t seed, std::uint64_t index) { return mix(mix(seed) + index); }

/// In [0, 1).
constexpr double unit_interval(std::uint64_t bits) { return static_cast<double>(bits >> 11) * 0x1p-53; }

/// In [0, bound).
constexpr std::int32_t below(std::uint64_t bits, std::int32_t bound) {
  return static_cast<std::int32_t>((bits >> 32) * static_cast<std::uint64_t>(bound) >> 32);
}

}  // namespace heddle::detail
