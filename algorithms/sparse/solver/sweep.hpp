// The order in which CPU threads do a whole iteration in one pass over memory. Each thread has a run of the product's
// blocks of rows. It updates the vectors just far enough ahead for the next block, multiplies that, and takes the sums
// of the rows that are then complete, while all of it is in cache. Blocks that another thread or process reads are
// updated before the sweep, and those to which another process adds are summed after it.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "heddle/algorithms/sparse/format.hpp"

namespace heddle::detail {

/// What the product of a block touches. It writes no row past its own, and none of another thread.
struct Reach {
  std::int64_t first_read;
  std::int64_t last_read;
  std::int64_t first_written;
};

class Sweep {
 public:
  /// Shares out blocks of `length` rows, unless they are too few to share evenly. Call `order` next.
  static std::optional<Sweep> share_equal_blocks(const Traits& traits, const Pattern& pattern, std::int64_t length);

  /// Both steps, for a format whose blocks write only their own rows. None if it has no blocks.
  static std::optional<Sweep> plan(const Traits& traits, const HostThreads& threads, const Pattern& pattern,
                                   const std::vector<RowBlock>& blocks);

  void order(const std::vector<Reach>& reaches);
  void couple(const std::vector<std::int32_t>& sent_rows, const std::vector<std::int32_t>& coupled_rows);

  int threads() const { return static_cast<int>(shares_.size()) - 1; }
  std::int64_t first_block(int thread) const { return shares_[thread]; }
  /// The first row of each block, and then the end.
  const std::vector<std::int64_t>& bounds() const { return bounds_; }
  bool early(std::int64_t block) const { return early_[block]; }
  const std::vector<std::int32_t>& early_blocks() const { return early_blocks_; }
  const std::vector<std::int32_t>& late_blocks() const { return late_blocks_; }

  /// One thread's part; each function takes a block's number.
  template <class Update, class Multiply, class Sum>
  void run(int thread, const Update& update, const Multiply& multiply, const Sum& sum) const {
    const std::int64_t end = shares_[thread + 1];
    std::int64_t updated = shares_[thread];
    std::int64_t summed = updated;
    for (std::int64_t block = updated; block < end; ++block) {
      for (; updated <= last_read_[block] && updated < end; ++updated) {
        if (!early_[updated]) update(updated);
      }
      multiply(block);
      for (; summed < complete_[block]; ++summed) {
        if (!late_[summed]) sum(summed);
      }
    }
  }

 private:
  static std::optional<Sweep> share(const Traits& traits, const Pattern& pattern, std::vector<std::int64_t> bounds);
  std::int64_t block_of(std::int64_t row) const;

  std::vector<std::int64_t> bounds_;
  std::vector<std::int64_t> shares_;     // each thread's first block
  std::vector<std::int64_t> last_read_;  // the last block that each block's product reads, and at least itself
  std::vector<std::int64_t> complete_;   // the first block that the thread still writes after each
  std::vector<bool> shared_;             // whether another thread reads it
  std::vector<bool> early_;
  std::vector<bool> late_;
  std::vector<std::int32_t> early_blocks_;
  std::vector<std::int32_t> late_blocks_;
};

}  // namespace heddle::detail
