// Charges each idle lane of a warp, for each instruction that the others run, to the branch that last parted it from
// them. So an inner branch answers for its own two sides, and the outer one for the lanes that wait beyond it.
#pragma once

#include <algorithm>
#include <vector>

#include "heddle/backends/simt/code.hpp"
#include "heddle/perf/profile/mic.hpp"

namespace heddle::simt {

class IdleLanes {
 public:
  // One for each block of the flow graph.
  using Branches = std::vector<perf::MicBranch>;

  void start(Mask threads) {
    threads_ = running_ = threads;
    instructions_ = 0;
    splits_.clear();
  }

  void run(Mask lanes, std::uint32_t instructions, Branches& branches) {
    if (lanes != running_) {
      charge(branches);
      running_ = lanes;
      const auto healed = [lanes](const Split& split) { return (split.lanes & ~lanes) == 0; };
      splits_.erase(std::remove_if(splits_.begin(), splits_.end(), healed), splits_.end());
    }
    instructions_ += instructions;
  }

  void part(std::uint32_t block, Mask one, Mask other) {
    if (!splits_.empty()) {
      Split& last = splits_.back();
      if (last.block == block && (last.one == (one | other) || last.other == (one | other))) {
        last = {block, one, other, last.lanes};
        return;
      }
    }
    if (splits_.size() == most_splits) splits_.erase(splits_.begin() + warp_size);
    splits_.push_back({block, one, other, one | other});
  }

  void charge(Branches& branches) {
    Mask idle = threads_ & ~running_;
    for (auto split = splits_.rbegin(); idle != 0 && split != splits_.rend(); ++split) {
      const Mask active = split->lanes & running_;
      if (active == 0) continue;
      const Mask own_side = (active & ~split->one) == 0 ? split->one : (active & ~split->other) == 0 ? split->other : 0;
      const Mask parted = split->lanes & ~own_side;
      branches[split->block].wasted += instructions_ * __builtin_popcount(parted & idle);
      idle &= ~parted;
    }
    instructions_ = 0;
  }

 private:
  // A loop that sheds lanes trip by trip has one of these, so that a charge takes no longer for it.
  struct Split {
    std::uint32_t block;
    Mask one, other;
    Mask lanes;  // those two, and those that the branch has parted from them before
  };

  // Nested splits number 31 at most. Lanes that spin can part and half meet without end.
  static constexpr std::size_t most_splits = std::size_t{3} * warp_size;

  Mask threads_ = 0, running_ = 0;
  std::uint64_t instructions_ = 0;  // that `running_` has run since the last charge
  std::vector<Split> splits_;       // whose lanes have not all met again, the latest last
};

}  // namespace heddle::simt
