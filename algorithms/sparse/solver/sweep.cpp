#include "heddle/algorithms/sparse/solver/sweep.hpp"

#include <algorithm>
#include <utility>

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

std::optional<Sweep> Sweep::share(const Traits& traits, const Pattern& pattern, std::vector<std::int64_t> bounds) {
  Sweep sweep;
  sweep.bounds_ = std::move(bounds);
  const auto count = static_cast<std::int64_t>(sweep.bounds_.size()) - 1;
  const auto cost_before = [&](std::int64_t block) {
    return pattern.start(sweep.bounds_[block]) + row_cost * sweep.bounds_[block];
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
  return sweep;
}

std::optional<Sweep> Sweep::share_equal_blocks(const Traits& traits, const Pattern& pattern, std::int64_t length) {
  std::vector<std::int64_t> bounds;
  for (std::int64_t row = 0; row < pattern.rows(); row += length) bounds.push_back(row);
  bounds.push_back(pattern.rows());
  return share(traits, pattern, std::move(bounds));
}

std::optional<Sweep> Sweep::plan(const Traits& traits, const HostThreads& threads, const Pattern& pattern,
                                 const std::vector<RowBlock>& blocks) {
  if (blocks.empty() || pattern.entries() == 0) return std::nullopt;
  std::vector<std::int64_t> bounds(blocks.size());
  std::transform(blocks.begin(), blocks.end(), bounds.begin(), [](const RowBlock& block) { return block.row; });
  std::optional<Sweep> sweep = share(traits, pattern, bounds);
  if (!sweep) return sweep;
  std::vector<Reach> reaches(blocks.size() - 1);
  threads.run("heddle::cg::reach", sweep->threads(), [&](int thread) {
    for (std::int64_t block = sweep->first_block(thread); block < sweep->first_block(thread + 1); ++block) {
      auto least = static_cast<std::int32_t>(bounds[block]);
      std::int32_t most = least;
      const std::int32_t* end = pattern.indices() + pattern.start(bounds[block + 1]);
      for (const std::int32_t* column = pattern.indices() + pattern.start(least); column < end; ++column) {
        least = std::min(least, *column);
        most = std::max(most, *column);
      }
      reaches[block] = {least, most, bounds[block]};
    }
  });
  sweep->order(reaches);
  return sweep;
}

void Sweep::order(const std::vector<Reach>& reaches) {
  last_read_.resize(reaches.size());
  complete_.resize(reaches.size());
  shared_.assign(reaches.size(), false);
  for (int thread = 0; thread < threads(); ++thread) {
    const std::int64_t begin = shares_[thread];
    const std::int64_t end = shares_[thread + 1];
    std::int64_t least = begin;
    std::int64_t past = end;
    std::int64_t written = end;
    for (std::int64_t block = end - 1; block >= begin; --block) {
      last_read_[block] = block_of(reaches[block].last_read);
      complete_[block] = written;
      written = std::min(written, block_of(reaches[block].first_written));
      least = std::min(least, block_of(reaches[block].first_read));
      past = std::max(past, last_read_[block] + 1);
    }
    std::fill(shared_.begin() + least, shared_.begin() + begin, true);
    std::fill(shared_.begin() + end, shared_.begin() + past, true);
  }
  couple({}, {});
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
