// Two sequences of one symbol type, and the runs in which they agree.
#pragma once

#include <cstdint>
#include <cstring>

#include "heddle/backends/bits.hpp"

namespace heddle::detail::bits {

/// The bits in which the next eight bytes differ.
KOKKOS_FORCEINLINE_FUNCTION std::uint64_t unlike_bits(const void* a, const void* b) {
  std::uint64_t of_a;
  std::uint64_t of_b;
  memcpy(&of_a, a, 8);
  memcpy(&of_b, b, 8);
  return of_a ^ of_b;
}

/// The first symbol that has one of those bits. All targets are little-endian.
template <class Symbol>
KOKKOS_FORCEINLINE_FUNCTION int first_unlike(std::uint64_t bits) {
  return static_cast<int>(static_cast<unsigned>(lowest_bit(bits)) / (8 * sizeof(Symbol)));
}

/// How many of the first `most` symbols agree, compared eight bytes at a time.
template <class Symbol>
KOKKOS_FORCEINLINE_FUNCTION int agreeing(const Symbol* a, const Symbol* b, int most) {
  constexpr int stride = 8 / sizeof(Symbol);
  int count = 0;
  for (; count + stride <= most; count += stride) {
    if (const std::uint64_t bits = unlike_bits(a + count, b + count)) return count + first_unlike<Symbol>(bits);
  }
  while (count < most && a[count] == b[count]) ++count;
  return count;
}

/// The same for the symbols before two ends.
template <class Symbol>
KOKKOS_FORCEINLINE_FUNCTION int agreeing_before(const Symbol* a, const Symbol* b, int most) {
  constexpr int stride = 8 / sizeof(Symbol);
  int count = 0;
  while (count + stride <= most && unlike_bits(a - count - stride, b - count - stride) == 0) count += stride;
  while (count < most && a[-1 - count] == b[-1 - count]) ++count;
  return count;
}

template <class Symbol>
struct Pair {
  const Symbol* down;    ///< a symbol a row
  const Symbol* across;  ///< a symbol a column
  int rows;
  int columns;

  /// Some best alignment matches a common start and a common end, so they can go. Each returns how long it was.
  KOKKOS_FORCEINLINE_FUNCTION int trim_start() {
    const int common = agreeing(down, across, smaller(rows, columns));
    *this = {down + common, across + common, rows - common, columns - common};
    return common;
  }

  KOKKOS_FORCEINLINE_FUNCTION int trim_end() {
    const int common = agreeing_before(down + rows, across + columns, smaller(rows, columns));
    rows -= common;
    columns -= common;
    return common;
  }

  KOKKOS_FORCEINLINE_FUNCTION Pair transposed() const { return {across, down, columns, rows}; }
};

}  // namespace heddle::detail::bits
