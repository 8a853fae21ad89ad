// MiC's arithmetic, which is the same for PTX and for the host's machine code.
#pragma once

#include <algorithm>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "heddle/perf/profile/mic.hpp"

namespace heddle::perf {

/// The longest chain of read-after-write dependences in one basic block. Registers are numbered in any way.
class DependenceChain {
 public:
  /// The block's next instruction. One that may leave a register as it was, such as a conditional move, reads it too.
  template <class Reads, class Writes>
  void add(const Reads& reads, const Writes& writes) {
    std::uint32_t before = 0;
    for (const auto read : reads) before = std::max(before, depths_[read]);
    for (const auto written : writes) depths_[written] = before + 1;
    longest_ = std::max(longest_, before + 1);
  }

  std::uint32_t longest() const { return longest_; }

 private:
  std::unordered_map<std::uint32_t, std::uint32_t> depths_;
  std::uint32_t longest_ = 0;
};

/// The loops of a flow graph, with their header, parent, depth and blocks, each before those within it. A loop is a
/// strongly connected part, and its header the first block at which it can be entered, so one with several entries is
/// found too. Calls are left aside.
std::vector<MicLoop> find_loops(std::size_t blocks, const std::vector<MicEdge>& edges);

/// Fills in `summary`, `pareto` and `loops` (but for their patterns and histograms) from `threads`, `mix`, `sources`,
/// `blocks`, `edges` and `groups`. `sources`, `blocks` and `edges` may be emptied afterwards, to keep a large program's
/// profile small.
void summarize(Mic& mic);

}  // namespace heddle::perf
