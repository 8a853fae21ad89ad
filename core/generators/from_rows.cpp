#include <numeric>

#include "heddle/core/generators/families.hpp"

namespace heddle::detail {

HostMatrix from_rows(const Recipe& recipe) {
  const auto rows = static_cast<std::int32_t>(recipe.rows);
  const auto for_each_row = [&](const auto& visit) {
    HostThreads().run_ranges("heddle::generate::rows", rows, [&](std::int64_t begin, std::int64_t end) {
      auto columns_of = recipe.columns_of;
      Recipe::Columns columns;
      for (auto row = static_cast<std::int32_t>(begin); row < end; ++row) {
        columns.clear();
        columns_of(row, columns);
        visit(row, columns);
      }
    });
  };
  const auto offsets = allocate<std::int64_t>("heddle::matrix::row_offsets", rows + std::size_t{1});
  offsets[0] = 0;
  for_each_row([&](std::int32_t row, const auto& columns) { offsets[row + 1] = columns.size(); });
  std::partial_sum(offsets.data(), offsets.data() + rows + 1, offsets.data());
  const auto indices = allocate<std::int32_t>("heddle::matrix::column_indices", offsets[rows]);
  const auto values = allocate<double>("heddle::matrix::values", offsets[rows]);
  for_each_row([&](std::int32_t row, const auto& columns) {
    std::copy(columns.begin(), columns.end(), indices.data() + offsets[row]);
    recipe.fill(row, columns, values.data() + offsets[row]);
  });
  return {rows, rows, offsets, indices, values};
}

}  // namespace heddle::detail
