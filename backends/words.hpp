// One thread's share of the lanes, as words of bits: a SIMD register of 64-bit words on a CPU, one 32-bit word on a
// GPU. The compiler's vector types become AVX-512, AVX2, SSE2 or NEON instructions, or else plain ones.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "heddle/backends/warp.hpp"

#if defined(__AVX2__) && !defined(__CUDA_ARCH__)
#include <immintrin.h>
#endif

namespace heddle::detail {

/// Reads what another warp wrote before the last keep_order(). A GPU passes by its first-level cache; a CPU needs
/// nothing, and can vectorize the loop.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T read_shared(const T* address) {
#ifdef __CUDA_ARCH__
  return *static_cast<const volatile T*>(address);
#else
  return *address;
#endif
}

template <class Unsigned>
struct LaneWord {
  using Word = Unsigned;
  static constexpr int width = 1;
  Word bits;

  KOKKOS_FORCEINLINE_FUNCTION static LaneWord all(Word word) { return {word}; }
  KOKKOS_FORCEINLINE_FUNCTION static LaneWord load(const Word* from) { return {*from}; }
  KOKKOS_FORCEINLINE_FUNCTION void store(Word* to) const { *to = bits; }
  KOKKOS_FORCEINLINE_FUNCTION Word operator[](int /*lane*/) const { return bits; }

  template <int run>
  KOKKOS_FORCEINLINE_FUNCTION static LaneWord pick(const Word* const* sources, int at) {
    return {sources[0][at]};
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION Word pass_on(const Warp& warp, Word entering) {
    const Word below = warp.from_lane(bits, (warp.lane + Warp::size - 1) % Warp::size);
    const Word leaving = warp.from_lane(bits, Warp::size - 1);
    bits = warp.lane == 0 ? entering : below;
    return leaving;
  }

  KOKKOS_FORCEINLINE_FUNCTION LaneWord operator&(LaneWord other) const { return {bits & other.bits}; }
  KOKKOS_FORCEINLINE_FUNCTION LaneWord operator|(LaneWord other) const { return {bits | other.bits}; }
  KOKKOS_FORCEINLINE_FUNCTION LaneWord operator+(LaneWord other) const { return {bits + other.bits}; }
  KOKKOS_FORCEINLINE_FUNCTION LaneWord operator-(LaneWord other) const { return {bits - other.bits}; }
  KOKKOS_FORCEINLINE_FUNCTION LaneWord operator>>(int places) const { return {bits >> places}; }
  KOKKOS_FORCEINLINE_FUNCTION LaneWord without(LaneWord other) const { return {bits & ~other.bits}; }
};

#ifndef __CUDA_ARCH__

// A test sets this to try another processor's shape.
#ifndef HEDDLE_WORD_LANES
#if defined(__AVX512F__)
#define HEDDLE_WORD_LANES 8
#elif defined(__AVX2__)
#define HEDDLE_WORD_LANES 4
#else
#define HEDDLE_WORD_LANES 2
#endif
#endif

class SimdWords {
 public:
  using Word = std::uint64_t;
  static constexpr int width = HEDDLE_WORD_LANES;

  SimdWords() = default;

  KOKKOS_FORCEINLINE_FUNCTION static SimdWords all(Word word) { return SimdWords(Vector{} + word); }

  KOKKOS_FORCEINLINE_FUNCTION static SimdWords load(const Word* from) {
    Vector bits;
    std::memcpy(&bits, from, sizeof(bits));
    return SimdWords(bits);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Word* to) const { std::memcpy(to, &bits_, sizeof(bits_)); }
  KOKKOS_FORCEINLINE_FUNCTION Word operator[](int lane) const { return bits_[lane]; }

  /// sources[lane / run][at + lane] in each lane. Whole loads and blends take a fraction of a gather's time.
  template <int run, int first = 0, int count = width / run>
  KOKKOS_FORCEINLINE_FUNCTION static SimdWords pick(const Word* const* sources, int at) {
    if constexpr (count == 1) {
      return load(sources[first] + at);
    } else {
      constexpr int middle = first + count / 2;
      return blend<middle * run>(pick<run, first, count / 2>(sources, at), pick<run, middle, count / 2>(sources, at),
                                 Lanes{});
    }
  }

  /// Moves each word to the next of the warp's lanes. `entering` fills the first, and the last one's is returned.
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION Word pass_on(const Warp& /*warp*/, Word entering) {
#if defined(__AVX2__) && HEDDLE_WORD_LANES == 4  // GCC 12 would take the last word out in three steps
    const __m256i turned = _mm256_permute4x64_epi64((__m256i)bits_, 0x93);
    const __m128i first = _mm_cvtsi64_si128(static_cast<long long>(entering));
    bits_ = (Vector)_mm256_blend_epi32(turned, _mm256_castsi128_si256(first), 3);
    return _mm_cvtsi128_si64(_mm256_castsi256_si128(turned));
#else
    const SimdWords turned = rotate(Lanes{});
    *this = blend<1>(all(entering), turned, Lanes{});
    return turned[0];
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION SimdWords operator&(SimdWords other) const { return SimdWords(bits_ & other.bits_); }
  KOKKOS_FORCEINLINE_FUNCTION SimdWords operator|(SimdWords other) const { return SimdWords(bits_ | other.bits_); }
  KOKKOS_FORCEINLINE_FUNCTION SimdWords operator+(SimdWords other) const { return SimdWords(bits_ + other.bits_); }
  KOKKOS_FORCEINLINE_FUNCTION SimdWords operator-(SimdWords other) const { return SimdWords(bits_ - other.bits_); }
  KOKKOS_FORCEINLINE_FUNCTION SimdWords operator>>(int places) const { return SimdWords(bits_ >> places); }

  KOKKOS_FORCEINLINE_FUNCTION SimdWords without(SimdWords other) const {
#if defined(__AVX2__) && HEDDLE_WORD_LANES == 4  // GCC 12 would make three instructions of two of these
    return SimdWords((Vector)_mm256_andnot_si256((__m256i)other.bits_, (__m256i)bits_));
#else
    return SimdWords(bits_ & ~other.bits_);
#endif
  }

 private:
  // NOLINTNEXTLINE(modernize-use-using): nvcc loses an alias's attribute
  typedef Word Vector __attribute__((vector_size(8 * HEDDLE_WORD_LANES)));
  using Lanes = std::make_integer_sequence<int, width>;

  KOKKOS_FORCEINLINE_FUNCTION explicit SimdWords(const Vector& bits) : bits_(bits) {}

  // Lanes are numbered through `low` and then `high`.
  template <int... from>
  KOKKOS_FORCEINLINE_FUNCTION static SimdWords shuffle(const SimdWords& low, const SimdWords& high) {
#if defined(__NVCC__)
    return SimdWords(Vector{(from < width ? low : high).bits_[from % width]...});
#elif defined(__clang__)
    return SimdWords(__builtin_shufflevector(low.bits_, high.bits_, from...));
#else
    return SimdWords(__builtin_shuffle(low.bits_, high.bits_, Vector{from...}));
#endif
  }

  template <int low_lanes, int... lane>
  KOKKOS_FORCEINLINE_FUNCTION static SimdWords blend(const SimdWords& low, const SimdWords& high,
                                                     std::integer_sequence<int, lane...>) {
    return shuffle<(lane < low_lanes ? lane : width + lane)...>(low, high);
  }

  template <int... lane>
  KOKKOS_FORCEINLINE_FUNCTION SimdWords rotate(std::integer_sequence<int, lane...>) const {
    return shuffle<((lane + width - 1) % width)...>(*this, *this);
  }

  Vector bits_;
};

template <class Warp>
using WordsOf = std::conditional_t<(Warp::size > 1), LaneWord<std::uint32_t>, SimdWords>;

#else

// nvcc compiles a CPU kernel's body for the device too, where it never runs and where vector types do not exist.
template <class Warp>
using WordsOf = LaneWord<std::conditional_t<(Warp::size > 1), std::uint32_t, std::uint64_t> >;

#endif

}  // namespace heddle::detail
