// Seeded sequences, and the plain recurrences to hold the bit-parallel ones against.
#pragma once

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

namespace heddle::test {

using Symbols = std::vector<std::uint32_t>;

/// Symbols that are multiples of `spacing`, from an alphabet of `letters`.
struct SequenceMaker {
  std::mt19937 random;
  std::uint32_t letters = 4;
  std::uint32_t spacing = 1;

  int below(std::size_t bound) { return static_cast<int>(random() % bound); }
  Symbols fresh(int size);

  /// A copy in which about `rate` of the symbols are replaced, dropped or followed by a new one.
  Symbols mutated(const Symbols& original, double rate);

  /// A copy in pieces that differ from not at all to wholly, with long gaps and runs of one symbol.
  Symbols rearranged(const Symbols& original);
};

/// Hears each row's number and values: the distance, or the symbols left out, between each pair of prefixes.
using RowListener = std::function<void(int, const std::vector<int>&)>;

/// Without substitutions, it is the sum of the lengths less twice that of the longest common subsequence.
int plain_distance(const Symbols& first, const Symbols& second, bool substitutions, const RowListener& listener = {});

/// The steps other than `=`, or -1 if the steps are no alignment of the two.
int cost_of(const std::string& steps, const Symbols& first, const Symbols& second, bool substitutions);

}  // namespace heddle::test
