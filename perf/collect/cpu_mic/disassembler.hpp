// Decodes the host's machine code, as far as MiC needs it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "heddle/perf/profile/mic.hpp"

namespace heddle::perf {

enum class Transfer { none, call, conditional_jump, jump, leave };

struct MachineInstruction {
  std::uint32_t length = 0;
  InstructionClass kind = InstructionClass::other;
  Transfer transfer = Transfer::none;
  std::optional<std::uint64_t> target;       ///< of a jump that names it
  std::vector<std::uint32_t> reads, writes;  ///< registers; each condition flag is one
};

/// Whether this build has a disassembler for its processor. Without one, nothing is decoded.
bool can_disassemble();

/// The instruction that `bytes` begin with, if they hold one.
std::optional<MachineInstruction> disassemble(std::string_view bytes, std::uint64_t address);

}  // namespace heddle::perf
