// Short pairs, one to a lane. No lane depends on another, so there is no skew and nothing to set up but the tables. A
// symbol is looked up a digit at a time, and matches the rows that all its digits match, which serves any alphabet with
// a small table.
#pragma once

#include <cstddef>
#include <cstdint>

#include "heddle/algorithms/wavefront/bits/pair.hpp"
#include "heddle/algorithms/wavefront/bits/recurrences.hpp"
#include "heddle/backends/lanes.hpp"

namespace heddle::detail::bits {

/// Each thread of a warp uses one of these for itself: it makes no call that needs the others.
template <Measure measure, class Warp, class Symbol>
class PairLanes {
 public:
  using Words = WordsOf<Warp>;
  using Word = typename Words::Word;
  static constexpr int width = Words::width;

  /// The memory of a warp, for symbols of so many bits and pairs of at most so many columns.
  static std::size_t words_for(int symbol_bits, int columns) {
    return (static_cast<std::size_t>(digits_of(symbol_bits)) * digit_values * depth + columns) * lanes;
  }

  KOKKOS_INLINE_FUNCTION PairLanes(const Warp& warp, Word* memory, int symbol_bits)
      : table_(memory + warp.lane), digits_(digits_of(symbol_bits)) {
    const int words = digits() * digit_values * depth;
    carries_ = table_ + words * lanes;
    for (int word = 0; word < words; ++word) Words::all(Column::no_match).store(table_ + word * lanes);
  }

  /// The distances of `width` pairs, none of them empty. With `roomy`, 64 symbols past their ends may be read.
  KOKKOS_INLINE_FUNCTION void run(const Pair<Symbol>* pairs, bool roomy, int* distances) {
    int rows = 0;
    for (int lane = 0; lane < width; ++lane) {
      rows = larger(rows, pairs[lane].rows);
      distances[lane] = pairs[lane].columns;
    }
    for (int top = 0; top < rows; top += depth * word_rows) {
      const bool compared = roomy && mark_few(pairs, top);
      if (!compared) mark<true>(pairs, top);
      // A GPU's lanes would part ways over this choice.
      const int words = width == 1 ? depth : (rows - top + word_rows - 1) / word_rows;
      if (words >= depth) {
        run_block<depth>(pairs, top, top + depth * word_rows < rows, distances);
      } else if constexpr (width > 1) {
        if (words == 1) run_block<1>(pairs, top, false, distances);
        if (words == 2) run_block<2>(pairs, top, false, distances);
        if (words == 3) run_block<3>(pairs, top, false, distances);
      }
      compared ? unmark_few() : mark<false>(pairs, top);
    }
  }

 private:
  using Column = Recurrence<measure, Words>;
  static constexpr int lanes = Warp::size * width;
  static constexpr int depth = 4;
  static constexpr int word_rows = rows_per_word<Words>;
  static constexpr int digit_bits = Warp::size > 1 ? 4 : 8;  // a GPU has thousands of tables
  static constexpr int most_few = 8;
  static constexpr int digit_values = 1 << digit_bits;

  KOKKOS_FORCEINLINE_FUNCTION static int digits_of(int symbol_bits) {
    return sizeof(Symbol) == 1 ? 8 / digit_bits : larger((symbol_bits + digit_bits - 1) / digit_bits, 1);
  }
  KOKKOS_FORCEINLINE_FUNCTION int digits() const { return sizeof(Symbol) == 1 ? 8 / digit_bits : digits_; }

  KOKKOS_FORCEINLINE_FUNCTION static Word* entry(Word* table, std::uint32_t symbol, int digit) {
    const RegisterInt value = symbol >> (digit * digit_bits) & (digit_values - 1);
    return table + (digit * digit_values + value) * depth * lanes;
  }

  // Enters a block's rows in the table, or takes them out again.
  template <bool entering>
  KOKKOS_FORCEINLINE_FUNCTION void mark(const Pair<Symbol>* pairs, int top) const {
    const int count = digits();
    for (int lane = 0; lane < width; ++lane) {
      for (int word = 0; word < depth; ++word) {
        const int first = top + word * word_rows;
        const int end = smaller(pairs[lane].rows, first + word_rows);
        const Symbol* const down = pairs[lane].down;
        Word* const table = table_ + Words::place(word, lane, lanes);
        Word bit = 1;
        for (RegisterInt row = first; row < end; ++row, bit += bit) {
          for (int digit = 0; digit < count; ++digit) {
            Word& matches = *entry(table, down[row], digit);
            matches = entering ? matches | bit : Column::no_match;
          }
        }
      }
    }
  }

  // While the batch has shown only a few bytes, as DNA does, a word's rows are compared with each of them at once.
  // Returns false, with the table blank, if there are more.
  KOKKOS_FORCEINLINE_FUNCTION bool mark_few([[maybe_unused]] const Pair<Symbol>* pairs, [[maybe_unused]] int top) {
    if constexpr (width > 1 && sizeof(Symbol) == 1) {
      for (int lane = 0; lane < width && few_ <= most_few; ++lane) {
        for (int word = 0, first = top; word < depth && first < pairs[lane].rows; ++word, first += word_rows) {
          const Symbol* const down = pairs[lane].down + first;
          Word* const table = table_ + Words::place(word, lane, lanes);
          Word left = (Word{1} << smaller(pairs[lane].rows - first, +word_rows)) - 1;
          for (int index = 0; index < few_ || left != 0; ++index) {
            if (index == most_few) {
              unmark_few();
              few_ = most_few + 1;
              return false;
            }
            if (index == few_) seen_[few_++] = down[lowest_bit(left)];
            // Bits past the pair's last row come from its neighbour, but affect only rows that are not counted.
            const Word matches = Words::where_equal(down, seen_[index]);
            *entry(table, seen_[index], 0) = matches | Column::no_match;
            left &= ~matches;
          }
        }
      }
    }
    return width > 1 && sizeof(Symbol) == 1 && few_ <= most_few;
  }

  KOKKOS_FORCEINLINE_FUNCTION void unmark_few() const {
    for (int index = 0; index < few_; ++index) {
      for (int word = 0; word < depth; ++word)
        Words::all(Column::no_match).store(entry(table_, seen_[index], 0) + word * lanes);
    }
  }

  // Runs to each pair's last column in turn, where the differences down that column are counted. A lane whose pair has
  // ended reads the longest pair's symbols from then on.
  template <int words>
  KOKKOS_FORCEINLINE_FUNCTION void run_block(const Pair<Symbol>* pairs, int top, bool more, int* distances) const {
    Column columns[words];
    for (Column& column : columns) column = Column::start(Words::all(0));
    int longest = 0;
    for (int lane = 1; lane < width; ++lane) longest = pairs[lane].columns > pairs[longest].columns ? lane : longest;
    Word* const table = table_;
    Word* const carries = carries_;
    const int count = digits();
    for (RegisterInt step = 0; step < pairs[longest].columns;) {
      const Symbol* across[width];
      int stop = pairs[longest].columns;
      for (int lane = 0; lane < width; ++lane) {
        const Pair<Symbol>& read = pairs[pairs[lane].columns > step ? lane : longest];
        across[lane] = read.across;
        stop = smaller(stop, read.columns);
      }
      for (; step < stop; ++step) {
        Words matches[words];
        look_up<words, false>(table, across, step, 0, matches);
        for (int digit = 1; digit < count; ++digit) look_up<words, true>(table, across, step, digit, matches);
        auto carry = Column::Carry::of(top == 0 ? Words::all(0) : Words::load(carries + step * lanes));
        for (int word = 0; word < words; ++word) columns[word].advance(matches[word], carry);
        if (words == depth && more) carry.packed().store(carries + step * lanes);
      }
      Column ended[words];  // a copy, so that the columns stay in registers
      for (int word = 0; word < words; ++word) ended[word] = columns[word];
      for (int lane = 0; lane < width; ++lane) {
        if (pairs[lane].columns == stop) distances[lane] += rise_down<words>(ended, lane, pairs[lane].rows - top);
      }
    }
  }

  template <int words, bool narrowing>
  KOKKOS_FORCEINLINE_FUNCTION static void look_up(Word* table, const Symbol* const* across, RegisterInt step, int digit,
                                                  Words* matches) {
    const Word* sources[width];
    for (int lane = 0; lane < width; ++lane) sources[lane] = entry(table, across[lane][step], digit);
    for (int word = 0; word < words; ++word) {
      const Words found = Words::template pick<1>(sources, word, lanes);
      if constexpr (narrowing) {
        matches[word] = matches[word] & found;
      } else {
        matches[word] = found;
      }
    }
  }

  template <int words>
  KOKKOS_FORCEINLINE_FUNCTION static int rise_down(const Column* columns, int lane, int rows) {
    int rise = 0;
    for (int word = 0; word < words; ++word, rows -= word_rows) {
      const Word mask = (Word{1} << larger(smaller(rows, +word_rows), 0)) - 1;
      rise += count_rows(columns[word].rising(lane) & mask) - count_rows(columns[word].falling(lane) & mask);
    }
    return rise;
  }

  Word* table_;
  Word* carries_;  // under the last block, for pairs of more rows than one holds
  int digits_;
  int few_ = 0;  // how many symbols are in seen_, or more than it holds
  std::uint8_t seen_[most_few] = {};
};

}  // namespace heddle::detail::bits
