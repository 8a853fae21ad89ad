// One thread's share of the lanes: eight values in SIMD registers on a CPU, one value on a GPU. In a mask, bit i stands
// for the pack's lane i.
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

/// Reads memory that the running kernel does not write, which a GPU can serve from its read-only cache.
template <class T>
KOKKOS_FORCEINLINE_FUNCTION T read_only(const T* address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  return *address;
#endif
}

/// Starts to fetch the line `ahead` bytes on, which need not be valid. A GPU hides latency with other warps instead.
KOKKOS_FORCEINLINE_FUNCTION void prefetch([[maybe_unused]] const void* address,
                                          [[maybe_unused]] std::int64_t ahead = 0) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + ahead), 0, 2);
#endif
}

/// The same for a line that will be used within the next few hundred cycles.
KOKKOS_FORCEINLINE_FUNCTION void prefetch_near([[maybe_unused]] const void* address) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(address);
#endif
}

constexpr int cache_line_bytes = 64;

template <class Scalar>
struct LanePack {
  static constexpr int width = 1;
  Scalar value;

  KOKKOS_FORCEINLINE_FUNCTION static LanePack all(Scalar scalar) { return {scalar}; }
  KOKKOS_FORCEINLINE_FUNCTION static LanePack load(const Scalar* from) { return {*from}; }
  KOKKOS_FORCEINLINE_FUNCTION static LanePack load(const Scalar* base, std::int64_t at, std::uint32_t mask) {
    return {(mask & 1U) != 0 ? read_only(base + at) : Scalar(0)};
  }
  template <bool cached = false, class Index>
  KOKKOS_FORCEINLINE_FUNCTION static LanePack gather(const Scalar* base, const Index* indices) {
    return {read_only(base + *indices)};
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(Scalar* to) const { *to = value; }
  KOKKOS_FORCEINLINE_FUNCTION LanePack keep(std::uint32_t mask) const { return {(mask & 1U) != 0 ? value : Scalar(0)}; }
  KOKKOS_FORCEINLINE_FUNCTION void add_product(const LanePack& a, const LanePack& b) { value += a.value * b.value; }
  KOKKOS_FORCEINLINE_FUNCTION void lower_to_sum(const LanePack& a, const LanePack& b) {
    value = smaller(value, a.value + b.value);
  }
  KOKKOS_FORCEINLINE_FUNCTION bool any_below(const LanePack& other) const { return value < other.value; }
  KOKKOS_FORCEINLINE_FUNCTION Scalar total() const { return value; }
};

#ifndef __CUDA_ARCH__

#ifdef __AVX2__
constexpr int register_bytes = 32;
#else
constexpr int register_bytes = 16;
#endif

template <class Scalar>
struct Register;
template <>
struct Register<float> {
  using Values [[gnu::vector_size(register_bytes)]] = float;
  using Bit = std::int32_t;
  using Bits [[gnu::vector_size(register_bytes)]] = Bit;
};
template <>
struct Register<double> {
  using Values [[gnu::vector_size(register_bytes)]] = double;
  using Bit = std::int64_t;
  using Bits [[gnu::vector_size(register_bytes)]] = Bit;
};

template <class Scalar>
class SimdPack {
 public:
  static constexpr int width = lanes_of<Kokkos::DefaultHostExecutionSpace>;

  KOKKOS_FORCEINLINE_FUNCTION static SimdPack all(Scalar scalar) {
    SimdPack pack;
    for (Values& part : pack.parts_) part = scalar - Values{};
    return pack;
  }

  KOKKOS_FORCEINLINE_FUNCTION static SimdPack load(const Scalar* from) {
    SimdPack pack;
    for (int part = 0; part < parts; ++part) std::memcpy(&pack.parts_[part], from + part * part_width, register_bytes);
    return pack;
  }

  /// base[at + lane] in the lanes of `mask`, and zero in the others, whose addresses need not be valid.
  KOKKOS_FORCEINLINE_FUNCTION static SimdPack load(const Scalar* base, std::int64_t at, std::uint32_t mask) {
    SimdPack pack;
    for (int part = 0; part < parts; ++part) {
#ifdef __AVX2__
      const auto* from = reinterpret_cast<const Scalar*>(reinterpret_cast<std::uintptr_t>(base) +
                                                         (at + part * part_width) * sizeof(Scalar));
      const auto lanes = (__m256i)lanes_in(mask, part, Lanes{});
      if constexpr (std::is_same_v<Scalar, float>) {
        pack.parts_[part] = _mm256_maskload_ps(from, lanes);
      } else {
        pack.parts_[part] = _mm256_maskload_pd(from, lanes);
      }
#else
      pack.parts_[part] = Values{};
      for (int within = 0; within < part_width; ++within) {
        const int lane = part * part_width + within;
        if ((mask >> lane & 1U) != 0) pack.parts_[part][within] = base[at + lane];
      }
#endif
    }
    return pack;
  }

  /// Scalar loads, since the gather instruction is no faster on AMD cores, nor on Intel's with current microcode.
  /// `cached` says that loads, not memory, set the pace: reading 16-bit indices four at a time then saves a sixth.
  template <bool cached = false, class Index>
  KOKKOS_FORCEINLINE_FUNCTION static SimdPack gather(const Scalar* base, const Index* indices) {
    SimdPack pack;
    for (int part = 0; part < parts; ++part)
      pack.parts_[part] = pick<cached>(base, indices + part * part_width, Lanes{});
    return pack;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(Scalar* to) const {
    for (int part = 0; part < parts; ++part) std::memcpy(to + part * part_width, &parts_[part], register_bytes);
  }

  /// Zero outside `mask`, whatever those lanes held.
  KOKKOS_FORCEINLINE_FUNCTION SimdPack keep(std::uint32_t mask) const {
    SimdPack pack;
    for (int part = 0; part < parts; ++part) {
      pack.parts_[part] = (Values)((Bits)parts_[part] & lanes_in(mask, part, Lanes{}));
    }
    return pack;
  }

  KOKKOS_FORCEINLINE_FUNCTION void add_product(const SimdPack& a, const SimdPack& b) {
    for (int part = 0; part < parts; ++part) parts_[part] += a.parts_[part] * b.parts_[part];
  }

  /// The min-plus counterpart of add_product.
  KOKKOS_FORCEINLINE_FUNCTION void lower_to_sum(const SimdPack& a, const SimdPack& b) {
    for (int part = 0; part < parts; ++part) {
      const Values sum = a.parts_[part] + b.parts_[part];
#ifdef __AVX2__  // GCC 12 would compare and blend
      if constexpr (std::is_same_v<Scalar, float>) {
        parts_[part] = _mm256_min_ps(sum, parts_[part]);
      } else {
        parts_[part] = _mm256_min_pd(sum, parts_[part]);
      }
#else
      parts_[part] = sum < parts_[part] ? sum : parts_[part];
#endif
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION bool any_below(const SimdPack& other) const {
    Bits below{};
    for (int part = 0; part < parts; ++part) below |= (Bits)(parts_[part] < other.parts_[part]);
#ifdef __AVX2__
    return _mm256_movemask_epi8((__m256i)below) != 0;
#else
    Bit any = 0;
    for (int lane = 0; lane < part_width; ++lane) any |= below[lane];
    return any != 0;
#endif
  }

  KOKKOS_FORCEINLINE_FUNCTION Scalar total() const {
    Values folded = parts_[0];
    for (int part = 1; part < parts; ++part) folded += parts_[part];
    Scalar even = folded[0];
    Scalar odd = folded[1];
    for (int lane = 2; lane < part_width; lane += 2) {
      even += folded[lane];
      odd += folded[lane + 1];
    }
    return even + odd;
  }

 private:
  using Values = typename Register<Scalar>::Values;
  using Bit = typename Register<Scalar>::Bit;
  using Bits = typename Register<Scalar>::Bits;
  static constexpr int part_width = register_bytes / sizeof(Scalar);
  static constexpr int parts = width / part_width;
  using Lanes = std::make_integer_sequence<int, part_width>;

  template <bool cached, class Index, int... lane>
  KOKKOS_FORCEINLINE_FUNCTION static Values pick(const Scalar* base, const Index* indices,
                                                 std::integer_sequence<int, lane...>) {
    if constexpr (cached && std::is_same_v<Index, std::uint16_t> && __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) {
      std::uint64_t fours[(part_width + 3) / 4] = {};
      std::memcpy(fours, indices, part_width * sizeof(Index));
      return Values{base[fours[lane / 4] >> 16 * (lane % 4) & 0xFFFF]...};
    } else {
      return Values{base[indices[lane]]...};
    }
  }

  template <int... lane>
  KOKKOS_FORCEINLINE_FUNCTION static Bits lanes_in(std::uint32_t mask, int part, std::integer_sequence<int, lane...>) {
    const Bits own{(Bit{1} << (part * part_width + lane))...};
    return (Bits)((own & static_cast<Bit>(mask)) == own);
  }

  Values parts_[parts];
};

template <class Space, class Scalar>
using Pack = std::conditional_t<is_gpu<Space>, LanePack<Scalar>, SimdPack<Scalar>>;

#else

// nvcc compiles a CPU kernel's body for the device too, where it never runs and where vector types do not exist.
template <class Space, class Scalar>
using Pack = LanePack<Scalar>;

#endif

}  // namespace heddle::detail
