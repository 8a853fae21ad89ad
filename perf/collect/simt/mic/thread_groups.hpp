// Groups a kernel's threads by their basic block vectors as they end, and keeps no vector for each. Every thread is
// grouped until there are too many groups. Beside them a sample is kept, of the threads whose numbers have the least
// hashes, so that it is uniform and does not depend on the order in which warps end.
#pragma once

#include "heddle/perf/collect/simt/mic/flow_graph.hpp"
#include "heddle/perf/collect/simt/mic/tallies.hpp"

namespace heddle::simt {

// What each thread of one warp has executed.
struct WarpVectors {
  Mask threads = 0;
  std::uint64_t launch = 0;
  std::uint64_t first_thread = 0;
  LaneCounters blocks;
  LaneCounters generic;  // by class: loads and stores whose generic address was not a global one
};

// Moves generic accesses from the global class, which the flow graph gave them, to their own.
void reclassify(perf::InstructionVector& vector, perf::InstructionClass kind, std::uint64_t count);

class ThreadGroups {
 public:
  void add(const WarpVectors& warp, const FlowGraph& graph);
  // Fills in the groups, and the instructions of a thread.
  void describe(perf::Mic& mic) const;

 private:
  // By a 64-bit hash of the vector, which is trusted.
  using Groups = std::unordered_map<std::uint64_t, perf::ThreadGroup>;

  struct Sampled {
    std::uint64_t hash;
    perf::ThreadGroup thread;
  };

  void group(const WarpVectors& warp, const FlowGraph& graph);
  void sample(const WarpVectors& warp, const FlowGraph& graph);

  Histogram instructions_;
  Groups groups_;
  bool too_many_ = false;
  std::map<std::uint64_t, Sampled> sample_;  // by the hash of the thread's number
};

}  // namespace heddle::simt
