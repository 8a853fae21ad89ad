// The order in which CPU threads do a whole iteration in one pass over memory. Each thread has a run of the product's
// blocks of rows. It updates the vectors just far enough ahead for the next block, multiplies that, and takes its sums
// while all of it is in cache. Blocks that another thread or process reads are updated before the sweep, and those to
// which another process adds are summed after it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "heddle/algorithms/sparse/format.hpp"

namespace heddle::detail {

class Sweep {
 public:
  /// None if the format has no blocks, or too few to share evenly.
  static std::optional<Sweep> plan(const Traits& traits, const HostThreads& threads, const Pattern& pattern,
                                   const std::vector<RowBlock>& blocks);

  void couple(const std::vector<std::int32_t>& sent_rows, const std::vector<std::int32_t>& coupled_rows);

  int threads() const { return static_cast<int>(shares_.size()) - 1; }
  /// The first row of each block, and then the end.
  const std::vector<std::int64_t>& bounds() const { return bounds_; }
  const std::vector<std::int32_t>& early_blocks() const { return early_blocks_; }
  const std::vector<std::int32_t>& late_blocks() const { return late_blocks_; }

  /// One thread's part; each function takes a block's number.
  template <class Update, class Multiply, class Sum>
  void run(int thread, const Update& update, const Multiply& multiply, const Sum& sum) const {
    const std::int64_t end = shares_[thread + 1];
    std::int64_t next = shares_[thread];
    for (std::int64_t block = next; block < end; ++block) {
      for (; next <= last_read_[block] && next < end; ++next) {
        if (!early_[next]) update(next);
      }
      multiply(block);
      if (!late_[block]) sum(block);
    }
  }

 private:
  std::int64_t block_of(std::int64_t row) const;

  std::vector<std::int64_t> bounds_;
  std::vector<std::int64_t> shares_;     // each thread's first block
  std::vector<std::int64_t> last_read_;  // the last block that each block's product reads, and at least itself
  std::vector<bool> shared_;             // whether another thread reads it
  std::vector<bool> early_;
  std::vector<bool> late_;
  std::vector<std::int32_t> early_blocks_;
  std::vector<std::int32_t> late_blocks_;
};

}  // namespace heddle::detail
