#include "heddle/perf/collect/simt/mic/flow_graph.hpp"

#include <algorithm>

#include "heddle/backends/simt/memory.hpp"
#include "heddle/backends/simt/ptx/one_line.hpp"
#include "heddle/perf/analyze/mic.hpp"

namespace heddle::simt {
namespace {

using Class = perf::InstructionClass;

constexpr std::size_t most_lines_of_a_block = 3;

bool has_guard(const Instruction& instruction) { return instruction.guard.bank != Operand::absent; }

Class class_of(const Instruction& instruction, const Description& description) {
  switch (description.category) {
    case Category::integer:
      return Class::integer;
    case Category::f32:
      return Class::f32;
    case Category::f64:
      return Class::f64;
    case Category::load:  // an asynchronous copy has no access of its own
      return instruction.access == Access::none ? Class::load_global : class_of_access(Access::load, instruction.space);
    case Category::store:
      return class_of_access(Access::store, instruction.space);
    case Category::atomic:
      return Class::atomic;
    case Category::branch:
      return Class::branch;
    case Category::synchronization:
      return Class::synchronization;
    default:
      return Class::other;
  }
}

std::vector<bool> reachable_blocks(const Function& function) {
  std::vector<bool> reached(function.blocks.size());
  for (std::vector<std::uint32_t> pending{0}; !pending.empty();) {
    const std::uint32_t block = pending.back();
    pending.pop_back();
    if (reached[block]) continue;
    reached[block] = true;
    pending.insert(pending.end(), function.blocks[block].successors.begin(), function.blocks[block].successors.end());
  }
  return reached;
}

// The lines that most of the instructions have, in the order of their first ones.
std::vector<const SourceLines::Place*> main_lines(const SourceLines::Site* first, const SourceLines::Site* end) {
  std::vector<const SourceLines::Place*> lines;
  std::map<const SourceLines::Place*, std::size_t> instructions;
  for (; first != end; ++first) {
    if (first->line != nullptr && instructions[first->line]++ == 0) lines.push_back(first->line);
  }
  std::vector<const SourceLines::Place*> ranked = lines;
  std::stable_sort(ranked.begin(), ranked.end(), [&](auto* a, auto* b) { return instructions[a] > instructions[b]; });
  ranked.resize(std::min(ranked.size(), most_lines_of_a_block));
  const auto minor = [&ranked](auto* line) { return std::count(ranked.begin(), ranked.end(), line) == 0; };
  lines.erase(std::remove_if(lines.begin(), lines.end(), minor), lines.end());
  return lines;
}

}  // namespace

Class class_of_access(Access access, Space space) {
  const bool loads = access == Access::load;
  if (space == Space::shared) return loads ? Class::load_shared : Class::store_shared;
  if (space == Space::local) return loads ? Class::load_local : Class::store_local;
  if (space == Space::parameter) return loads ? Class::load_parameter : Class::store_parameter;
  if (space == Space::constant && loads) return Class::load_constant;
  return loads ? Class::load_global : Class::store_global;
}

const FlowGraph::Tables& FlowGraph::tables_of(const Function& function, SourceLines& sources) {
  const std::size_t known = blocks.size();
  const Tables& tables = add(function, sources);
  if (blocks.size() != known) place_loops();
  return tables;
}

const FlowGraph::Tables& FlowGraph::add(const Function& function, SourceLines& sources) {
  const auto [entry, fresh] = functions_.try_emplace(&function);
  Tables& tables = entry->second;
  if (!fresh) return tables;
  mic.functions.push_back(demangle(function.name));
  const std::vector<BasicBlock>& parts = function.blocks;
  const std::vector<bool> reachable = reachable_blocks(function);
  tables.pieces.resize(parts.size());
  tables.accesses.assign(function.code.size(), nowhere);
  for (std::uint32_t first = 0, end = 0; first < parts.size(); first = end) {
    for (end = first + 1; end < parts.size() && parts[end].continues;) ++end;
    if (!reachable[first]) continue;
    tables.pieces[first].starts = true;
    for (std::uint32_t part = first; part < end; ++part) tables.pieces[part].block = blocks.size();
    add_block(function, parts[first].first, parts[end - 1].first + parts[end - 1].size, tables, sources);
  }
  for (std::uint32_t part = 0; part < parts.size(); ++part) {
    if (!reachable[part]) continue;
    Piece& piece = tables.pieces[part];
    const Instruction& last = function.code[parts[part].first + parts[part].size - 1];
    const std::vector<std::uint32_t>& successors = parts[part].successors;
    if (const Function* callee = last.control == Control::call ? function.calls[last.target].callee : nullptr) {
      piece.call_edge = add_edge(piece.block, add(*callee, sources).pieces[0].block, true);
      piece.always_calls = !has_guard(last);
    }
    if (successors.empty() || parts[successors[0]].continues) continue;
    const bool may_end =
        last.control == Control::exit || last.control == Control::leave || last.control == Control::stop;
    const bool conditional = mic.blocks[piece.block].conditional = successors.size() > 1 || may_end;
    for (const std::uint32_t successor : successors) {
      const std::uint32_t edge = add_edge(piece.block, tables.pieces[successor].block);
      (!conditional ? piece.only_edge : successor == part + 1 ? piece.untaken_edge : piece.taken_edge) = edge;
    }
  }
  return tables;
}

void FlowGraph::add_block(const Function& function, std::uint32_t first, std::uint32_t end, Tables& tables,
                          SourceLines& sources) {
  const std::vector<SourceLines::Site>& sites = sources.sites_in(function);
  Block& block = blocks.emplace_back();
  perf::DependenceChain chain;
  for (std::uint32_t index = first; index < end; ++index) {
    const Instruction& instruction = function.code[index];
    const Description& description = function.descriptions[index];
    const Class kind = class_of(instruction, description);
    ++block.mix[kind];
    std::vector<std::uint32_t> reads = description.reads;
    if (has_guard(instruction)) reads.insert(reads.end(), description.writes.begin(), description.writes.end());
    chain.add(reads, description.writes);
    if (kind != Class::load_global && kind != Class::store_global && kind != Class::atomic) continue;
    tables.accesses[index] = mic.accesses.size();
    mic.accesses.push_back({static_cast<std::uint32_t>(mic.blocks.size()), on_one_line(description.text)});
    access_lines.push_back(sites[index]);
  }
  block.lines = main_lines(sites.data() + first, sites.data() + end);
  block.last_line = sites[end - 1];
  mic.blocks.push_back({static_cast<std::uint32_t>(mic.functions.size() - 1), end - first, chain.longest()});
}

std::uint32_t FlowGraph::add_edge(std::uint32_t from, std::uint32_t to, bool call) {
  const auto [entry, fresh] = edges_.try_emplace({from, to, call}, mic.edges.size());
  if (fresh) mic.edges.push_back({from, to, 0, 0, call});
  return entry->second;
}

// Loops come in the order of their blocks, so those of a new function come last.
void FlowGraph::place_loops() {
  mic.loops = perf::find_loops(blocks.size(), mic.edges);
  for (std::uint32_t loop = 0; loop < mic.loops.size(); ++loop) {
    blocks[mic.loops[loop].header].heads = loop;
    for (const std::uint32_t block : mic.loops[loop].blocks) blocks[block].loop = loop;
  }
  for (std::size_t edge = crossings.size(); edge < mic.edges.size(); ++edge) {
    Crossing& crossing = crossings.emplace_back();
    if (mic.edges[edge].call) continue;
    std::uint32_t left = blocks[mic.edges[edge].from].loop, entered = blocks[mic.edges[edge].to].loop;
    while (left != entered) {
      const bool leaves = entered == nowhere || (left != nowhere && left > entered);
      std::uint32_t& inner = leaves ? left : entered;
      (leaves ? crossing.leaves : crossing.enters).push_back(inner);
      inner = mic.loops[inner].parent.value_or(nowhere);
    }
  }
}

}  // namespace heddle::simt
