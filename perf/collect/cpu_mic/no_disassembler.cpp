#include "heddle/perf/collect/cpu_mic/disassembler.hpp"

namespace heddle::perf {

bool can_disassemble() { return false; }

std::optional<MachineInstruction> disassemble(std::string_view, std::uint64_t) { return std::nullopt; }

}  // namespace heddle::perf
