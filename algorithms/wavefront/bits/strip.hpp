// A strip of rows that one warp carries from left to right in its registers. Each lane holds a few words of rows and
// runs some columns behind the lane above it, whose horizontal differences it needs, so a step moves every lane on by
// one column and hands one number down each pair of lanes. A tile is a run of steps.
#pragma once

#include <cstdint>

#include "heddle/algorithms/wavefront/bits/recurrences.hpp"
#include "heddle/backends/lanes.hpp"

namespace heddle::detail::bits {

/// No strip is higher, so arrays with this margin can be read past their ends.
constexpr int margin = 4096;

/// What the host needs to know of a kind of strip.
struct StripShape {
  int height;
  int skew;       ///< columns by which a lane follows the one above
  int lag;        ///< columns by which the bottom edge follows the top one
  int key_bytes;  ///< a table's matches for one key
  bool pairs;     ///< whether one load can serve two lanes
};

struct Unwatched {
  template <class Columns>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t /*step*/, const Columns& /*columns*/) const {}
};

template <Measure measure, class Warp>
struct Strip {
  using Words = WordsOf<Warp>;
  using Word = typename Words::Word;
  using Column = Recurrence<measure, Words>;
  using Carry = typename Column::Carry;

  static constexpr int lanes = Warp::size * Words::width;
  // As many words as 16 SIMD registers hold; half as many were 15% slower. With 8 lanes twice as many gain 5%, and
  // lose far more in a narrow band. A GPU needs many low strips instead.
  static constexpr int depth = Warp::size > 1 ? 2 : measure == Measure::lcs&& lanes <= 4 ? 8 : 4;
  // With 2, a CPU overlaps neighbouring steps, which is 35% faster than with 1.
  static constexpr int skew = Warp::size > 1 ? 1 : 2;
  static constexpr int word_rows = rows_per_word<Words>;
  static constexpr int height = lanes * depth * word_rows;
  static constexpr int lag = lanes * skew;
  static constexpr int key_words = depth * lanes;
  static_assert(height < margin);

  static StripShape shape() { return {height, skew, lag, key_words * sizeof(Word), Words::width > 1}; }

  Column columns[depth];
  Words carries[skew];  // packed, on their way to the next lane, oldest first

  /// The first `padding` rows lie above the sequence.
  KOKKOS_FORCEINLINE_FUNCTION void start(const Warp& warp, int padding) {
    for (int word = 0; word < depth; ++word) {
      Word padded[Words::width];
      for (int own = 0; own < Words::width; ++own) {
        const int rows = padding - ((warp.lane + own) * depth + word) * word_rows;
        padded[own] = rows <= 0 ? 0 : rows >= word_rows ? ~Word{0} >> 1 : (Word{1} << rows) - 1;
      }
      columns[word] = Column::start(Words::load(padded));
    }
    // Under this drop a first column stays as it is, whatever the symbol, so lanes can idle until their turn comes.
    for (Words& carry : carries) carry = Words::all(Carry::from_drop(Column::steepest_drop));
  }

  /// Padding does not idle so. This takes back what the first `steps` steps did to lanes whose turn has not come.
  KOKKOS_FORCEINLINE_FUNCTION void hold_back(const Warp& warp, int padding, int steps) {
    Word begun[Words::width];
    for (int own = 0; own < Words::width; ++own) begun[own] = (warp.lane + own) * skew < steps ? ~Word{0} : 0;
    Strip fresh;
    fresh.start(warp, padding);
    for (int word = 0; word < depth; ++word)
      columns[word] = columns[word].where(Words::load(begun), fresh.columns[word]);
  }

  /// Step t reads above[t] and writes below[t - lag]; the two may be one array. Each `run` lanes share a key.
  template <int run, class Watch>
  KOKKOS_FORCEINLINE_FUNCTION void advance(const Warp& warp, const Word* table, const std::uint16_t* keys,
                                           const std::uint8_t* above, std::uint8_t* below, RegisterInt begin,
                                           RegisterInt end, Watch watch) {
    Strip own = *this;  // which the stores of bytes cannot touch
    table += warp.lane;
    keys -= warp.lane * skew;
    for (RegisterInt first = begin; first < end; first += Warp::size) {
      const RegisterInt steps = Warp::size == 1 ? 1 : smaller<RegisterInt>(Warp::size, end - first);
      const Word entering = Carry::from_drop(warp.lane < steps ? read_shared(above + first + warp.lane) : 0);
      // A loop that shuffles is unrolled only if its length is known, and only then can loads overlap earlier steps.
      const Word leaving = steps == Warp::size
                               ? own.template take_steps<run>(warp, table, keys, first, Warp::size, entering, watch)
                               : own.template take_steps<run>(warp, table, keys, first, steps, entering, watch);
      if (warp.lane < steps) below[first + warp.lane - lag] = static_cast<std::uint8_t>(Carry::to_drop(leaving));
    }
    *this = own;
  }

  /// Lane i gives what enters at the i-th of the steps, and gets what leaves.
  template <int run, class Watch>
  KOKKOS_FORCEINLINE_FUNCTION Word take_steps(const Warp& warp, const Word* table, const std::uint16_t* keys,
                                              RegisterInt first, RegisterInt steps, Word entering, Watch watch) {
    Word leaving = 0;
    for (int index = 0; index < steps; ++index) {
      const Word last = step<run>(warp, table, keys + first + index, warp.from_lane(entering, index));
      if (warp.lane == index) leaving = last;
      watch(first + index, columns);
    }
    return leaving;
  }

  template <int run>
  KOKKOS_FORCEINLINE_FUNCTION Word step(const Warp& warp, const Word* table, const std::uint16_t* key, Word entering) {
    constexpr int loads = (Words::width + run - 1) / run;
    const Word* sources[loads];
    for (int load = 0; load < loads; ++load) sources[load] = table + RegisterInt{key[-load * run * skew]} * key_words;
    Words arriving = carries[0];
    const Word leaving = arriving.pass_on(warp, entering);
    carries[0] = carries[skew - 1];
    Carry carry = Carry::of(arriving);
    for (int word = 0; word < depth; ++word)
      columns[word].advance(Words::template pick<run>(sources, word, lanes), carry);
    carries[skew - 1] = carry.packed();
    return leaving;
  }
  static_assert(skew <= 2);
};

}  // namespace heddle::detail::bits
