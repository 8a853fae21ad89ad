// Finds the strongly connected parts of a flow graph by Tarjan's method, and then those of each part without its
// header. Nothing recurses, as a compiler's own graph has paths of many thousand blocks.
#include "heddle/perf/analyze/mic.hpp"

namespace heddle::perf {
namespace {

using Blocks = std::vector<std::uint32_t>;

class LoopFinder {
 public:
  LoopFinder(std::size_t blocks, const std::vector<MicEdge>& edges)
      : successors_(blocks), predecessors_(blocks), rank_(blocks, done), low_(blocks) {
    for (const MicEdge& edge : edges) {
      if (edge.call) continue;
      successors_[edge.from].push_back(edge.to);
      predecessors_[edge.to].push_back(edge.from);
    }
  }

  // Sorted, as each part is. Blocks that are on no cycle go to `rest`.
  std::vector<Blocks> cycles_among(const Blocks& blocks, Blocks& rest) {
    for (const std::uint32_t block : blocks) rank_[block] = unseen;
    std::vector<Blocks> cycles;
    const auto take = [&](Blocks part) {
      const Blocks& next = successors_[part[0]];
      if (part.size() == 1 && std::count(next.begin(), next.end(), part[0]) == 0) return rest.push_back(part[0]);
      std::sort(part.begin(), part.end());
      cycles.push_back(std::move(part));
    };
    for (const std::uint32_t block : blocks) {
      if (rank_[block] == unseen) search_from(block, take);
    }
    std::sort(cycles.begin(), cycles.end());
    return cycles;
  }

  // A function that starts with a loop has no edge into it.
  std::uint32_t header_of(const Blocks& cycle) const {
    for (const std::uint32_t block : cycle) {
      for (const std::uint32_t before : predecessors_[block]) {
        if (!std::binary_search(cycle.begin(), cycle.end(), before)) return block;
      }
    }
    return cycle[0];
  }

 private:
  static constexpr std::uint32_t unseen = 0, done = ~std::uint32_t{0};

  template <class Take>
  void search_from(std::uint32_t root, const Take& take) {
    Blocks open;
    std::vector<std::pair<std::uint32_t, std::size_t>> path;  // a block, and how many successors have been tried
    const auto visit = [&](std::uint32_t block) {
      open.push_back(block);
      rank_[block] = low_[block] = open.size();
      path.emplace_back(block, 0);
    };
    for (visit(root); !path.empty();) {
      const std::uint32_t block = path.back().first;
      if (path.back().second < successors_[block].size()) {
        const std::uint32_t next = successors_[block][path.back().second++];
        if (rank_[next] == unseen) visit(next);
        low_[block] = std::min(low_[block], rank_[next]);
        continue;
      }
      path.pop_back();
      if (!path.empty()) low_[path.back().first] = std::min(low_[path.back().first], low_[block]);
      if (low_[block] != rank_[block]) continue;
      Blocks part(open.begin() + rank_[block] - 1, open.end());
      open.resize(rank_[block] - 1);
      for (const std::uint32_t member : part) rank_[member] = done;
      take(std::move(part));
    }
  }

  std::vector<Blocks> successors_, predecessors_;
  Blocks rank_, low_;  // a block's place among the open ones, from 1, and the lowest that it leads back to
};

}  // namespace

std::vector<MicLoop> find_loops(std::size_t blocks, const std::vector<MicEdge>& edges) {
  LoopFinder finder(blocks, edges);
  std::vector<MicLoop> pending, loops;
  const auto queue = [&pending](std::vector<Blocks> cycles, std::optional<std::uint32_t> parent, int depth) {
    for (auto cycle = cycles.rbegin(); cycle != cycles.rend(); ++cycle)
      pending.push_back({0, parent, depth, std::move(*cycle)});
  };
  Blocks all(blocks), outside;
  for (std::uint32_t block = 0; block < blocks; ++block) all[block] = block;
  queue(finder.cycles_among(all, outside), std::nullopt, 1);
  while (!pending.empty()) {
    MicLoop& loop = loops.emplace_back(std::move(pending.back()));
    pending.pop_back();
    Blocks body = std::move(loop.blocks);
    loop.header = finder.header_of(body);
    body.erase(std::find(body.begin(), body.end(), loop.header));
    loop.blocks = {loop.header};
    queue(finder.cycles_among(body, loop.blocks), loops.size() - 1, loop.depth + 1);
    std::sort(loop.blocks.begin(), loop.blocks.end());
  }
  return loops;
}

}  // namespace heddle::perf
