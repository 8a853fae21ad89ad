// Two sequences of one symbol type, and the runs in which they agree.
#pragma once

#include <cstdint>
#include <cstring>

#include "heddle/backends/bits.hpp"

namespace heddle::detail::bits {

/// How many of the first `most` symbols agree, compared eight bytes at a time.
template <class Symbol>
KOKKOS_FORCEINLINE_FUNCTION int agreeing(const Symbol* a, const Symbol* b, int most) {
  constexpr int stride = 8 / sizeof(Symbol);
  int count = 0;
  for (; count + stride <= most; count += stride) {
    std::uint64_t of_a;
    std::uint64_t of_b;
    memcpy(&of_a, a + count, 8);
    memcpy(&of_b, b + count, 8);
    if (of_a != of_b) return count + lowest_bit(of_a ^ of_b) / (64 / stride);  // all targets are little-endian
  }
  while (count < most && a[count] == b[count]) ++count;
  return count;
}

/// The same for the symbols before two ends.
template <class Symbol>
KOKKOS_FORCEINLINE_FUNCTION int agreeing_before(const Symbol* a, const Symbol* b, int most) {
  constexpr int stride = 8 / sizeof(Symbol);
  int count = 0;
  for (; count + stride <= most; count += stride) {
    std::uint64_t of_a;
    std::uint64_t of_b;
    memcpy(&of_a, a - count - stride, 8);
    memcpy(&of_b, b - count - stride, 8);
    if (of_a != of_b) break;
  }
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
