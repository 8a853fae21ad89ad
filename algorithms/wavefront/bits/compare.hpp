// One comparison, from the sequences on the host to the distance and the alignment.
#pragma once

#include <cstdint>
#include <string>

#include "heddle/algorithms/wavefront/bits/engine.hpp"
#include "heddle/algorithms/wavefront/bits/pair.hpp"
#include "heddle/algorithms/wavefront/sequences.hpp"

namespace heddle::detail::bits {

struct Comparison {
  Measure measure;
  const Engine& engine;
  const Engine& host;  ///< for the last stages of an alignment; the same as `engine` on a CPU
  const SequenceOptions& options;
  std::string* steps = nullptr;  ///< if not null, an empty string that receives the alignment
};

/// The edit distance, or for a common subsequence the symbols of both sequences that it leaves out. Symbol is
/// std::uint8_t or std::uint32_t.
template <class Symbol>
std::int64_t distance_of(const Comparison& comparison, Pair<Symbol> pair);

/// What callers are told, given that distance and the sum of the lengths.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t score_of(Measure measure, std::int64_t distance, std::int64_t symbols) {
  return measure == Measure::lcs ? (symbols - distance) / 2 : distance;
}

}  // namespace heddle::detail::bits
