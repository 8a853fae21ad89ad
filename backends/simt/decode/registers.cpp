// Gives registers their storage by linear scan. PTX names thousands of them in a large kernel, at up to 256 bytes each
// for a warp; sharing storage keeps a warp in the host's first-level cache and thousands of warps in little memory.
// Only registers of one size share, so a lane keeps its own bytes and lanes on different paths cannot disturb each
// other.
// Those that live within one basic block share only with each other: paths take turns between blocks, so these can be
// written without a mask.
#include <algorithm>
#include <numeric>
#include <queue>

#include "heddle/backends/simt/decode/decoder.hpp"

namespace heddle::simt {
namespace {

// The instructions from the first to the last at which a register may hold a value that is still needed.
struct Interval {
  std::uint32_t first = nowhere;
  std::uint32_t last = 0;
  bool transient = true;
  void include(std::uint32_t instruction) {
    first = std::min(first, instruction);
    last = std::max(last, instruction);
  }
};

// Other paths may run between the time that lanes come to such an instruction and the time that it uses its operands.
bool is_wait(const Instruction& instruction) {
  return instruction.control == Control::collective || instruction.control == Control::barrier;
}

std::vector<Interval> live_intervals(const Function& function, std::size_t registers) {
  std::vector<Interval> intervals(registers);
  // For each register, the blocks that read a value from before them, and those that surely overwrite it.
  std::vector<std::vector<std::uint32_t>> needed_by(registers), overwritten_by(registers);
  for (std::uint32_t index = 0; index < function.code.size(); ++index) {
    const Instruction& instruction = function.code[index];
    for (const std::uint32_t read : function.descriptions[index].reads) {
      intervals[read].include(index);
      if (is_wait(instruction)) intervals[read].transient = false;
      const std::vector<std::uint32_t>& writers = overwritten_by[read];
      if (writers.empty() || writers.back() != instruction.block) needed_by[read].push_back(instruction.block);
    }
    for (const std::uint32_t written : function.descriptions[index].writes) {
      intervals[written].include(index);
      if (instruction.guard.bank == Operand::absent) overwritten_by[written].push_back(instruction.block);
      if (instruction.guard.bank != Operand::absent || is_wait(instruction)) intervals[written].transient = false;
    }
  }

  const std::vector<BasicBlock>& blocks = function.blocks;
  std::vector<std::vector<std::uint32_t>> predecessors(blocks.size());
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    for (const std::uint32_t successor : blocks[block].successors) predecessors[successor].push_back(block);
  }
  // Marked with the register in hand, so that they need no clearing.
  std::vector<std::uint32_t> visited(blocks.size(), nowhere), overwrites(blocks.size(), nowhere);
  for (std::uint32_t number = 0; number < registers; ++number) {
    for (const std::uint32_t block : overwritten_by[number]) overwrites[block] = number;
    for (std::vector<std::uint32_t>& pending = needed_by[number]; !pending.empty();) {
      const std::uint32_t block = pending.back();
      pending.pop_back();
      if (visited[block] == number) continue;
      visited[block] = number;
      intervals[number].transient = false;
      intervals[number].include(blocks[block].first);
      for (const std::uint32_t before : predecessors[block]) {
        intervals[number].include(blocks[before].first + blocks[before].size - 1);
        if (overwrites[before] != number) pending.push_back(before);
      }
    }
  }
  return intervals;
}

}  // namespace

void place_registers(Function& function, const std::vector<std::uint8_t>& lane_bytes) {
  const std::vector<Interval> intervals = live_intervals(function, lane_bytes.size());
  std::vector<std::uint32_t> by_start(lane_bytes.size());
  std::iota(by_start.begin(), by_start.end(), 0);
  std::stable_sort(by_start.begin(), by_start.end(), [&](std::uint32_t left, std::uint32_t right) {
    return intervals[left].first < intervals[right].first;
  });

  std::vector<std::uint32_t> offsets(lane_bytes.size());
  // Predicates come last, since they would spoil the alignment of the others.
  for (const auto& [size, transient] :
       {std::pair{8U, true}, {8U, false}, {4U, true}, {4U, false}, {0U, true}, {0U, false}}) {
    using Tenancy = std::pair<std::uint32_t, std::uint32_t>;  // the last instruction, and the offset
    std::priority_queue<Tenancy, std::vector<Tenancy>, std::greater<>> taken;
    std::vector<std::uint32_t> vacant;
    for (const std::uint32_t number : by_start) {
      if (lane_bytes[number] != size || intervals[number].transient != transient || intervals[number].first == nowhere)
        continue;
      // A result never takes over from a source of its own instruction, so handlers may write before they have read
      // all.
      for (; !taken.empty() && taken.top().first < intervals[number].first; taken.pop()) {
        vacant.push_back(taken.top().second);
      }
      if (vacant.empty()) {
        vacant.push_back(function.register_bytes);
        function.register_bytes += size == 0 ? sizeof(Mask) : size * warp_size;
      }
      offsets[number] = vacant.back();
      vacant.pop_back();
      taken.emplace(intervals[number].last, offsets[number]);
    }
  }

  const auto place = [&](Operand& operand) {
    if (operand.bank != Operand::registers) return;
    operand.transient = intervals[operand.offset].transient;
    operand.offset = offsets[operand.offset];
  };
  for (Instruction& instruction : function.code) {
    place(instruction.guard);
    for (Operand& operand : instruction.operands) place(operand);
  }
}

}  // namespace heddle::simt
