// One thread's share of the lanes, as words of bits: a SIMD register of 64-bit words on a CPU, one 32-bit word on a
// GPU. The compiler's vector types become AVX-512, AVX2, SSE2 or NEON instructions, or else plain ones; intrinsics
// stand in where it would not find the best.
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

/// SimdWords, below, says what the operations do.
template <class Unsigned>
struct LaneWord {
  using Word = Unsigned;
  static constexpr int width = 1;
  static constexpr int half = 4 * sizeof(Word);
  Word bits;

  KOKKOS_FORCEINLINE_FUNCTION static LaneWord all(Word word) { return {word}; }
  KOKKOS_FORCEINLINE_FUNCTION static LaneWord load(const Word* from) { return {*from}; }
  KOKKOS_FORCEINLINE_FUNCTION void store(Word* to) const { *to = bits; }
  KOKKOS_FORCEINLINE_FUNCTION Word operator[](int /*lane*/) const { return bits; }

  KOKKOS_FORCEINLINE_FUNCTION static constexpr int place(int word, int lane, int lanes) { return word * lanes + lane; }

  template <int run>
  KOKKOS_FORCEINLINE_FUNCTION static LaneWord pick(const Word* const* rows, int word, int lanes) {
    return {rows[0][word * lanes]};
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
  KOKKOS_FORCEINLINE_FUNCTION LaneWord operator<<(int places) const { return {bits << places}; }
  KOKKOS_FORCEINLINE_FUNCTION LaneWord without(LaneWord other) const { return {bits & ~other.bits}; }

  KOKKOS_FORCEINLINE_FUNCTION LaneWord doubled(LaneWord carry) const {
    return {bits << 1 | carry.bits >> (2 * half - 1)};
  }
  KOKKOS_FORCEINLINE_FUNCTION LaneWord plus_masked(LaneWord mask, LaneWord carry) const {
    return {doubled(carry).bits - without(mask).bits};
  }
  KOKKOS_FORCEINLINE_FUNCTION LaneWord upper_halves(LaneWord other) const {
    return {(bits & ~Word{0} << half) | other.bits >> half};
  }
};

#ifndef __CUDA_ARCH__

#if defined(__AVX512F__)
#define HEDDLE_WORD_LANES 8
#elif defined(__AVX2__)
#define HEDDLE_WORD_LANES 4
#else
#define HEDDLE_WORD_LANES 2
#endif

// NOLINTNEXTLINE(modernize-use-using): nvcc loses the attribute of an alias, and of a class's own typedef
typedef std::uint64_t WordVector __attribute__((vector_size(8 * HEDDLE_WORD_LANES)));

class SimdWords {
 public:
  using Word = std::uint64_t;
  static constexpr int width = HEDDLE_WORD_LANES;

  SimdWords() = default;

  KOKKOS_FORCEINLINE_FUNCTION static SimdWords all(Word word) { return SimdWords(WordVector{} + word); }

  KOKKOS_FORCEINLINE_FUNCTION static SimdWords load(const Word* from) {
    WordVector bits;
    std::memcpy(&bits, from, sizeof(bits));
    return SimdWords(bits);
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Word* to) const { std::memcpy(to, &bits_, sizeof(bits_)); }
  KOKKOS_FORCEINLINE_FUNCTION Word operator[](int lane) const { return bits_[lane]; }

  /// Where a lane's word lies in a row of a table, which has whole groups of four words for each of the warp's `lanes`.
  KOKKOS_FORCEINLINE_FUNCTION static constexpr int place(int word, int lane, int lanes) {
    return width == 8 ? word / 4 * 32 + lane / 2 * 8 + word % 4 * 2 + lane % 2 : word * lanes + lane;
  }

  /// In each lane, its `word` from the row rows[lane / run]. Whole loads take a fraction of a gather's time.
  template <int run>
  KOKKOS_FORCEINLINE_FUNCTION static SimdWords pick(const Word* const* rows, int word, int lanes) {
#if HEDDLE_WORD_LANES == 8
    // A load has four words for two lanes, and a transposition sorts them. Calls for those four share most of this.
    __m512i pairs[4];
    for (int pair = 0; pair < 4; ++pair) {
      const int at = place(word / 4 * 4, 2 * pair, lanes);
      pairs[pair] = _mm512_loadu_si512(rows[2 * pair / run] + at);
      if (run == 1)
        pairs[pair] = _mm512_mask_blend_epi64(0xAA, pairs[pair], _mm512_loadu_si512(rows[2 * pair + 1] + at));
    }
    const __m512i low = quarters(pairs[0], pairs[1], word % 2 != 0);
    const __m512i high = quarters(pairs[2], pairs[3], word % 2 != 0);
    return SimdWords((WordVector)quarters(low, high, word / 2 % 2 != 0));
#else
    return blend_rows<run, 0, width / run>(rows, word * lanes);
#endif
  }

  /// A word whose bit i says whether bytes[i] is `value`.
  KOKKOS_FORCEINLINE_FUNCTION static Word where_equal(const std::uint8_t* bytes, std::uint8_t value) {
    Word found = 0;
#if defined(__AVX512BW__)
    found = _mm512_cmpeq_epi8_mask(_mm512_loadu_si512(bytes), _mm512_set1_epi8(static_cast<char>(value)));
#elif defined(__AVX2__)
    for (int at = 0; at < 64; at += 32) {
      const __m256i some = _mm256_loadu_si256(reinterpret_cast<const __m256i*>(bytes + at));
      const __m256i equal = _mm256_cmpeq_epi8(some, _mm256_set1_epi8(static_cast<char>(value)));
      found |= Word{static_cast<std::uint32_t>(_mm256_movemask_epi8(equal))} << at;
    }
#else
    constexpr Word ones = 0x0101010101010101;
    for (int at = 0; at < 64; at += 8) {
      Word some;
      std::memcpy(&some, bytes + at, 8);
      some ^= ones * value;
      const Word zeros = ~(((some & ones * 0x7F) + ones * 0x7F) | some) >> 7 & ones;
      found |= (zeros * 0x0102040810204080 >> 56) << at;  // the product gathers a bit from each byte in the top one
    }
#endif
    return found;
  }

  /// Moves each word to the next of the warp's lanes. `entering` fills the first, and the last one's is returned.
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION Word pass_on(const Warp& /*warp*/, Word entering) {
#if HEDDLE_WORD_LANES == 4  // GCC 12 would take the last word out in three steps
    const __m256i turned = _mm256_permute4x64_epi64((__m256i)bits_, 0x93);
    const __m128i first = _mm_cvtsi64_si128(static_cast<long long>(entering));
    bits_ = (WordVector)_mm256_blend_epi32(turned, _mm256_castsi128_si256(first), 3);
    return _mm_cvtsi128_si64(_mm256_castsi256_si128(turned));
#elif HEDDLE_WORD_LANES == 8
    const __m512i turned = _mm512_maskz_alignr_epi64(every_lane, (__m512i)bits_, (__m512i)bits_, 7);
    bits_ = (WordVector)_mm512_mask_set1_epi64(turned, 1, static_cast<long long>(entering));
    return ((WordVector)turned)[0];
#else
    const SimdWords turned = rotate(Lanes{});
    *this = blend<1>(all(entering), turned, Lanes{});
    return turned[0];
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION SimdWords operator&(SimdWords other) const { return SimdWords(bits_ & other.bits_); }
  KOKKOS_FORCEINLINE_FUNCTION SimdWords operator|(SimdWords other) const { return SimdWords(bits_ | other.bits_); }
  KOKKOS_FORCEINLINE_FUNCTION SimdWords operator<<(int places) const {
    return SimdWords(bits_ << static_cast<Word>(places));
  }

  KOKKOS_FORCEINLINE_FUNCTION SimdWords without(SimdWords other) const {
#if HEDDLE_WORD_LANES == 4  // GCC 12 would make three instructions of two of these
    return SimdWords((WordVector)_mm256_andnot_si256((__m256i)other.bits_, (__m256i)bits_));
#elif HEDDLE_WORD_LANES == 8
    return SimdWords((WordVector)_mm512_maskz_andnot_epi64(every_lane, (__m512i)other.bits_, (__m512i)bits_));
#else
    return SimdWords(bits_ & ~other.bits_);
#endif
  }

  /// Twice each word, plus the top bit of `carry`.
  KOKKOS_FORCEINLINE_FUNCTION SimdWords doubled(SimdWords carry) const {
#ifdef __AVX512VBMI2__
    return SimdWords((WordVector)_mm512_shldi_epi64((__m512i)bits_, (__m512i)carry.bits_, 1));
#else
    return SimdWords(bits_ + bits_ + (carry.bits_ >> Word{63}));
#endif
  }

  /// Each word, plus those of its bits that are in `mask`, plus the top bit of `carry`.
  KOKKOS_FORCEINLINE_FUNCTION SimdWords plus_masked(SimdWords mask, SimdWords carry) const {
#ifdef __AVX512VBMI2__
    return SimdWords(doubled(carry).bits_ - without(mask).bits_);
#else
    return SimdWords((bits_ & mask.bits_) + bits_ + (carry.bits_ >> Word{63}));
#endif
  }

  /// The upper half of each word, over the upper half of the other's.
  KOKKOS_FORCEINLINE_FUNCTION SimdWords upper_halves(SimdWords other) const {
#if HEDDLE_WORD_LANES == 8
    return SimdWords(
        (WordVector)_mm512_mask_shuffle_epi32((__m512i)bits_, 0x5555, (__m512i)other.bits_, _MM_PERM_DDBB));
#elif HEDDLE_WORD_LANES == 4
    return SimdWords((WordVector)_mm256_blend_epi32((__m256i)bits_, (__m256i)(other.bits_ >> Word{32}), 0x55));
#else
    return SimdWords((bits_ & ~Word{0} << 32) | other.bits_ >> Word{32});
#endif
  }

 private:
  static constexpr int every_lane = 0xFF;  // GCC 12 warns about its own header where an AVX-512 intrinsic has no mask
  using Lanes = std::make_integer_sequence<int, width>;

  KOKKOS_FORCEINLINE_FUNCTION explicit SimdWords(const WordVector& bits) : bits_(bits) {}

  // Lanes are numbered through `low` and then `high`.
  template <int... from>
  KOKKOS_FORCEINLINE_FUNCTION static SimdWords shuffle(const SimdWords& low, const SimdWords& high) {
#if defined(__NVCC__)
    return SimdWords(WordVector{(from < width ? low : high).bits_[from % width]...});
#elif defined(__clang__)
    return SimdWords(__builtin_shufflevector(low.bits_, high.bits_, from...));
#else
    return SimdWords(__builtin_shuffle(low.bits_, high.bits_, WordVector{from...}));
#endif
  }

  template <int low_lanes, int... lane>
  KOKKOS_FORCEINLINE_FUNCTION static SimdWords blend(const SimdWords& low, const SimdWords& high,
                                                     std::integer_sequence<int, lane...>) {
    return shuffle<(lane < low_lanes ? lane : width + lane)...>(low, high);
  }

  template <int run, int first, int count>
  KOKKOS_FORCEINLINE_FUNCTION static SimdWords blend_rows(const Word* const* rows, int at) {
    if constexpr (count == 1) {
      return load(rows[first] + at);
    } else {
      constexpr int middle = first + count / 2;
      return blend<middle * run>(blend_rows<run, first, count / 2>(rows, at),
                                 blend_rows<run, middle, count / 2>(rows, at), Lanes{});
    }
  }

#if HEDDLE_WORD_LANES == 8
  // The even or the odd quarters of two registers.
  KOKKOS_FORCEINLINE_FUNCTION static __m512i quarters(__m512i low, __m512i high, bool odd) {
    return odd ? _mm512_maskz_shuffle_i64x2(every_lane, low, high, 0xDD)
               : _mm512_maskz_shuffle_i64x2(every_lane, low, high, 0x88);
  }
#endif

  template <int... lane>
  KOKKOS_FORCEINLINE_FUNCTION SimdWords rotate(std::integer_sequence<int, lane...>) const {
    return shuffle<((lane + width - 1) % width)...>(*this, *this);
  }

  WordVector bits_;
};

template <class Warp>
using WordsOf = std::conditional_t<(Warp::size > 1), LaneWord<std::uint32_t>, SimdWords>;

#else

// nvcc compiles a CPU kernel's body for the device too, where it never runs and where vector types do not exist.
template <class Warp>
using WordsOf = LaneWord<std::conditional_t<(Warp::size > 1), std::uint32_t, std::uint64_t> >;

#endif

}  // namespace heddle::detail
