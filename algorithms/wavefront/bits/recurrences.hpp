// The two recurrences, for a word of rows at a time. Both are distances: that of the longest common subsequence allows
// no substitution, and is rows + columns - 2 * length. Neighbouring cells differ by at most one, so a column is kept as
// the differences down it, a bit or two a row, and an addition carries a run of them along in one instruction.
//
// A word's top bit holds no row. What a word hands to the one below is then the top bit of a sum, which spares the
// comparisons that SIMD instructions need to find a carry. It is the horizontal difference under the word's last row.
// Between lanes it is packed in one word, and on a tile's edge it is a `drop`: the difference is 1 - fall * drop.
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
  // With a match in the top bit, the sum's top bit is the carry into it, whatever the state has there.
  static constexpr Word no_match = Word{1} << top;
  static constexpr Word steepest_drop = 1;

  struct Carry {
    Words negative;

    KOKKOS_FORCEINLINE_FUNCTION static Carry of(Words packed) { return {packed}; }
    KOKKOS_FORCEINLINE_FUNCTION Words packed() const { return negative; }
    KOKKOS_FORCEINLINE_FUNCTION static Word from_drop(Word drop) { return drop << top; }
    KOKKOS_FORCEINLINE_FUNCTION static Word to_drop(Word packed) { return packed >> top; }
  };

  Words rises;  // the rows whose distance is greater than that above; in the others it is less

  /// The column before the first. Rows of `padding` lie above the sequence, match nothing and pass a difference of 1
  /// on.
  KOKKOS_FORCEINLINE_FUNCTION static Recurrence start(Words /*padding*/) { return {Words::all(~Word{0})}; }

  KOKKOS_FORCEINLINE_FUNCTION void advance(Words matches, Carry& carry) {
    carry.negative = rises.plus_masked(matches, carry.negative);
    rises = carry.negative | rises.without(matches);
  }

  /// The same column in the lanes of `mask`, and `other` in the rest.
  KOKKOS_FORCEINLINE_FUNCTION Recurrence where(Words mask, const Recurrence& other) const {
    return {(rises & mask) | other.rises.without(mask)};
  }

  KOKKOS_FORCEINLINE_FUNCTION Word rising(int lane) const { return rises[lane]; }
  KOKKOS_FORCEINLINE_FUNCTION Word falling(int lane) const { return ~rises[lane]; }
};

/// Myers's method, in which the sum's own carries stand in for the negative horizontal differences.
template <class Words>
struct Recurrence<Measure::edit, Words> {
  using Word = typename Words::Word;
  static constexpr int top = rows_per_word<Words>;
  static constexpr Word no_match = Word{1} << top;
  static constexpr Word steepest_drop = 2;

  struct Carry {
    Words negative;
    Words not_positive;

    static constexpr int half = (top + 1) / 2;

    KOKKOS_FORCEINLINE_FUNCTION static Carry of(Words packed) { return {packed, packed << half}; }
    KOKKOS_FORCEINLINE_FUNCTION Words packed() const { return negative.upper_halves(not_positive); }
    // The top bit of the upper half is set by a drop of 2, and that of the lower half by 1 or 2.
    KOKKOS_FORCEINLINE_FUNCTION static Word from_drop(Word drop) {
      return drop * (Word{1} << (top - 1) | Word{3} << (half - 2));
    }
    KOKKOS_FORCEINLINE_FUNCTION static Word to_drop(Word packed) { return (packed >> top) + (packed << half >> top); }
  };

  Words rises;
  Words falls;

  KOKKOS_FORCEINLINE_FUNCTION static Recurrence start(Words padding) {
    return {Words::all(~Word{0}).without(padding), padding};
  }

  KOKKOS_FORCEINLINE_FUNCTION void advance(Words matches, Carry& carry) {
    const Words level = matches | falls;
    const Words sum = rises.plus_masked(level, carry.negative);  // no row both rises and falls
    const Words above = (level | rises | sum).without(falls).doubled(carry.not_positive);
    carry = {sum, above};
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
