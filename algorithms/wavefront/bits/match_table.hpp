// For each symbol, the rows of one strip that hold it. A table serves one strip at a time, so memory does not grow with
// the product of alphabet and length.
#pragma once

#include <cstddef>
#include <cstdint>

#include "heddle/algorithms/wavefront/bits/strip.hpp"

namespace heddle::detail::bits {

/// How a column finds its row of the table.
enum class Keying {
  pairs,   ///< by its code and that of the next lane's column, so that a load serves both: for DNA and the like
  single,  ///< by its code
  local,   ///< by the place of its symbol in the strip, for alphabets that are larger than a strip
};

/// Both sequences as codes from 1 up, with 0 for a symbol that the other lacks and in the margins.
struct Codes {
  const std::uint8_t* byte_rows;  ///< for keys of pairs
  const std::uint32_t* rows;      ///< for the others
  const std::uint32_t* columns;   ///< for local keys
  const std::uint16_t* keys;      ///< for the others
  int count;
  Keying keying;
};

/// Local keys are made for this many steps at a time.
constexpr int local_steps = 1024;

KOKKOS_FORCEINLINE_FUNCTION int table_keys(const Codes& codes, int height) {
  if (codes.keying == Keying::local) return height + 1;
  return codes.keying == Keying::pairs ? codes.count * (codes.count + 1) : codes.count;
}

/// The memory of one table: whole cache lines. With local keys it must start as zeros.
inline std::size_t table_bytes(const Codes& codes, const StripShape& shape) {
  std::size_t bytes = static_cast<std::size_t>(table_keys(codes, shape.height)) * shape.key_bytes;
  if (codes.keying == Keying::local) bytes += sizeof(std::uint16_t) * (shape.lag + local_steps + codes.count);
  return (bytes + 127) / 128 * 128;
}

template <Measure measure, class Warp>
class MatchTable {
 public:
  using Lanes = Strip<measure, Warp>;
  using Words = typename Lanes::Words;
  using Word = typename Lanes::Word;

  KOKKOS_FORCEINLINE_FUNCTION MatchTable(const Codes& codes, void* memory, int first_row)
      : codes_(codes), first_row_(first_row), words_(static_cast<Word*>(memory)) {}

  KOKKOS_INLINE_FUNCTION void build(const Warp& warp) const {
    if constexpr (Words::width > 1) {
      if (codes_.keying == Keying::pairs) return build_pairs();
    }
    const bool local = codes_.keying == Keying::local;
    Word* const singles = words_ + warp.lane;
    blank(singles, local ? Lanes::height + 1 : codes_.count);
    if (local) {
      // Where lanes write the place of one symbol, any of them will do.
      for (int row = warp.lane; row < Lanes::height; row += Warp::size)
        relaxed::store(places() + rows()[row], rows()[row] == 0 ? 0 : row + 1);
      warp.synchronize();
      mark<true>(warp, singles);
    } else {
      mark<false>(warp, singles);
    }
    blank(singles, 1);
  }

  /// Makes the memory ready for another strip.
  KOKKOS_INLINE_FUNCTION void release(const Warp& warp) const {
    if (codes_.keying != Keying::local) return;
    for (int row = warp.lane; row < Lanes::height; row += Warp::size) relaxed::store(places() + rows()[row], 0);
    warp.synchronize();
  }

  /// Takes the strip through the steps [begin, end), as Strip::advance does.
  template <class Watch = Unwatched>
  KOKKOS_INLINE_FUNCTION void carry(const Warp& warp, Lanes& strip, const std::uint8_t* above, std::uint8_t* below,
                                    int begin, int end, Watch watch = {}) const {
    if constexpr (Words::width > 1) {
      if (codes_.keying == Keying::pairs) {
        strip.template advance<2>(warp, words_, codes_.keys, above, below, begin, end, watch);
        return;
      }
    }
    for (int stop = end; begin < end; begin = stop) {
      const std::uint16_t* keys = codes_.keys;
      if (codes_.keying == Keying::local) {
        stop = smaller(end, begin + local_steps);
        std::uint16_t* const made = local_keys() + Lanes::lag - begin;
        for (int column = begin - Lanes::lag + warp.lane; column < stop; column += Warp::size)
          made[column] = places()[codes_.columns[column]];
        warp.synchronize();
        keys = made;
      }
      strip.template advance<1>(warp, words_, keys, above, below, begin, stop, watch);
      warp.synchronize();
    }
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION const std::uint32_t* rows() const { return codes_.rows + first_row_; }
  KOKKOS_FORCEINLINE_FUNCTION std::uint16_t* local_keys() const {
    return reinterpret_cast<std::uint16_t*>(words_ + (Lanes::height + 1) * Lanes::key_words);
  }
  KOKKOS_FORCEINLINE_FUNCTION std::uint16_t* places() const { return local_keys() + Lanes::lag + local_steps; }

  KOKKOS_FORCEINLINE_FUNCTION static void blank(Word* table, int keys) {
    for (int word = 0; word < keys * Lanes::depth; ++word)
      Words::all(Lanes::Column::no_match).store(table + word * Lanes::lanes);
  }

  // The words take turns, since two updates of one word must wait for each other.
  template <bool local>
  KOKKOS_FORCEINLINE_FUNCTION void mark(const Warp& warp, Word* table) const {
    const std::uint16_t* const place = places();
    for (int own = 0; own < Words::width; ++own) {
      const std::uint32_t* const own_rows = rows() + (warp.lane + own) * Lanes::depth * Lanes::word_rows;
      for (int bit = 0; bit < Lanes::word_rows; ++bit) {
        for (int word = 0; word < Lanes::depth; ++word) {
          const std::uint32_t code = own_rows[word * Lanes::word_rows + bit];
          const RegisterInt key = local ? place[code] : code;
          table[key * Lanes::key_words + Words::place(word, own, Lanes::lanes)] |= Word{1} << bit;
        }
      }
    }
  }

  // With so few codes, comparing a word's rows with each is quicker than marking row by row.
  KOKKOS_FORCEINLINE_FUNCTION void build_pairs() const {
    Word* const singles = words_ + codes_.count * codes_.count * Lanes::key_words;
    blank(singles, 1);
    for (int code = 1; code < codes_.count; ++code) {
      const std::uint8_t* bytes = codes_.byte_rows + first_row_;
      for (int word = 0; word < Lanes::key_words; ++word, bytes += Lanes::word_rows) {
        singles[code * Lanes::key_words + Words::place(word % Lanes::depth, word / Lanes::depth, Lanes::lanes)] =
            Words::where_equal(bytes, static_cast<std::uint8_t>(code)) | Lanes::Column::no_match;
      }
    }
    join(singles);
  }

  // Even lanes lie at even places.
  KOKKOS_FORCEINLINE_FUNCTION void join(const Word* singles) const {
    Word is_even[Words::width];
    for (int own = 0; own < Words::width; ++own) is_even[own] = own % 2 == 0 ? ~Word{0} : 0;
    const Words even = Words::load(is_even);
    Word* pair = words_;
    for (int ahead = 0; ahead < codes_.count; ++ahead) {
      for (int behind = 0; behind < codes_.count; ++behind, pair += Lanes::key_words) {
        for (int at = 0; at < Lanes::key_words; at += Lanes::lanes) {
          const Words leading = Words::load(singles + ahead * Lanes::key_words + at) & even;
          (leading | Words::load(singles + behind * Lanes::key_words + at).without(even)).store(pair + at);
        }
      }
    }
  }

  Codes codes_;
  int first_row_;
  Word* words_;
};

}  // namespace heddle::detail::bits
