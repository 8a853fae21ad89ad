#include "heddle/perf/collect/simt/mic/thread_groups.hpp"

#include <algorithm>
#include <tuple>

namespace heddle::simt {
namespace {

bool comes_first(const perf::ThreadGroup& one, const perf::ThreadGroup& other) {
  return std::tie(one.launch, one.thread) < std::tie(other.launch, other.thread);
}

perf::ThreadGroup one_thread(const WarpVectors& warp, int lane, const FlowGraph& graph) {
  perf::ThreadGroup group{1, warp.launch, warp.first_thread + lane, std::vector<std::uint64_t>(graph.blocks.size())};
  auto& counts = group.instruction_vector.counts;
  warp.blocks.of_lane(lane, [&](std::uint32_t block, std::uint64_t executions) {
    group.block_vector[block] += executions;
    for (std::size_t kind = 0; kind < counts.size(); ++kind)
      counts[kind] += executions * graph.blocks[block].mix.counts[kind];
  });
  warp.generic.of_lane(lane, [&](std::uint32_t kind, std::uint64_t count) {
    reclassify(group.instruction_vector, static_cast<perf::InstructionClass>(kind), count);
  });
  return group;
}

LaneValues hashes_of(const WarpVectors& warp) {
  return warp.blocks.weighted_sums([](std::uint32_t block) { return scrambled(block + 1) | 1; });
}

}  // namespace

void reclassify(perf::InstructionVector& vector, perf::InstructionClass kind, std::uint64_t count) {
  using Kind = perf::InstructionClass;
  vector[kind] += count;
  vector[kind < Kind::store_global ? Kind::load_global : Kind::store_global] -= count;
}

void ThreadGroups::add(const WarpVectors& warp, const FlowGraph& graph) {
  const auto size_of = [&graph](std::uint32_t block) { return graph.mic.blocks[block].instructions; };
  instructions_.add(warp.blocks.weighted_sums(size_of), warp.threads);
  if (!too_many_) group(warp, graph);
  sample(warp, graph);
}

void ThreadGroups::group(const WarpVectors& warp, const FlowGraph& graph) {
  const LaneValues hashes = hashes_of(warp);
  const int lanes = __builtin_popcount(warp.threads);
  for (int lane = 0, end = 0; lane < lanes; lane = end) {
    while (end < lanes && hashes[end] == hashes[lane]) ++end;
    perf::ThreadGroup& known = groups_[hashes[lane]];
    const std::uint64_t before = known.threads;
    if (before == 0 || (known.launch == warp.launch && known.thread > warp.first_thread + lane))
      known = one_thread(warp, lane, graph);
    known.threads = before + (end - lane);
  }
  too_many_ = groups_.size() > perf::most_thread_groups;
  if (too_many_) groups_.clear();
}

void ThreadGroups::sample(const WarpVectors& warp, const FlowGraph& graph) {
  const auto bar = [this] {
    return sample_.size() < perf::most_thread_groups ? ~std::uint64_t{0} : sample_.rbegin()->first;
  };
  const std::uint64_t first = scrambled(warp.launch + 1) + warp.first_thread;
  std::uint64_t highest = bar();
  for (int lane = 0; lane < __builtin_popcount(warp.threads); ++lane) {
    const std::uint64_t rank = scrambled(first + lane);
    if (rank > highest) continue;
    sample_[rank] = {hashes_of(warp)[lane], one_thread(warp, lane, graph)};
    if (sample_.size() > perf::most_thread_groups) sample_.erase(highest);
    highest = bar();
  }
}

void ThreadGroups::describe(perf::Mic& mic) const {
  std::uint64_t seen = 0;
  for (const auto& [instructions, threads] : instructions_.counts()) {
    if (seen == 0) mic.least_instructions = instructions;
    if (2 * seen < mic.threads) mic.median_instructions = instructions;
    mic.most_instructions = instructions;
    seen += threads;
  }
  Groups groups = groups_;
  if (too_many_) {
    mic.sampled_threads = sample_.size();
    for (const auto& [rank, sampled] : sample_) {
      perf::ThreadGroup& known = groups[sampled.hash];
      const std::uint64_t before = known.threads;
      if (before == 0 || comes_first(sampled.thread, known)) known = sampled.thread;
      known.threads = before + 1;
    }
  }
  for (auto& [hash, each] : groups) {
    each.block_vector.resize(mic.blocks.size());  // a function may have been met since
    mic.groups.push_back(std::move(each));
  }
  std::sort(mic.groups.begin(), mic.groups.end(), comes_first);
}

}  // namespace heddle::simt
