#include "heddle/algorithms/sparse/diagonal_layout.hpp"

#include <algorithm>
#include <atomic>
#include <iterator>
#include <mutex>

namespace heddle::detail {
namespace {

enum class Finding { fits, too_many, unsorted };

void merge_into(std::vector<std::int32_t>& offsets, const std::vector<std::int32_t>& more) {
  if (std::includes(offsets.begin(), offsets.end(), more.begin(), more.end())) return;
  std::vector<std::int32_t> both;
  std::set_union(offsets.begin(), offsets.end(), more.begin(), more.end(), std::back_inserter(both));
  offsets = std::move(both);
}

Finding add_row(const Pattern& pattern, std::int32_t row, std::size_t limit, std::vector<std::int32_t>& offsets,
                std::vector<std::int32_t>& previous) {
  const std::int32_t* columns = pattern.indices() + pattern.start(row);
  const auto length = static_cast<std::size_t>(pattern.length(row));
  if (length > limit) return Finding::too_many;
  if (length == previous.size()) {
    std::int32_t differences = 0;
    for (std::size_t at = 0; at < length; ++at) differences |= (columns[at] - row) ^ previous[at];
    if (differences == 0) return Finding::fits;
  }
  if (std::adjacent_find(columns, columns + length, std::greater_equal<>()) != columns + length)
    return Finding::unsorted;
  previous.resize(length);
  for (std::size_t at = 0; at < length; ++at) previous[at] = columns[at] - row;
  merge_into(offsets, previous);
  return offsets.size() > limit ? Finding::too_many : Finding::fits;
}

void find_holes(const Planning& planning, DiagonalLayout& layout) {
  const Pattern& pattern = planning.pattern;
  const int lanes = planning.traits.lanes;
  const std::int64_t slices = (pattern.rows() + lanes - 1) / lanes;
  const auto diagonals = static_cast<std::int64_t>(layout.offsets.size());
  const std::int64_t slice_bytes = diagonals * lanes / 8;
  layout.has_holes = allocate<std::uint8_t>("heddle::spmv::diagonal::has_holes", slices);
  layout.masks = allocate<std::uint8_t>("heddle::spmv::diagonal::masks", slices * slice_bytes);
  const int tasks = planning.tasks();
  planning.threads.run("heddle::spmv::diagonal::holes", tasks, [&](int task) {
    for (std::int64_t slice = slices * task / tasks; slice < slices * (task + 1) / tasks; ++slice) {
      const std::int64_t first = slice * lanes;
      const std::int64_t last = std::min<std::int64_t>(first + lanes, pattern.rows());
      const bool holes = last - first < lanes || pattern.start(last) - pattern.start(first) < diagonals * lanes;
      layout.has_holes[slice] = holes ? 1 : 0;
      if (!holes) continue;
      std::uint8_t* masks = layout.masks.data() + slice * slice_bytes;
      std::fill_n(masks, slice_bytes, 0);
      for (int lane = 0; lane < last - first; ++lane) {
        std::uint8_t* own = masks + lane / 8 * diagonals;
        layout.for_each_entry(pattern, first + lane,
                              [=](int diagonal, std::int64_t) { own[diagonal] |= 1U << lane % 8; });
      }
    }
  });
}

}  // namespace

std::variant<DiagonalLayout, std::string> DiagonalLayout::find(const Planning& planning, double least_fill) {
  const Pattern& pattern = planning.pattern;
  const double mean_length = static_cast<double>(pattern.entries()) / std::max(1, pattern.rows());
  const auto limit = static_cast<std::size_t>(std::min<double>(most_diagonals, mean_length / least_fill));
  DiagonalLayout layout;
  std::atomic<Finding> finding{Finding::fits};
  std::mutex mutex;
  const std::vector<std::int64_t> bounds = pattern.split(planning.tasks());
  planning.threads.run("heddle::spmv::diagonal::offsets", planning.tasks(), [&](int task) {
    std::vector<std::int32_t> seen;
    std::vector<std::int32_t> previous;
    for (std::int64_t row = bounds[task]; row < bounds[task + 1] && finding == Finding::fits; ++row) {
      const Finding own = add_row(pattern, static_cast<std::int32_t>(row), limit, seen, previous);
      if (own != Finding::fits) finding = own;
    }
    const std::lock_guard<std::mutex> lock(mutex);
    merge_into(layout.offsets, seen);
  });
  if (finding == Finding::unsorted) return "the columns of each row must rise";
  if (finding == Finding::too_many || layout.offsets.size() > limit) {
    return "the entries lie on more than " + std::to_string(limit) + " diagonals, the most that they are worth";
  }
  find_holes(planning, layout);
  return layout;
}

}  // namespace heddle::detail
