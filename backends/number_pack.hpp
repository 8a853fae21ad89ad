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

  KOKKOS_FORCEINLINE_FUNCTION void lower_to(const NumberPack& other) {
    lanes_ = other.lanes_ < lanes_ ? other.lanes_ : lanes_;
  }

  /// Each lane is word `word` of a set of bits, and gains the one that its number names, if that lies in the word.
  KOKKOS_FORCEINLINE_FUNCTION void set_bits(const NumberPack& numbers, int word) {
    const auto bits = (SignedNumbers)((UnsignedNumbers{} + 1U) << (UnsignedNumbers)(numbers.lanes_ & 31));
    lanes_ |= numbers.lanes_ >> 5 == word ? bits : SignedNumbers{};
  }

  KOKKOS_FORCEINLINE_FUNCTION bool any_below(std::int32_t number) const {
    return joined((SignedNumbers)(lanes_ < number)) != 0;
  }

  /// The bits that any lane has.
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t bits() const { return joined(lanes_); }

 private:
  template <int... lane>
  KOKKOS_FORCEINLINE_FUNCTION static NumberPack pick(const std::int32_t* base, const std::int32_t* indices,
                                                     std::integer_sequence<int, lane...>) {
    NumberPack pack;
    pack.lanes_ = SignedNumbers{relaxed::load(base + indices[lane])...};
    return pack;
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t joined(SignedNumbers lanes) {
    std::uint32_t each[width];
    memcpy(each, &lanes, sizeof each);
    std::uint32_t all = 0;
    for (const std::uint32_t one : each) all |= one;
    return all;
  }

  SignedNumbers lanes_{};
};

}  // namespace heddle::detail
