#include "heddle/perf/analyze/mic.hpp"

#include <map>

namespace heddle::perf {
namespace {

constexpr double hottest_code = 0.1;
// A point of the Pareto curve is left out if it is nearer than this to the last, on both axes.
constexpr double curve_resolution = 0.004;

double ratio_of(double part, double whole) { return whole == 0 ? 0 : part / whole; }

// A point for each count of executions that some instruction has.
std::vector<ParetoPoint> exact_curve(const Mic& mic) {
  std::map<std::uint64_t, std::uint64_t, std::greater<>> instructions_by_heat;
  for (const MicBlock& block : mic.blocks) instructions_by_heat[block.executions] += block.instructions;
  std::vector<ParetoPoint> curve(1);
  std::uint64_t code = 0, executed = 0;
  for (const auto& [executions, instructions] : instructions_by_heat) {
    code += instructions;
    executed += instructions * executions;
    curve.push_back({ratio_of(code, mic.summary.static_instructions), ratio_of(executed, mic.summary.instructions)});
  }
  return curve;
}

double executed_within(const std::vector<ParetoPoint>& curve, double code) {
  for (std::size_t point = 1; point < curve.size(); ++point) {
    const ParetoPoint &low = curve[point - 1], &high = curve[point];
    if (high.code >= code)
      return low.executed + (high.executed - low.executed) * ratio_of(code - low.code, high.code - low.code);
  }
  return 0;
}

void add_pareto(Mic& mic) {
  MicSummary& summary = mic.summary;
  const std::vector<ParetoPoint> curve = exact_curve(mic);
  summary.pareto_share = executed_within(curve, hottest_code);
  summary.reached_pareto_share =
      executed_within(curve, hottest_code * ratio_of(summary.reached_instructions, summary.static_instructions));
  mic.pareto.assign(1, {});
  for (std::size_t point = 1; point < curve.size(); ++point) {
    const ParetoPoint &last = mic.pareto.back(), &next = curve[std::min(point + 1, curve.size() - 1)];
    if (point + 1 == curve.size() || std::max(next.code - last.code, next.executed - last.executed) >= curve_resolution)
      mic.pareto.push_back(curve[point]);
  }
}

// Lanes come to a loop's header from within it or anew, and may also enter at other blocks.
void count_loops(const Mic& mic, std::vector<MicLoop>& loops) {
  std::vector<std::optional<std::uint32_t>> innermost(mic.blocks.size());
  for (std::uint32_t index = 0; index < loops.size(); ++index) {
    MicLoop& loop = loops[index];
    loop.entries = loop.trips = mic.blocks[loop.header].executions;
    for (const std::uint32_t block : loop.blocks) {
      innermost[block] = index;
      loop.instructions += mic.blocks[block].instructions * mic.blocks[block].executions;
    }
  }
  for (auto loop = loops.rbegin(); loop != loops.rend(); ++loop) {
    if (loop->parent) loops[*loop->parent].instructions += loop->instructions;
  }
  for (const MicEdge& edge : mic.edges) {
    if (edge.call) continue;
    std::optional<std::uint32_t> left = innermost[edge.from], entered = innermost[edge.to];
    while (entered && left != entered) {
      if (left > entered) {
        left = loops[*left].parent;
        continue;
      }
      if (loops[*entered].header != edge.to) loops[*entered].entries += edge.traversals;
      entered = loops[*entered].parent;
    }
    if (entered && loops[*entered].header == edge.to) loops[*entered].entries -= edge.traversals;
  }
}

void add_loops(Mic& mic) {
  std::vector<MicLoop> loops = find_loops(mic.blocks.size(), mic.edges);
  count_loops(mic, loops);
  mic.loops.clear();
  std::vector<std::uint32_t> places(loops.size());
  std::uint64_t within_loops = 0;
  for (std::size_t index = 0; index < loops.size(); ++index) {
    MicLoop& loop = loops[index];
    if (loop.instructions == 0) continue;
    places[index] = mic.loops.size();
    if (loop.parent) loop.parent = places[*loop.parent];
    const std::vector<std::uint32_t>& lines = mic.blocks[loop.header].lines;
    if (!lines.empty()) loop.source = mic.sources[lines.front()];
    if (!loop.parent) within_loops += loop.instructions;
    mic.summary.loop_depth = std::max(mic.summary.loop_depth, loop.depth);
    mic.loops.push_back(std::move(loop));
  }
  mic.summary.loops = mic.loops.size();
  mic.summary.loop_share = ratio_of(within_loops, mic.summary.instructions);
}

double mean_similarity(const std::vector<ThreadGroup>& groups) {
  double sum = 0, pairs = 0;
  for (std::size_t row = 0; row < groups.size(); ++row) {
    const auto threads = static_cast<double>(groups[row].threads);
    for (std::size_t column = 0; column <= row; ++column) {
      const double weight = threads * (column == row ? (threads - 1) / 2 : static_cast<double>(groups[column].threads));
      sum += weight * similarity(groups[row], groups[column]);
      pairs += weight;
    }
  }
  return pairs == 0 ? 1 : sum / pairs;
}

}  // namespace

void summarize(Mic& mic) {
  MicSummary& summary = mic.summary = {};
  std::uint64_t executions = 0, chains = 0, conditionals = 0;
  for (const MicBlock& block : mic.blocks) {
    summary.static_instructions += block.instructions;
    if (block.executions == 0) continue;
    ++summary.reached_blocks;
    summary.reached_instructions += block.instructions;
    summary.instructions += block.instructions * block.executions;
    executions += block.executions;
    chains += block.chain * block.executions;
    if (block.conditional) conditionals += block.executions;
  }
  summary.static_blocks = mic.blocks.size();
  summary.instructions_per_thread = ratio_of(summary.instructions, mic.threads);
  summary.branch_ratio = ratio_of(mic.mix[InstructionClass::branch], summary.instructions);
  summary.conditional_branch_ratio = ratio_of(conditionals, summary.instructions);
  summary.ilp = ratio_of(summary.instructions, chains);
  summary.block_size = ratio_of(summary.reached_instructions, summary.reached_blocks);
  summary.executed_block_size = ratio_of(summary.instructions, executions);
  if (!mic.groups.empty()) summary.similarity = mean_similarity(mic.groups);
  add_pareto(mic);
  add_loops(mic);
}

}  // namespace heddle::perf
