// The sequential loops that the wavefront's examples are checked against. They share no code with the cells.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "heddle/algorithms/wavefront/gauss_seidel.hpp"
#include "heddle/algorithms/wavefront/smith_waterman.hpp"

namespace heddle::perf {

inline int plain_lcs_length(const std::vector<std::uint32_t>& first, const std::vector<std::uint32_t>& second) {
  std::vector<int> row(second.size() + 1), above = row;
  for (const std::uint32_t symbol : first) {
    row.swap(above);
    for (std::size_t j = 0; j < second.size(); ++j)
      row[j + 1] = std::max(row[j], std::max(above[j + 1], above[j] + (symbol == second[j] ? 1 : 0)));
  }
  return row.back();
}

inline LocalAlignmentEnd plain_smith_waterman(const std::vector<std::uint32_t>& first,
                                              const std::vector<std::uint32_t>& second, const LocalScoring& scoring) {
  constexpr int never = std::numeric_limits<int>::min() / 2;
  std::vector<int> row(second.size() + 1), above = row, down(row.size(), never);
  LocalAlignmentEnd best;
  for (std::size_t i = 1; i <= first.size(); ++i) {
    row.swap(above);
    int across = never;
    for (std::size_t j = 1; j <= second.size(); ++j) {
      across = std::max(across - scoring.gap_extend, row[j - 1] - scoring.gap_open);
      down[j] = std::max(down[j] - scoring.gap_extend, above[j] - scoring.gap_open);
      const int paired = above[j - 1] + (first[i - 1] == second[j - 1] ? scoring.match : -scoring.mismatch);
      row[j] = std::max(std::max(paired, 0), std::max(across, down[j]));
      if (row[j] > best.score) best = {row[j], static_cast<std::int64_t>(i), static_cast<std::int64_t>(j)};
    }
  }
  return best;
}

template <class Scalar>
Scalar plain_dtw_distance(const std::vector<Scalar>& first, const std::vector<Scalar>& second) {
  constexpr Scalar never = std::numeric_limits<Scalar>::infinity();
  std::vector<Scalar> row(second.size() + 1, never), above = row;
  row[0] = 0;
  for (const Scalar value : first) {
    row.swap(above);
    row[0] = never;
    for (std::size_t j = 0; j < second.size(); ++j)
      row[j + 1] = std::abs(value - second[j]) + std::min(row[j], std::min(above[j], above[j + 1]));
  }
  return row.back();
}

template <class Scalar>
void plain_gauss_seidel(std::vector<Scalar>& grid, const std::vector<Scalar>& source, std::size_t columns,
                        const GaussSeidelOptions& options) {
  for (int sweep = 0; sweep < options.sweeps; ++sweep) {
    for (std::size_t start = columns; start + columns < grid.size(); start += columns) {
      Scalar* const u = &grid[start];
      const Scalar *const north = u - columns, *const south = u + columns, *const f = &source[start];
      for (std::size_t j = 1; j + 1 < columns; ++j) {
        u[j] = options.points == 5 ? (f[j] + south[j] + u[j + 1] + north[j] + u[j - 1]) / 4
                                   : (f[j] + south[j - 1] + south[j] + south[j + 1] + u[j + 1] + north[j - 1] +
                                      north[j] + north[j + 1] + u[j - 1]) /
                                         8;
      }
    }
  }
}

}  // namespace heddle::perf
