// The two recurrences, for a word of rows at a time. Both are distances: that of the longest common subsequence allows
// no substitution, and is rows + columns - 2 * length. Neighbouring cells differ by at most one, so a column is kept as
// the differences down it, a bit or two a row, and an addition carries a run of them along in one instruction.
//
// A word's top bit holds no row. What a word hands to the one below is then the top bit of a sum, which spares the
// comparisons that SIMD instructions need to find a carry. It is the horizontal difference under the word's last row,
// and between lanes and on a tile's edge it is a `drop`: the difference is 1 - fall * drop.
#pragma once

#include <cstdint>

#include "heddle/backends/words.hpp"

namespace heddle::detail::bits {

enum class Measure { lcs, edit };

/// How much a drop of 1 takes off a difference.
KOKKOS_FORCEINLINE_FUNCTION constexpr int fall_of(Measure measure) { return measure == Measure::lcs ? 2 : 1; }

template <class Words>
constexpr int rows_per_word = 8 * sizeof(typename Words::Word) - 1;

template <class Word>
KOKKOS_FORCEINLINE_FUNCTION int count_rows(Word word) {
  const auto wide = static_cast<std::uint64_t>(word);
  return count_bits(static_cast<std::uint32_t>(wide)) + count_bits(static_cast<std::uint32_t>(wide >> 32));
}

template <Measure measure, class Words>
struct Recurrence;

/// The method of Allison and Dix, and of Hyyro.
template <class Words>
struct Recurrence<Measure::lcs, Words> {
  using Word = typename Words::Word;
  static constexpr int top = rows_per_word<Words>;
  static constexpr Word no_match = 0;
  static constexpr Word steepest_drop = 1;

  struct Carry {
    Words borrow;

    KOKKOS_FORCEINLINE_FUNCTION static Carry of(Words drop) { return {drop}; }
    KOKKOS_FORCEINLINE_FUNCTION Words drop() const { return borrow; }
  };

  Words falls;  // the rows whose distance is less than that above; in the others it is greater

  /// The column before the first. Rows of `padding` lie above the sequence, match nothing and pass a difference of 1
  /// on.
  KOKKOS_FORCEINLINE_FUNCTION static Recurrence start(Words /*padding*/) { return {Words::all(0)}; }

  KOKKOS_FORCEINLINE_FUNCTION void advance(Words matches, Carry& carry) {
    const Words difference = falls - matches.without(falls) - carry.borrow;
    carry.borrow = difference >> top;
    falls = difference & (falls | matches);
  }

  /// The same column in the lanes of `mask`, and `other` in the rest.
  KOKKOS_FORCEINLINE_FUNCTION Recurrence where(Words mask, const Recurrence& other) const {
    return {(falls & mask) | other.falls.without(mask)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Word rising(int lane) const { return ~falls[lane]; }
  KOKKOS_FORCEINLINE_FUNCTION Word falling(int lane) const { return falls[lane]; }
};

/// Myers's method in 14 operations: the sum's own carries stand in for the negative horizontal differences.
template <class Words>
struct Recurrence<Measure::edit, Words> {
  using Word = typename Words::Word;
  static constexpr int top = rows_per_word<Words>;
  // With a match in the top bit, the sum's top bit is the carry into it, whatever the state has there.
  static constexpr Word no_match = Word{1} << top;
  static constexpr Word steepest_drop = 2;

  struct Carry {
    Words negative;
    Words not_positive;

    KOKKOS_FORCEINLINE_FUNCTION static Carry of(Words drop) { return {drop >> 1, drop - (drop >> 1)}; }
    KOKKOS_FORCEINLINE_FUNCTION Words drop() const { return negative + not_positive; }
  };

  Words rises;
  Words falls;

  KOKKOS_FORCEINLINE_FUNCTION static Recurrence start(Words padding) {
    return {Words::all(~Word{0}).without(padding), padding};
  }

  KOKKOS_FORCEINLINE_FUNCTION void advance(Words matches, Carry& carry) {
    const Words sum = (matches & rises) + rises + carry.negative;
    const Words level = matches | falls;
    const Words not_positive = (matches | rises | sum).without(falls);
    const Words above = not_positive + not_positive + carry.not_positive;
    carry = {sum >> top, above >> top};
    falls = level.without(above);
    rises = above.without(level.without(sum));
  }

  KOKKOS_FORCEINLINE_FUNCTION Recurrence where(Words mask, const Recurrence& other) const {
    return {(rises & mask) | other.rises.without(mask), (falls & mask) | other.falls.without(mask)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Word rising(int lane) const { return rises[lane]; }
  KOKKOS_FORCEINLINE_FUNCTION Word falling(int lane) const { return falls[lane]; }
};

}  // namespace heddle::detail::bits
