// Which rank holds each row of a matrix, or each element of a vector. A row has an index, which is the input's, and a
// place, by which each rank's rows are a run. The two differ only under a partition, whose table from one to the other
// is itself spread evenly over the ranks. No rank holds anything as long as all the rows.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "heddle/core/distributed/collective.hpp"

namespace heddle::detail {

/// Runs of numbers that follow each other from 0, one for each rank.
class RankRuns {
 public:
  static RankRuns even(int ranks, std::int64_t size);
  static RankRuns of_lengths(const std::vector<std::int64_t>& lengths);

  std::int64_t size() const { return starts_.back(); }
  std::int64_t first(int rank) const { return starts_[rank]; }
  std::int64_t length(int rank) const { return starts_[rank + 1] - starts_[rank]; }
  int owner(std::int64_t number) const {
    return static_cast<int>(std::upper_bound(starts_.begin(), starts_.end(), number) - starts_.begin()) - 1;
  }

 private:
  std::vector<std::int64_t> starts_{0};
};

/// The communicator must outlive it. What makes one is collective, and throws InputError if a rank would have more rows
/// than a process can number.
class RowLayout {
 public:
  static RowLayout even(const Communicator& ranks, std::int64_t size);

  /// Runs with about the same number of entries. `lengths` are those of the rows in this rank's run of RankRuns::even.
  static RowLayout balanced(const Communicator& ranks, std::int64_t size, const std::vector<std::int64_t>& lengths);

  /// Each row goes to the rank that is its part. `parts` are those of the rows in this rank's run of RankRuns::even.
  static RowLayout partitioned(const Communicator& ranks, std::int64_t size, const std::vector<int>& parts);

  const Communicator& ranks() const { return *ranks_; }
  std::int64_t size() const { return places_.size(); }
  int owner(std::int64_t place) const { return places_.owner(place); }

  /// The place of this rank's first row, and how many it has.
  std::int64_t first() const { return places_.first(ranks_->rank()); }
  std::int32_t count() const { return static_cast<std::int32_t>(places_.length(ranks_->rank())); }

  /// The index of one of this rank's rows. They rise.
  std::int64_t index_of(std::int32_t own) const { return renumbered_ ? own_indices_[own] : first() + own; }

  bool renumbered() const { return renumbered_; }

  /// Turns indices into places. Collective.
  void to_places(std::int64_t* indices, std::size_t count) const;

 private:
  RowLayout(const Communicator& ranks, RankRuns places);

  const Communicator* ranks_;
  RankRuns places_;
  bool renumbered_ = false;
  std::vector<std::int64_t> own_indices_;
  std::vector<std::int64_t> table_;  // the places of the indices in this rank's even run
};

}  // namespace heddle::detail
