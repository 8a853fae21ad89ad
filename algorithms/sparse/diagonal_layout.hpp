// The pattern of a matrix whose entries lie on a few diagonals, as a stencil's do: the diagonals' offsets, and for each
// slice of rows (one to a lane) which lanes have an entry on which diagonal.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "heddle/algorithms/sparse/format.hpp"

namespace heddle::detail {

/// Enough for a 125-point stencil. Wider bands go to the sliced format, which also stores no columns for them.
constexpr int most_diagonals = 128;

struct DiagonalLayout {
  std::vector<std::int32_t> offsets;  ///< column less row, rising
  HostArray<std::uint8_t> has_holes;  ///< for each slice
  HostArray<std::uint8_t> masks;      ///< for each 8 rows and each diagonal, a bit a row; set only in slices with holes

  /// The layout, or why there is none: entries fill less than `least_fill` of their diagonals, or columns do not rise.
  static std::variant<DiagonalLayout, std::string> find(const Planning& planning, double least_fill);

  /// Calls visit(diagonal, entry) for each entry of a row.
  template <class Visit>
  void for_each_entry(const Pattern& pattern, std::int64_t row, const Visit& visit) const {
    const std::int64_t start = pattern.start(row);
    const std::int64_t end = pattern.start(row + 1);
    const auto count = static_cast<int>(offsets.size());
    if (end - start == count) {
      for (int diagonal = 0; diagonal < count; ++diagonal) visit(diagonal, start + diagonal);
      return;
    }
    int diagonal = 0;
    for (std::int64_t at = start; at < end; ++at) {
      while (offsets[diagonal] != pattern.indices()[at] - row) ++diagonal;
      visit(diagonal, at);
    }
  }
};

}  // namespace heddle::detail
