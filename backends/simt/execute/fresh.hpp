// Catches reliance on memory that was never written. Such memory holds `fresh_word`, so a load has only to compare what
// it read. Reading it is no fault in itself: padding is copied, and compilers load ahead of a condition. The register
// becomes a suspect, and the fault comes when a suspect decides a branch or an address, or is computed into a result.
#pragma once

#include "heddle/backends/simt/execute/access.hpp"

namespace heddle::simt {

// Whether the words that hold a value at this host address are as they were allocated.
template <class T>
bool looks_fresh(const T* value) {
  if constexpr (sizeof(T) == 8) {
    return *reinterpret_cast<const std::uint64_t*>(value) == (std::uint64_t{fresh_word} << 32 | fresh_word);
  } else if constexpr (sizeof(T) == 4) {
    return *reinterpret_cast<const std::uint32_t*>(value) == fresh_word;
  } else {
    return *reinterpret_cast<const std::uint32_t*>(reinterpret_cast<std::uintptr_t>(value) / 4 * 4) == fresh_word;
  }
}

// Whether a value that was just stored leaves any word looking fresh.
template <class T>
bool has_fresh_word(const T* value) {
  if constexpr (sizeof(T) == 8)
    return (static_cast<std::uint32_t>(*value) == fresh_word) | (*value >> 32 == fresh_word);
  return looks_fresh(value);
}

// For an address that looks fresh: whether it really is.
bool is_fresh(Warp& warp, const Instruction& instruction, std::uint64_t address);
void note_written(Warp& warp, const Instruction& instruction, Space space, std::uint64_t address, std::uint64_t bytes);
void note_suspect(Warp& warp, const Instruction& load, const Operand& result, int lane, std::uint64_t address);
// To be called before each instruction of a frame that has suspects.
void follow_suspects(Warp& warp, const Instruction& instruction, Mask lanes, Mask enabled);
// Fails, unless the use may well be harmless or the machine is set only to warn.
void report_fresh(Warp& warp, const Instruction& load, int lane, const std::string& use, bool may_be_harmless = false);

}  // namespace heddle::simt
