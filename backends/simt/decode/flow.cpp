// Finds basic blocks and the point where lanes that part at the end of each meet again: its immediate post-dominator,
// by the iterative method of Cooper, Harvey and Kennedy on the reversed graph. Ways that only end a thread (a trap, an
// early return from the kernel) are left out of that graph, or one assertion in a loop would keep its lanes apart until
// the kernel ends. Hardware likewise does not wait for lanes that have exited.
#include <algorithm>

#include "heddle/backends/simt/decode/decoder.hpp"

namespace heddle::simt {
namespace {

using Graph = std::vector<std::vector<std::uint32_t>>;

bool is_guarded(const Instruction& instruction) { return instruction.guard.bank != Operand::absent; }

std::vector<std::uint32_t> targets_of(const Function& function, const Instruction& instruction) {
  if (instruction.control == Control::branch) return {instruction.target};
  if (instruction.control == Control::branch_table) return function.branch_tables[instruction.target];
  return {};
}

// Whether the lanes that execute it come to the next instruction.
bool goes_on(const Instruction& instruction) {
  const Control control = instruction.control;
  return control == Control::none || control == Control::call || control == Control::collective ||
         control == Control::barrier;
}

void split(Function& function) {
  std::vector<Instruction>& code = function.code;
  std::vector<bool> is_target(code.size());
  for (const Instruction& instruction : code) {
    for (const std::uint32_t target : targets_of(function, instruction)) is_target[target] = true;
  }
  for (std::uint32_t index = 0; index < code.size(); ++index) {
    if (index == 0 || is_target[index] || code[index - 1].control != Control::none) {
      BasicBlock& block = function.blocks.emplace_back();
      block.first = index;
      block.continues = index != 0 && !is_target[index] && goes_on(code[index - 1]);
      code[index].starts_block = true;
    }
    code[index].block = function.blocks.size() - 1;
    ++function.blocks.back().size;
  }
  for (BasicBlock& block : function.blocks) {
    const Instruction& last = code[block.first + block.size - 1];
    std::vector<std::uint32_t>& successors = block.successors;
    for (const std::uint32_t target : targets_of(function, last)) successors.push_back(code[target].block);
    if (goes_on(last) || is_guarded(last)) successors.push_back(last.block + 1);
    std::sort(successors.begin(), successors.end());
    successors.erase(std::unique(successors.begin(), successors.end()), successors.end());
  }
}

// The nodes that lead to the last one, in post-order of a search backwards from it.
std::vector<std::uint32_t> search_backwards(const Graph& successors) {
  Graph predecessors(successors.size());
  for (std::uint32_t node = 0; node < successors.size(); ++node) {
    for (const std::uint32_t successor : successors[node]) predecessors[successor].push_back(node);
  }
  std::vector<std::uint32_t> order;
  std::vector<bool> seen(successors.size());
  std::vector<std::uint32_t> stack{static_cast<std::uint32_t>(successors.size() - 1)};
  while (!stack.empty()) {
    std::vector<std::uint32_t>& remaining = predecessors[stack.back()];
    if (remaining.empty()) {
      order.push_back(stack.back());
      stack.pop_back();
      continue;
    }
    const std::uint32_t node = remaining.back();
    remaining.pop_back();
    if (!seen[node]) stack.push_back(node);
    seen[node] = true;
  }
  return order;
}

// The blocks and one more node for the end of the function.
Graph graph_without_early_exits(const Function& function) {
  const auto end = static_cast<std::uint32_t>(function.blocks.size());
  const auto only_exits = [&](std::uint32_t block) {
    const Instruction* first = &function.code[function.blocks[block].first];
    if (first->control == Control::branch && !is_guarded(*first)) first = &function.code[first->target];
    return first->control == Control::exit && !is_guarded(*first);
  };
  Graph kept(end + 1);
  Graph dropped(end + 1);
  for (std::uint32_t node = 0; node < end; ++node) {
    const BasicBlock& block = function.blocks[node];
    const Instruction& last = function.code[block.first + block.size - 1];
    for (const std::uint32_t successor : block.successors) {
      (block.successors.size() > 1 && only_exits(successor) ? dropped : kept)[node].push_back(successor);
    }
    if (last.control == Control::leave) kept[node].push_back(end);
    if (last.control == Control::exit) (is_guarded(last) ? dropped : kept)[node].push_back(end);
  }
  // A loop may have no other way out. Putting exits back from the last one up spares those that are truly early.
  std::vector<bool> reaches_end;
  for (std::uint32_t node = end; node-- > 0;) {
    if (dropped[node].empty()) continue;
    if (reaches_end.empty()) {
      reaches_end.resize(end + 1);
      for (const std::uint32_t reached : search_backwards(kept)) reaches_end[reached] = true;
    }
    if (reaches_end[node]) continue;
    kept[node].insert(kept[node].end(), dropped[node].begin(), dropped[node].end());
    reaches_end.clear();
  }
  return kept;
}

void find_reconvergence(Function& function) {
  const Graph successors = graph_without_early_exits(function);
  const std::vector<std::uint32_t> order = search_backwards(successors);
  const std::uint32_t end = order.back();
  std::vector<std::uint32_t> rank(successors.size());
  for (std::uint32_t position = 0; position < order.size(); ++position) rank[order[position]] = position;

  std::vector<std::uint32_t> dominator(successors.size(), nowhere);
  dominator[end] = end;
  const auto nearest_common = [&](std::uint32_t left, std::uint32_t right) {
    while (left != right) {
      std::uint32_t& deeper = rank[left] < rank[right] ? left : right;
      deeper = dominator[deeper];
    }
    return left;
  };
  for (bool changed = true; changed;) {
    changed = false;
    for (auto node = order.rbegin() + 1; node != order.rend(); ++node) {
      std::uint32_t common = nowhere;
      for (const std::uint32_t successor : successors[*node]) {
        if (dominator[successor] != nowhere) common = common == nowhere ? successor : nearest_common(common, successor);
      }
      changed = changed || dominator[*node] != common;
      dominator[*node] = common;
    }
  }
  for (std::uint32_t node = 0; node < end; ++node) {
    function.blocks[node].reconvergence = dominator[node] == end ? nowhere : dominator[node];
  }
}

}  // namespace

void find_basic_blocks(Function& function) {
  split(function);
  find_reconvergence(function);
}

}  // namespace heddle::simt
