// Sets of the colors that a vertex may not take. Each holds the colors below `size`, and ignores any other number.
#pragma once

#include <cstdint>

#include "heddle/backends/bits.hpp"
#include "heddle/backends/number_pack.hpp"

namespace heddle::detail {

/// In one register, for a vertex with fewer neighbours than the word has bits.
template <class Word>
struct WordPalette {
  static constexpr std::uint32_t size = 8 * sizeof(Word) - 1;
  Word barred = 0;

  KOKKOS_FORCEINLINE_FUNCTION explicit WordPalette(std::int64_t /*degree*/) {}
  KOKKOS_FORCEINLINE_FUNCTION void bar(std::uint32_t color) { barred |= Word{1} << smaller<Word>(color, size); }
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t first_free(const Warp&) const {
    return lowest_bit(static_cast<Word>(~barred | Word{1} << size));
  }
};

/// In the registers of all a warp's lanes, each of which bars what it has seen.
struct LanePalette {
  static constexpr std::uint32_t size = 128;
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  struct Either {
    KOKKOS_FORCEINLINE_FUNCTION std::uint64_t operator()(std::uint64_t a, std::uint64_t b) const { return a | b; }
  };

  KOKKOS_FORCEINLINE_FUNCTION explicit LanePalette(std::int64_t /*degree*/) {}

  KOKKOS_FORCEINLINE_FUNCTION void bar(std::uint32_t color) {
    const std::uint64_t bit = std::uint64_t{1} << color % 64;
    if (color < 64) low |= bit;
    if (color / 64 == 1) high |= bit;
  }

  /// `size` if there is none.
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t first_free(const Warp& warp) const {
    const std::uint64_t free_low = ~warp.reduce(low, Either{});
    if (free_low != 0) return lowest_bit(free_low);
    const std::uint64_t free_high = ~warp.reduce(high, Either{});
    return free_high != 0 ? 64 + lowest_bit(free_high) : size;
  }
};

/// In a CPU's SIMD registers, which bar several colors at once.
template <int words>
struct PackPalette {
  static constexpr std::uint32_t size = 32 * words;
  NumberPack barred[words];

  KOKKOS_FORCEINLINE_FUNCTION void bar(const NumberPack& colors) {
    for (int word = 0; word < words; ++word) barred[word].set_bits(colors, word);
  }

  /// `size` if there is none.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t first_free() const {
    for (int word = 0; word < words; ++word) {
      const std::uint32_t free = ~barred[word].bits();
      if (free != 0) return 32 * word + lowest_bit(free);
    }
    return size;
  }
};

/// A byte for each color, on a CPU thread's stack: barring one is a store that waits for no other.
class BytePalette {
 public:
  static constexpr std::uint32_t size = 2048;

  KOKKOS_FORCEINLINE_FUNCTION explicit BytePalette(std::int64_t degree)
      : used_(static_cast<std::uint32_t>(smaller<std::int64_t>(degree, size))) {
    memset(barred_, 0, used_);
  }

  KOKKOS_FORCEINLINE_FUNCTION void bar(std::uint32_t color) { barred_[smaller<std::size_t>(color, used_)] = 1; }

  /// `size` if there is none.
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t first_free(const Warp&) const {
    std::uint32_t color = 0;
    while (color < used_ && barred_[color] != 0) ++color;
    return color;
  }

 private:
  std::uint32_t used_;
  std::uint8_t barred_[size + 1];
};

}  // namespace heddle::detail
