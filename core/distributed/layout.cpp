#include "heddle/core/distributed/layout.hpp"

#include <algorithm>
#include <string>
#include <utility>

#include "heddle/core/distributed/index_map.hpp"

namespace heddle::detail {
namespace {

// A cut through a mesh's node of 2, 3 or 6 rows would cost the ranks on both sides their formats in blocks.
constexpr std::int64_t node_rows = 6;

void cut_between_nodes(std::vector<std::int64_t>& counts) {
  for (std::size_t rank = 0; rank + 1 < counts.size(); ++rank) {
    counts[rank + 1] += counts[rank] % node_rows;
    counts[rank] -= counts[rank] % node_rows;
  }
}

}  // namespace

RankRuns RankRuns::even(int ranks, std::int64_t size) {
  std::vector<std::int64_t> lengths(ranks, size / ranks);
  for (int rank = 0; rank < size % ranks; ++rank) ++lengths[rank];
  return of_lengths(lengths);
}

RankRuns RankRuns::of_lengths(const std::vector<std::int64_t>& lengths) {
  RankRuns runs;
  for (const std::int64_t length : lengths) runs.starts_.push_back(runs.starts_.back() + length);
  return runs;
}

RowLayout::RowLayout(const Communicator& ranks, RankRuns places) : ranks_(&ranks), places_(std::move(places)) {
  for (int rank = 0; rank < ranks.size(); ++rank) {
    if (places_.length(rank) <= max_dimension) continue;
    throw InputError("rank " + std::to_string(rank) + " would have " + std::to_string(places_.length(rank)) +
                     " rows, which is past the limit of " + std::to_string(max_dimension));
  }
}

RowLayout RowLayout::even(const Communicator& ranks, std::int64_t size) {
  return {ranks, RankRuns::even(ranks.size(), size)};
}

RowLayout RowLayout::balanced(const Communicator& ranks, std::int64_t size, const std::vector<std::int64_t>& lengths) {
  // A row counts for a little too, or a long stretch of empty ones would all go to one rank.
  const auto cost_of = [](std::int64_t length) { return 16 * length + 1; };
  std::int64_t own = 0;
  std::int64_t longest = 0;
  for (const std::int64_t length : lengths) {
    own += cost_of(length);
    longest = std::max(longest, length);
  }
  const double share = static_cast<double>(ranks.sum(own)) / ranks.size();
  std::int64_t before = ranks.sums_below({own})[0];
  std::vector<std::int64_t> counts(ranks.size());
  for (const std::int64_t length : lengths) {
    const double middle = static_cast<double>(before) + 0.5 * static_cast<double>(cost_of(length));
    ++counts[std::min(static_cast<int>(middle / share), ranks.size() - 1)];
    before += cost_of(length);
  }
  ranks.sum(counts.data(), ranks.size());
  constexpr double most_moved = 0.01;  // of a share
  if (static_cast<double>(node_rows * cost_of(-ranks.least(-longest))) < most_moved * share) cut_between_nodes(counts);
  return size == 0 ? even(ranks, 0) : RowLayout(ranks, RankRuns::of_lengths(counts));
}

RowLayout RowLayout::partitioned(const Communicator& ranks, std::int64_t size, const std::vector<int>& parts) {
  std::vector<std::int64_t> counts(ranks.size());
  for (const int part : parts) ++counts[part];
  std::vector<std::int64_t> taken = ranks.sums_below(counts);
  ranks.sum(counts.data(), ranks.size());
  RowLayout layout(ranks, RankRuns::of_lengths(counts));
  layout.renumbered_ = true;
  layout.table_.reserve(parts.size());
  for (const int part : parts) layout.table_.push_back(layout.places_.first(part) + taken[part]++);

  const std::int64_t first = RankRuns::even(ranks.size(), size).first(ranks.rank());
  std::vector<std::int64_t> indices(parts.size());
  std::iota(indices.begin(), indices.end(), first);
  layout.own_indices_ = route(ranks, indices, [&](std::int64_t index) { return parts[index - first]; });
  return layout;
}

void RowLayout::to_places(std::int64_t* indices, std::size_t count) const {
  if (!renumbered_) return;
  IndexMap distinct;
  for (std::size_t at = 0; at < count; ++at) indices[at] = distinct.number_of(indices[at]);
  const RankRuns holders = RankRuns::even(ranks_->size(), size());
  const std::vector<std::int64_t> places = ask<std::int64_t>(
      *ranks_, distinct.indices(), [&](std::int64_t index) { return holders.owner(index); },
      [&](std::int64_t index) { return table_[index - holders.first(ranks_->rank())]; });
  for (std::size_t at = 0; at < count; ++at) indices[at] = places[indices[at]];
}

}  // namespace heddle::detail
