// Walking compressed rows takes a step for each entry and each row's end. This cuts that path into pieces of equal
// length, so no row, however long, and no run of empty rows can hold one warp up. A cut near the start of a row is
// moved back to it. Any other splits its row.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "heddle/algorithms/sparse/split_rows.hpp"

namespace heddle::detail {

/// Where a piece starts. If that is inside a row, the piece before leaves its part of the row in slot - 1 and this one
/// leaves its part in slot.
struct Cut {
  std::int64_t entry;
  std::int32_t row;
  std::int32_t slot;  // negative at the start of a row
};

struct MergePath {
  static constexpr int steps_per_warp = 256;  // eight entries a lane; not tuned on a GPU
  static constexpr int longest_move = 64;

  std::vector<Cut> cuts;
  std::vector<SplitRow> splits;
  std::int32_t slots = 0;

  explicit MergePath(const Planning& planning) {
    const Pattern& pattern = planning.pattern;
    const Chunks steps(planning.traits, pattern.work(), steps_per_warp, pattern.work());
    std::int32_t row = 0;
    for (int piece = 0; piece <= steps.count(); ++piece) {
      const std::int64_t step = std::min(piece * steps.bounds().length, pattern.work());
      // Cuts on a GPU are a few rows apart, so the search stays near the last.
      const std::int64_t reach = std::min<std::int64_t>(pattern.rows() - row, steps.bounds().length + 1);
      row += first_reaching(reach, step + 1, [&](std::int64_t ahead) { return pattern.work_before(row + ahead + 1); });
      add_cut(pattern, row, step - row);
    }
  }

  void add_cut(const Pattern& pattern, std::int32_t row, std::int64_t entry) {
    if (entry - pattern.start(row) <= longest_move) {
      cuts.push_back({pattern.start(row), row, -1});
      return;
    }
    if (splits.empty() || splits.back().row != row) splits.push_back({row, slots++, 1});
    ++splits.back().slots;
    cuts.push_back({entry, row, slots++});
  }
};

}  // namespace heddle::detail
