// Matrices with their entries near the diagonal, and with a few huge rows besides.
#include <algorithm>

#include "heddle/core/generators/families.hpp"

namespace heddle::detail {
namespace {

// The whole band if `per_row` covers it; otherwise the diagonal, and from a half to one and a half times `per_row`
// draws.
void add_band(std::int32_t rows, std::int64_t row, std::int64_t half_width, std::int64_t per_row,
              const Randomness& random, Recipe::Columns& columns) {
  const auto first = static_cast<std::int32_t>(std::max<std::int64_t>(0, row - half_width));
  const auto last = static_cast<std::int32_t>(std::min<std::int64_t>(rows - 1, row + half_width));
  if (per_row > 2 * half_width) {
    for (std::int32_t column = first; column <= last; ++column) columns.push_back(column);
    return;
  }
  columns.push_back(row);
  const std::int64_t draws = per_row / 2 + below(random.bits(1, row, 0), static_cast<std::int32_t>(per_row));
  for (std::int64_t index = 0; index < draws; ++index)
    columns.push_back(first + below(random.bits(2, row, index), last - first + 1));
  std::sort(columns.begin(), columns.end());
  columns.erase(std::unique(columns.begin(), columns.end()), columns.end());
}

}  // namespace

Recipe banded(std::int32_t rows, std::int32_t half_width, std::int32_t per_row, const Randomness& random) {
  return {rows, [=](std::int64_t row, auto& columns) { add_band(rows, row, half_width, per_row, random, columns); },
          weights_from(random)};
}

// The huge rows come first, as a circuit's supply nets often do, so that an even split of the rows is a bad one.
Recipe hubs(std::int32_t rows, std::int32_t count, const Randomness& random) {
  const auto columns_of = [=](std::int64_t row, Recipe::Columns& columns) {
    if (row >= count) return add_band(rows, row, 100, 4, random, columns);
    for (std::int32_t column = 0; column < rows; ++column) {
      if (below(random.bits(3, row, column), 2) == 0) columns.push_back(column);
    }
  };
  return {rows, columns_of, weights_from(random)};
}

}  // namespace heddle::detail
