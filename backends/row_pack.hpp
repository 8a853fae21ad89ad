// Neighbouring values of one row, as many as one load fetches: a CPU's widest SIMD register, or 16 bytes on a GPU.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "heddle/backends/pack.hpp"

/// For an inner loop that needs every register: a function of its own on a CPU, and inlined on a GPU.
#ifdef __CUDA_ARCH__
#define HEDDLE_INNER_LOOP KOKKOS_FORCEINLINE_FUNCTION
#else
#define HEDDLE_INNER_LOOP __attribute__((noinline)) KOKKOS_FUNCTION
#endif

namespace heddle::detail {

#if defined(__AVX512F__)
constexpr int simd_bytes = 64;
constexpr int simd_registers = 32;
#elif defined(__AVX__)
constexpr int simd_bytes = 32;
constexpr int simd_registers = 16;
#elif defined(__x86_64__)
constexpr int simd_bytes = 16;
constexpr int simd_registers = 16;
#else
constexpr int simd_bytes = 16;
constexpr int simd_registers = 32;
#endif

/// Whether this build leaves out multiply-adds that the processor very probably has.
#if defined(__x86_64__) && !defined(__FMA__)
constexpr bool built_without_fma = true;
#else
constexpr bool built_without_fma = false;
#endif

/// The greater of two values, or NaN if either is.
template <class Scalar>
KOKKOS_FORCEINLINE_FUNCTION Scalar greater_or_nan(Scalar a, Scalar b) {
  return a >= b ? a : a < b ? b : a + b;
}

template <class Scalar>
struct alignas(16) LaneRowPack {
  static constexpr int width = 16 / sizeof(Scalar);
  Scalar values[width];

  KOKKOS_FORCEINLINE_FUNCTION static LaneRowPack all(Scalar scalar) {
    LaneRowPack pack;
    for (Scalar& value : pack.values) value = scalar;
    return pack;
  }

  /// The address must be a multiple of the pack's size, as for store.
  KOKKOS_FORCEINLINE_FUNCTION static LaneRowPack load(const Scalar* from) {
    return *reinterpret_cast<const LaneRowPack*>(from);
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(Scalar* to) const { *reinterpret_cast<LaneRowPack*>(to) = *this; }

  /// At most `count` values from any address, and then zeros.
  KOKKOS_FORCEINLINE_FUNCTION static LaneRowPack load_first(const Scalar* from, int count) {
    LaneRowPack pack;
    for (int at = 0; at < width; ++at) pack.values[at] = at < count ? from[at] : Scalar(0);
    return pack;
  }
  KOKKOS_FORCEINLINE_FUNCTION void store_first(Scalar* to, int count) const {
    for (int at = 0; at < width; ++at) {
      if (at < count) to[at] = values[at];
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const LaneRowPack& other) {
    for (int at = 0; at < width; ++at) values[at] += other.values[at];
  }
  KOKKOS_FORCEINLINE_FUNCTION void add_product(Scalar factor, const LaneRowPack& other) {
    for (int at = 0; at < width; ++at) values[at] += factor * other.values[at];
  }
  KOKKOS_FORCEINLINE_FUNCTION void scale(Scalar factor) {
    for (Scalar& value : values) value *= factor;
  }
  /// The maximum, which keeps a NaN from either side.
  KOKKOS_FORCEINLINE_FUNCTION void raise_to(const LaneRowPack& other) {
    for (int at = 0; at < width; ++at) values[at] = greater_or_nan(values[at], other.values[at]);
  }
  /// ReLU, which keeps a NaN.
  KOKKOS_FORCEINLINE_FUNCTION void rectify() {
    for (Scalar& value : values) value = value < 0 ? Scalar(0) : value;
  }
};

#ifndef __CUDA_ARCH__

template <class Scalar>
struct WideRegister;
template <>
struct WideRegister<float> {
  using Values [[gnu::vector_size(simd_bytes)]] = float;
  using Bits [[gnu::vector_size(simd_bytes)]] = std::int32_t;
};
template <>
struct WideRegister<double> {
  using Values [[gnu::vector_size(simd_bytes)]] = double;
  using Bits [[gnu::vector_size(simd_bytes)]] = std::int64_t;
};

template <class Scalar>
struct SimdRowPack {
  using Values = typename WideRegister<Scalar>::Values;
  using Bits = typename WideRegister<Scalar>::Bits;
  static constexpr int width = simd_bytes / sizeof(Scalar);
  Values values;

  KOKKOS_FORCEINLINE_FUNCTION static SimdRowPack all(Scalar scalar) { return {scalar - Values{}}; }

  KOKKOS_FORCEINLINE_FUNCTION static SimdRowPack load(const Scalar* from) {
    Values loaded;
    std::memcpy(&loaded, from, simd_bytes);
    return {loaded};
  }
  KOKKOS_FORCEINLINE_FUNCTION void store(Scalar* to) const {
    const Values stored = values;
    std::memcpy(to, &stored, simd_bytes);
  }

  KOKKOS_FORCEINLINE_FUNCTION static SimdRowPack load_first(const Scalar* from, int count) {
    if (count >= width) return load(from);
    Scalar some[width];
    for (int at = 0; at < width; ++at) some[at] = at < count ? from[at] : Scalar(0);
    return load(some);
  }
  KOKKOS_FORCEINLINE_FUNCTION void store_first(Scalar* to, int count) const {
    if (count >= width) return store(to);
    store_part(values, to, count);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const SimdRowPack& other) { values += other.values; }
  KOKKOS_FORCEINLINE_FUNCTION void add_product(Scalar factor, const SimdRowPack& other) {
    values += factor * other.values;
  }
  KOKKOS_FORCEINLINE_FUNCTION void scale(Scalar factor) { values *= factor; }
  KOKKOS_FORCEINLINE_FUNCTION void raise_to(const SimdRowPack& other) {
    const Values again = other.values;
    const Values greater = values < other.values ? other.values : values;
    values = (Values)((Bits)greater | (Bits)(other.values != again));  // all ones are a NaN
  }
  KOKKOS_FORCEINLINE_FUNCTION void rectify() { values = (Values)((Bits)values & ~(Bits)(values < Values{})); }

 private:
  HEDDLE_INNER_LOOP static void store_part(Values part, Scalar* to, int count) {
    for (int at = 0; at < width; ++at) {
      if (at < count) to[at] = part[at];
    }
  }
};

template <class Space, class Scalar>
using RowPack = std::conditional_t<is_gpu<Space>, LaneRowPack<Scalar>, SimdRowPack<Scalar>>;

#else

template <class Space, class Scalar>
using RowPack = LaneRowPack<Scalar>;

#endif

}  // namespace heddle::detail
