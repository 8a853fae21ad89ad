#include "heddle/algorithms/sparse/solver/sweep.hpp"

#include <algorithm>

namespace heddle::detail {
namespace {

// A row's vector work takes about as long as this many entries do, on two EPYC cores.
constexpr std::int64_t row_cost = 12;

// A thread with more than this times the mean share loses about what the sweep saves.
constexpr double most_imbalance = 1.2;

std::vector<std::int32_t> places_of(const std::vector<bool>& marks) {
  std::vector<std::int32_t> places;
  for (std::size_t place = 0; place < marks.size(); ++place) {
    if (marks[place]) places.push_back(static_cast<std::int32_t>(place));
  }
  return places;
}

}  // namespace

std::optional<Sweep> Sweep::plan(const Traits& traits, const HostThreads& threads, const Pattern& pattern,
                                 const std::vector<RowBlock>& blocks) {
  if (blocks.empty() || pattern.entries() == 0) return std::nullopt;
  Sweep sweep;
  for (const RowBlock& block : blocks) sweep.bounds_.push_back(block.row);
  const auto count = static_cast<std::int64_t>(blocks.size()) - 1;
  const auto cost_before = [&](std::int64_t block) {
    return pattern.start(blocks[block].row) + row_cost * blocks[block].row;
  };
  const int busy = threads_for(traits, pattern.work());
  sweep.shares_ = balanced_bounds(count, busy, cost_before);
  for (int thread = 1; thread < busy; ++thread) {
    // To the nearer end of the block in which the even cut falls.
    std::int64_t& cut = sweep.shares_[thread];
    if (cost_before(cut) + cost_before(cut - 1) > 2 * cost_before(count) * thread / busy) --cut;
  }
  for (int thread = 0; thread < busy; ++thread) {
    const std::int64_t share = cost_before(sweep.shares_[thread + 1]) - cost_before(sweep.shares_[thread]);
    if (static_cast<double>(share * busy) > most_imbalance * static_cast<double>(cost_before(count)))
      return std::nullopt;
  }

  std::vector<std::int64_t> first_read(count);
  sweep.last_read_.resize(count);
  threads.run("heddle::cg::reach", busy, [&](int thread) {
    for (std::int64_t block = sweep.shares_[thread]; block < sweep.shares_[thread + 1]; ++block) {
      auto least = static_cast<std::int32_t>(blocks[block].row);
      std::int32_t most = least;
      const std::int32_t* end = pattern.indices() + pattern.start(blocks[block + 1].row);
      for (const std::int32_t* column = pattern.indices() + pattern.start(least); column < end; ++column) {
        least = std::min(least, *column);
        most = std::max(most, *column);
      }
      first_read[block] = sweep.block_of(least);
      sweep.last_read_[block] = sweep.block_of(most);
    }
  });

  sweep.shared_.resize(count);
  for (int thread = 0; thread < busy; ++thread) {
    const std::int64_t begin = sweep.shares_[thread];
    const std::int64_t end = sweep.shares_[thread + 1];
    if (begin == end) continue;
    const std::int64_t least = *std::min_element(first_read.begin() + begin, first_read.begin() + end);
    const std::int64_t most = *std::max_element(sweep.last_read_.begin() + begin, sweep.last_read_.begin() + end);
    std::fill(sweep.shared_.begin() + least, sweep.shared_.begin() + begin, true);
    if (most >= end) std::fill(sweep.shared_.begin() + end, sweep.shared_.begin() + most + 1, true);
  }
  sweep.couple({}, {});
  return sweep;
}

void Sweep::couple(const std::vector<std::int32_t>& sent_rows, const std::vector<std::int32_t>& coupled_rows) {
  early_ = shared_;
  late_.assign(shared_.size(), false);
  for (const std::int32_t row : sent_rows) early_[block_of(row)] = true;
  for (const std::int32_t row : coupled_rows) late_[block_of(row)] = true;
  early_blocks_ = places_of(early_);
  late_blocks_ = places_of(late_);
}

std::int64_t Sweep::block_of(std::int64_t row) const {
  return std::upper_bound(bounds_.begin(), bounds_.end(), row) - bounds_.begin() - 1;
}

}  // namespace heddle::detail
