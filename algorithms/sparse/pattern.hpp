// A matrix's pattern as the planners see it: on the host, with either width of offset behind one type, so that each
// planner is compiled once.
#pragma once

#include <cstdint>
#include <vector>

#include "heddle/backends/host_threads.hpp"
#include "heddle/backends/memory.hpp"
#include "heddle/core/chunks.hpp"

namespace heddle::detail {

class Pattern {
 public:
  Pattern(std::int32_t rows, std::int32_t columns, const HostArray<const std::int32_t>& offsets,
          const HostArray<const std::int32_t>& indices)
      : rows_(rows), columns_(columns), narrow_(offsets), indices_(indices) {}
  Pattern(std::int32_t rows, std::int32_t columns, const HostArray<const std::int64_t>& offsets,
          const HostArray<const std::int32_t>& indices)
      : rows_(rows), columns_(columns), wide_(offsets), indices_(indices) {}

  std::int32_t rows() const { return rows_; }
  std::int32_t columns() const { return columns_; }
  std::int64_t entries() const { return static_cast<std::int64_t>(indices_.size()); }
  std::int64_t start(std::int64_t row) const { return narrow_.data() != nullptr ? narrow_[row] : wide_[row]; }
  std::int64_t length(std::int64_t row) const { return start(row + 1) - start(row); }
  const std::int32_t* indices() const { return indices_.data(); }

  /// Entries plus rows: what a product costs up to `row`.
  std::int64_t work_before(std::int64_t row) const { return start(row) + row; }
  std::int64_t work() const { return work_before(rows_); }

  /// Bounds that cut the rows into `parts` runs of about equal work, at multiples of `alignment`.
  std::vector<std::int64_t> split(int parts, int alignment = 1) const;

  /// Throws OperandError unless the offsets rise from 0 to the number of entries and every column is in range.
  void check(const HostThreads& threads) const;

  std::int64_t longest_row(const HostThreads& threads) const;

 private:
  std::int32_t rows_;
  std::int32_t columns_;
  HostArray<const std::int32_t> narrow_;
  HostArray<const std::int64_t> wide_;
  HostArray<const std::int32_t> indices_;
};

}  // namespace heddle::detail
