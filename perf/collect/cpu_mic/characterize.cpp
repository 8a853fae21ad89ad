// Callgrind's own blocks overlap, and end at calls. So the executed instructions are decoded in order of address, and
// cut anew: after a jump or a return, and at whatever a jump or a call leads to.
#include "heddle/perf/collect/cpu_mic/characterize.hpp"

#include <algorithm>
#include <set>

#include "heddle/perf/analyze/mic.hpp"
#include "heddle/perf/collect/cpu_mic/disassembler.hpp"

namespace heddle::perf {
namespace {

constexpr std::size_t most_blocks_kept = 5000;

struct Step {
  Site site;
  const ExecutedInstruction* seen;
  MachineInstruction code;
  std::uint64_t count;

  bool ends_block() const { return code.transfer != Transfer::none && code.transfer != Transfer::call; }
  Site next() const { return {site.object, site.address + code.length}; }
};

std::uint64_t total_of(const std::map<Site, std::uint64_t>& transfers) {
  std::uint64_t total = 0;
  for (const auto& transfer : transfers) total += transfer.second;
  return total;
}

// Callgrind counts each turn of a repeated string instruction, as a jump to itself. To a call or a jump into another
// library it adds the instructions of the linker's stub.
std::uint64_t executions_of(const Site& site, const ExecutedInstruction& seen, Transfer transfer) {
  const std::uint64_t ways_out = total_of(seen.calls) + total_of(seen.jumps);
  if ((transfer == Transfer::call || transfer == Transfer::jump) && ways_out != 0)
    return std::min(seen.count, ways_out);
  const auto again = seen.jumps.find(site);
  if (transfer != Transfer::none || again == seen.jumps.end()) return seen.count;
  return seen.count - std::min(again->second, seen.count);
}

class FlowGraph {
 public:
  FlowGraph(const Executed& executed, std::vector<Step> steps, Mic& mic)
      : executed_(executed), steps_(std::move(steps)), mic_(mic) {
    const std::set<Site> targets = all_targets();
    for (std::size_t index = 0; index < steps_.size(); ++index) {
      const Step &step = steps_[index], &before = steps_[index == 0 ? 0 : index - 1];
      // The count changes after a call that does not return.
      if (index == 0 || before.ends_block() || before.next() < step.site || before.count != step.count ||
          targets.count(step.site) != 0) {
        block_at_[step.site] = starts_.size();
        starts_.push_back(index);
      }
    }
    starts_.push_back(steps_.size());
  }

  void describe() {
    for (std::uint32_t block = 0; block + 1 < starts_.size(); ++block) {
      add_block(block);
      add_edges(block);
    }
    mic_.functions = functions_.all();
  }

 private:
  std::set<Site> all_targets() const {
    std::set<Site> targets;
    for (const Step& step : steps_) {
      if (step.code.transfer == Transfer::none) continue;
      if (step.code.target) targets.insert({step.site.object, *step.code.target});
      for (const auto& jump : step.seen->jumps) targets.insert(jump.first);
      for (const auto& call : step.seen->calls) targets.insert(call.first);
    }
    return targets;
  }

  void add_block(std::uint32_t index) {
    const Step &first = steps_[starts_[index]], &last = steps_[starts_[index + 1] - 1];
    DependenceChain chain;
    for (const Step* step = &first; step <= &last; ++step) {
      chain.add(step->code.reads, step->code.writes);
      mic_.mix[step->code.kind] += step->count;
    }
    MicBlock& block = mic_.blocks.emplace_back();
    block.function = functions_.number_of(executed_.functions[first.seen->function]);
    block.instructions = starts_[index + 1] - starts_[index];
    block.chain = chain.longest();
    block.conditional = last.code.transfer == Transfer::conditional_jump ||
                        (last.code.transfer == Transfer::jump && last.seen->jumps.size() > 1);
    block.executions = first.count;
    if (last.seen->line == 0) return;
    const auto [source, is_new] = sources_.try_emplace({last.seen->file, last.seen->line}, mic_.sources.size());
    if (is_new) mic_.sources.push_back({executed_.files[last.seen->file], last.seen->line, ""});
    block.lines = {source->second};
  }

  void add_edge(std::uint32_t from, const Site& to, std::uint64_t traversals, bool call) {
    const auto block = block_at_.find(to);
    if (block != block_at_.end() && traversals != 0) mic_.edges.push_back({from, block->second, traversals, 0, call});
  }

  // A jump to another function stays in the flow, since a compiler moves the cold part of a loop into one.
  void add_edges(std::uint32_t block) {
    for (std::size_t index = starts_[block]; index < starts_[block + 1]; ++index) {
      const Step& step = steps_[index];
      for (const auto& [target, count] : step.seen->calls)
        add_edge(block, target, count, !step.ends_block() || target.object != step.site.object);
    }
    const Step& last = steps_[starts_[block + 1] - 1];
    std::uint64_t staying = last.count;
    if (last.ends_block()) {
      for (const auto& [target, count] : last.seen->jumps) add_edge(block, target, count, false);
      if (last.code.transfer != Transfer::conditional_jump) return;
      staying -= std::min(staying, total_of(last.seen->jumps) + total_of(last.seen->calls));
    }
    if (starts_[block + 1] < steps_.size())
      add_edge(block, last.next(), std::min(staying, steps_[starts_[block + 1]].count), false);
  }

  const Executed& executed_;
  std::vector<Step> steps_;
  Mic& mic_;
  std::vector<std::size_t> starts_;  // of each block in `steps_`, and the last one's end
  std::map<Site, std::uint32_t> block_at_;
  Names functions_;
  std::map<std::pair<std::uint32_t, int>, std::uint32_t> sources_;
};

void drop_blocks(Mic& mic) {
  mic.functions.clear();
  mic.sources.clear();
  mic.blocks.clear();
  mic.edges.clear();
  for (MicLoop& loop : mic.loops) loop.blocks.clear();
}

}  // namespace

Mic characterize(const std::string& name, const Executed& executed, CodeFiles& code,
                 std::vector<std::string>& warnings) {
  std::vector<Step> steps;
  std::uint64_t unread = 0;
  for (const auto& [site, seen] : executed.instructions) {
    auto decoded = disassemble(code.bytes_at(executed.objects[site.object], site.address), site.address);
    if (!decoded) {
      unread += seen.count;
    } else if (const std::uint64_t count = executions_of(site, seen, decoded->transfer); count != 0) {
      steps.push_back({site, &seen, std::move(*decoded), count});
    }
  }
  Mic mic{name, "x86-64", executed.dumps, executed.dumps};
  FlowGraph(executed, std::move(steps), mic).describe();
  summarize(mic);
  if (mic.blocks.size() > most_blocks_kept) drop_blocks(mic);
  if (100 * unread > mic.summary.instructions) {
    warnings.push_back(name + ": " + std::to_string(unread) +
                       " executed instructions are left out, as no readable x86-64 file holds their code");
  }
  return mic;
}

}  // namespace heddle::perf
