#include "heddle/algorithms/sparse/pattern.hpp"

#include <algorithm>
#include <mutex>
#include <string>

#include "heddle/core/error.hpp"

namespace heddle::detail {

std::vector<std::int64_t> Pattern::split(int parts, int alignment) const {
  std::vector<std::int64_t> bounds =
      balanced_bounds(rows_, parts, [this](std::int64_t row) { return work_before(row); });
  for (int part = 0; part < parts; ++part) {
    const std::int64_t nearest = (bounds[part] + alignment / 2) / alignment * alignment;
    bounds[part] = std::min<std::int64_t>(nearest, rows_ / alignment * alignment);
  }
  return bounds;
}

void Pattern::check(const HostThreads& threads) const {
  using std::to_string;
  if (start(0) != 0 || start(rows_) != entries()) {
    throw OperandError("row_offsets runs from " + to_string(start(0)) + " to " + to_string(start(rows_)) +
                       ", but must run from 0 to the number of entries, " + to_string(entries()));
  }
  threads.run_ranges("heddle::spmv::check_offsets", rows_, [this](std::int64_t begin, std::int64_t end) {
    for (std::int64_t row = begin; row < end; ++row) {
      if (start(row + 1) < start(row)) throw OperandError("row_offsets falls after row " + to_string(row));
    }
  });
  threads.run_ranges("heddle::spmv::check_columns", entries(), [this](std::int64_t begin, std::int64_t end) {
    const std::int32_t* column = indices();
    std::uint32_t highest = 0;  // unsigned, so that a negative column is the highest
    for (std::int64_t at = begin; at < end; ++at) highest = std::max(highest, static_cast<std::uint32_t>(column[at]));
    if (begin < end && highest >= static_cast<std::uint32_t>(columns_)) {
      throw OperandError("column_indices holds " + to_string(static_cast<std::int32_t>(highest)) +
                         ", but the matrix has " + to_string(columns_) + " columns");
    }
  });
}

std::int64_t Pattern::longest_row(const HostThreads& threads) const {
  std::int64_t longest = 0;
  std::mutex mutex;
  threads.run_ranges("heddle::spmv::longest_row", rows_, [&](std::int64_t begin, std::int64_t end) {
    std::int64_t own = 0;
    for (std::int64_t row = begin; row < end; ++row) own = std::max(own, length(row));
    const std::lock_guard<std::mutex> lock(mutex);
    longest = std::max(longest, own);
  });
  return longest;
}

}  // namespace heddle::detail
