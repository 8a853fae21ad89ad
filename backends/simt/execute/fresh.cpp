// Follows suspect values from register to register, lane by lane. Where the outcome does not surely depend on the
// suspect (masking and packing of bits, a trip through memory, another lane or another function) it is let go: a false
// alarm would stop a correct program, whereas a missed one still shows as a NaN or a wild index.
#include "heddle/backends/simt/execute/fresh.hpp"

#include <algorithm>

#include "heddle/backends/simt/fault.hpp"

namespace heddle::simt {
namespace {

Suspect* suspect_in(Frame& frame, const Operand& operand) {
  if (operand.bank != Operand::registers) return nullptr;
  for (Suspect& suspect : frame.suspects) {
    if (suspect.offset == operand.offset) return &suspect;
  }
  return nullptr;
}

void add(Frame& frame, const Operand& result, Suspect suspect) {
  if (Suspect* known = suspect_in(frame, result)) {
    known->lanes |= suspect.lanes;
    known->computed |= suspect.computed;
  } else {
    suspect.offset = result.offset;
    frame.suspects.push_back(suspect);
  }
}

void report_use(Warp& warp, const Instruction& instruction, const Suspect& suspect, Mask lanes, const char* use,
                bool may_be_harmless = false) {
  if (lanes == 0) return;
  report_fresh(warp, *suspect.load, first_lane(lanes),
               warp.frame->function->sources.empty()
                   ? use
                   : concatenate(use, " at ", source_of(*warp.frame->function, instruction)),
               may_be_harmless);
}

// Libraries compute on the unused part of a tile in shared memory, so there only an update in place counts.
void check_stored(Warp& warp, const Instruction& instruction, const Suspect& suspect, Mask enabled) {
  for (const int lane : lanes_of(suspect.computed & enabled)) {
    const std::uint64_t address = address_of(warp, instruction, lane);
    if (region_at(warp, instruction, instruction.space, address).space == Space::global ||
        (lane == suspect.lane && address == suspect.address)) {
      return report_use(warp, instruction, suspect, lane_bit(lane), "the value goes into a result that is stored");
    }
  }
}

void check_uses(Warp& warp, const Instruction& instruction, Mask lanes, Mask enabled) {
  Frame& frame = *warp.frame;
  const Suspect* guard = suspect_in(frame, instruction.guard);
  if (guard != nullptr && (instruction.control != Control::none || instruction.access != Access::none)) {
    // Thrust's set operations compare one item beyond their tile in shared memory, and discard the outcome later.
    const bool from_shared = region_at(warp, *guard->load, guard->load->space, guard->address).space == Space::shared;
    report_use(warp, instruction, *guard, guard->lanes & lanes, "the value decides a branch", from_shared);
  }
  if (instruction.access == Access::none) return;
  for (const Operand& operand : instruction.operands) {
    const Suspect* suspect = operand.written ? nullptr : suspect_in(frame, operand);
    if (suspect == nullptr) continue;
    if (&operand == instruction.operands.data() || instruction.access == Access::load) {
      report_use(warp, instruction, *suspect, suspect->lanes & enabled, "the value goes into an address");
    } else if (instruction.access == Access::atomic) {
      report_use(warp, instruction, *suspect, suspect->lanes & enabled, "the value goes into an atomic operation");
    } else {
      check_stored(warp, instruction, *suspect, enabled);
    }
  }
}

// The lanes in which a source bears on the result.
Mask relevant_lanes(Warp& warp, const Instruction& instruction, std::string_view name, std::size_t source) {
  const auto& operands = instruction.operands;
  if (name == "selp" && source != 3) return warp.predicate(operands[3]) ^ (source == 1 ? 0 : all_lanes);
  if ((name == "and" || name == "or") && operands[0].lane_bytes == 0) {
    const Operand& other = operands[3 - source];
    const Suspect* also = suspect_in(*warp.frame, other);
    return (warp.predicate(other) ^ (name == "and" ? 0 : all_lanes)) | (also == nullptr ? 0 : also->lanes);
  }
  const bool packs = name == "mov" && operands[2].bank != Operand::absent;
  const bool combines = name == "setp" && operands[4].bank != Operand::absent;
  // Setting a bit field to all ones needs no `and` before it.
  const bool masks = name == "and" || (name == "or" && operands[3 - source].bank == Operand::constants);
  return packs || combines || masks || name == "bfi" || name == "prmt" || name == "lop3" ? 0 : all_lanes;
}

}  // namespace

bool is_fresh(Warp& warp, const Instruction& instruction, std::uint64_t address) {
  const Region region = region_at(warp, instruction, instruction.space, address);
  return region.written != nullptr && !region.written->contains(address - region.begin + region.written_offset);
}

void note_written(Warp& warp, const Instruction& instruction, Space space, std::uint64_t address, std::uint64_t bytes) {
  const Region region = region_at(warp, instruction, space, address);
  if (region.written != nullptr) region.written->mark(address - region.begin + region.written_offset, bytes);
}

void note_suspect(Warp& warp, const Instruction& load, const Operand& result, int lane, std::uint64_t address) {
  add(*warp.frame, result, {0, lane_bit(lane), 0, &load, lane, address});
}

void follow_suspects(Warp& warp, const Instruction& instruction, Mask lanes, Mask enabled) {
  check_uses(warp, instruction, lanes, enabled);
  Frame& frame = *warp.frame;
  Suspect passed;
  if (instruction.access == Access::none && instruction.control == Control::none) {
    const std::string_view name = frame.function->describe(instruction).name;
    for (std::size_t index = 1; index < instruction.operands.size(); ++index) {
      const Operand& operand = instruction.operands[index];
      const Suspect* source = operand.written ? nullptr : suspect_in(frame, operand);
      const Mask reached =
          source == nullptr ? 0 : source->lanes & enabled & relevant_lanes(warp, instruction, name, index);
      if (reached == 0) continue;
      const bool copies = name == "mov" || name == "cvt" || (name == "selp" && index != 3);
      const Suspect earlier = passed;
      passed = *source;
      passed.lanes = earlier.lanes | reached;
      passed.computed = earlier.computed | (copies ? source->computed & reached : reached);
    }
  }
  for (const Operand& operand : instruction.operands) {
    if (!operand.written) continue;
    if (Suspect* overwritten = suspect_in(frame, operand)) {
      overwritten->lanes &= ~enabled;
      overwritten->computed &= ~enabled;
      if (overwritten->lanes == 0) frame.suspects.erase(frame.suspects.begin() + (overwritten - frame.suspects.data()));
    }
    if (passed.lanes != 0) add(frame, operand, passed);
  }
}

void report_fresh(Warp& warp, const Instruction& load, int lane, const std::string& use, bool may_be_harmless) {
  Machine& machine = warp.grid->machine;
  const Function& function = *warp.frame->function;
  const bool stops = machine.fresh_reads_stop && !may_be_harmless;
  if (!stops && !warp.grid->kernel.reported_reads.insert(&load).second) return;
  const std::string message =
      explain(warp, function, load, lane, "read of memory that was never written; fresh memory is not zero on a GPU") +
      "\n  use: " + use;
  if (stops) throw Fault(message + "\n  If that is harmless, HEDDLE_SIMT_FRESH=warn lets the run go on.");
  machine.warn(message);
}

}  // namespace heddle::simt
