#include "heddle/algorithms/gnn/packed_runs.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace heddle::detail::gnn {

void sort_by_length(const PackedRuns& packed, int window) {
  std::vector<std::uint16_t> sources;
  std::vector<std::pair<PackedRuns::Run, const std::uint16_t*>> runs;
  for (std::size_t block = 0; block < packed.blocks.size(); ++block) {
    const PackedRuns::Start first = packed.start(block, window);
    const PackedRuns::Start last = packed.start(block, window + 1);
    sources.assign(packed.sources.data() + first.source, packed.sources.data() + last.source);
    runs.clear();
    const std::uint16_t* from = sources.data();
    for (std::int64_t run = first.run; run < last.run; from += packed.runs[run++].length)
      runs.emplace_back(packed.runs[run], from);
    std::stable_sort(runs.begin(), runs.end(),
                     [](const auto& one, const auto& other) { return one.first.length > other.first.length; });
    PackedRuns::Start next = first;
    for (const auto& [run, own] : runs) {
      packed.runs[next.run] = run;
      std::copy_n(own, run.length, packed.sources.data() + next.source);
      next = {next.run + 1, next.source + run.length};
    }
  }
}

std::int64_t cost_before(const PackedRuns& packed, std::int64_t window) {
  constexpr std::int64_t cost_of_run = 5;
  constexpr std::int64_t cost_of_target = 10;
  std::int64_t cost = cost_of_target * (packed.first_targets[window] - packed.first_targets[0]);
  for (std::size_t block = 0; block < packed.blocks.size(); ++block) {
    const PackedRuns::Start& first = packed.start(block, 0);
    const PackedRuns::Start& last = packed.start(block, window);
    cost += last.source - first.source + cost_of_run * (last.run - first.run);
  }
  return cost;
}

}  // namespace heddle::detail::gnn
