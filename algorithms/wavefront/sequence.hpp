// The operands of the sequence comparisons.
#pragma once

#include <cstdint>
#include <type_traits>

#include "heddle/backends/memory.hpp"

namespace heddle {

/// Symbols in a memory space, made from any contiguous one-dimensional view of 8-, 16- or 32-bit integers or
/// characters. It borrows the view's memory for the length of a call. Symbols are compared as unsigned numbers, so the
/// two sides of a comparison may differ in width.
template <class Memory>
struct SequenceIn {
  const void* data = nullptr;
  std::int64_t size = 0;
  int symbol_bytes = 1;

  SequenceIn() = default;

  template <class Data, class... Properties>
  SequenceIn(const Kokkos::View<Data*, Properties...>& symbols)
      : data(symbols.data()), size(static_cast<std::int64_t>(symbols.size())), symbol_bytes(sizeof(Data)) {
    using View = Kokkos::View<Data*, Properties...>;
    static_assert(std::is_integral_v<Data> && sizeof(Data) <= 4, "a symbol is an integer of at most 32 bits");
    static_assert(std::is_same_v<typename View::memory_space, Memory>, "the symbols lie in another memory space");
    static_assert(!std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>, "the symbols must be contiguous");
  }

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t operator[](std::int64_t index) const {
    if (symbol_bytes == 1) return static_cast<const std::uint8_t*>(data)[index];
    if (symbol_bytes == 2) return static_cast<const std::uint16_t*>(data)[index];
    return static_cast<const std::uint32_t*>(data)[index];
  }
};

template <class Space>
using Sequence = SequenceIn<typename Space::memory_space>;

/// Many sequences end to end: number i is the symbols from offsets[i] up to offsets[i + 1].
template <class Memory>
struct SequenceBatchIn {
  SequenceIn<Memory> symbols;
  Array<const std::int64_t, Memory> offsets;
};

template <class Space>
using SequenceBatch = SequenceBatchIn<typename Space::memory_space>;

/// The longest sequence that can be compared.
constexpr std::int64_t most_symbols = 1'000'000'000;

}  // namespace heddle
