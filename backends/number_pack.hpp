// 32-bit numbers in one of a CPU's SIMD registers, for a thread that goes through a list several entries at a time.
#pragma once

#include <cstdint>
#include <utility>

#include "heddle/backends/atomics.hpp"
#include "heddle/backends/pack.hpp"

namespace heddle::detail {

// nvcc compiles a CPU kernel's body for the device too, where it never runs and where vector types do not exist.
#ifdef __CUDA_ARCH__
using SignedNumbers = std::int32_t;
using UnsignedNumbers = std::uint32_t;
#else
// NOLINTBEGIN(modernize-use-using): nvcc loses the attribute of an alias
typedef std::int32_t SignedNumbers __attribute__((vector_size(register_bytes)));
typedef std::uint32_t UnsignedNumbers __attribute__((vector_size(register_bytes)));
// NOLINTEND(modernize-use-using)
#endif

/// All zero unless it is gathered.
class NumberPack {
 public:
  static constexpr int width = sizeof(SignedNumbers) / sizeof(std::int32_t);

  /// Reads what other threads may be writing.
  KOKKOS_FORCEINLINE_FUNCTION static NumberPack gather(const std::int32_t* base, const std::int32_t* indices) {
    return pick(base, indices, std::make_integer_sequence<int, width>{});
  }

  /// Sets bits in each lane whose number is below `bound`.
  KOKKOS_FORCEINLINE_FUNCTION void mark_below(const NumberPack& numbers, std::int32_t bound) {
    lanes_ |= (SignedNumbers)(numbers.lanes_ < SignedNumbers{} + bound);
  }

  /// Each lane is word `word` of a set of bits, and gains the one that its number names, if that lies in the word.
  KOKKOS_FORCEINLINE_FUNCTION void set_bits(const NumberPack& numbers, int word) {
    const auto bits = (SignedNumbers)((UnsignedNumbers{} + 1U) << (UnsignedNumbers)(numbers.lanes_ & 31));
    lanes_ |= bits & (SignedNumbers)(numbers.lanes_ >> 5 == SignedNumbers{} + word);
  }

  /// The bits that any lane has.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t bits() const {
    std::uint32_t each[width];
    memcpy(each, &lanes_, sizeof each);
    std::uint32_t all = 0;
    for (const std::uint32_t one : each) all |= one;
    return all;
  }

 private:
  template <int... lane>
  KOKKOS_FORCEINLINE_FUNCTION static NumberPack pick(const std::int32_t* base, const std::int32_t* indices,
                                                     std::integer_sequence<int, lane...>) {
    NumberPack pack;
    pack.lanes_ = SignedNumbers{relaxed::load(base + indices[lane])...};
    return pack;
  }

  SignedNumbers lanes_{};
};

}  // namespace heddle::detail
