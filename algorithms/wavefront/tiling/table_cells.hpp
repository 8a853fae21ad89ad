// What both sweeps in place know of the user's table and functor.
#pragma once

#include <cstddef>
#include <type_traits>
#include <utility>

#include "heddle/backends/kokkos_compat.hpp"

namespace heddle::detail {

/// The user's table. Its (0, 0) is the first cell that the loop writes.
template <class Value, bool contiguous_rows>
struct TableCells {
  Value* origin;
  std::ptrdiff_t row_stride;
  std::ptrdiff_t column_stride;

  KOKKOS_FORCEINLINE_FUNCTION Value& operator()(std::ptrdiff_t i, std::ptrdiff_t j) const {
    return origin[i * row_stride + (contiguous_rows ? j : j * column_stride)];
  }
};

/// The type that a cell's operand(i, j) gives, if it has that member.
template <class Cell, class = void>
struct OperandOf {
  using Type = char;
  static constexpr bool exists = false;
};

template <class Cell>
struct OperandOf<Cell, std::void_t<decltype(std::declval<const Cell&>().operand(0, 0))>> {
  using Type = std::decay_t<decltype(std::declval<const Cell&>().operand(0, 0))>;
  static constexpr bool exists = true;
};

template <class Value, class Cell, class... Values>
KOKKOS_FORCEINLINE_FUNCTION void compute_cell(Value& result, const Cell& cell, int i, int j, Values... values) {
  if constexpr (OperandOf<Cell>::exists) {
    result = cell(i, j, cell.operand(i, j), values...);
  } else {
    result = cell(i, j, values...);
  }
}

}  // namespace heddle::detail
