// Turns a warp's addresses into the host's, checking each. As a rule all lanes fall in one allocation, so the first
// lane's is looked up and the rest are tested against its bounds with vector arithmetic; if that fails, each lane is
// looked up on its own.
#pragma once

#include "heddle/backends/simt/execute/warp.hpp"

namespace heddle::simt {

// An allocation, a shared variable, or a thread's stack. It is empty where there is none.
struct Region {
  Space space = Space::global;
  std::uint64_t begin = 0;  // as the instruction sees it, generic or not
  std::uint64_t size = 0;
  std::byte* host = nullptr;
  std::uint32_t lane_stride = 0;
  // Null where writes cannot all be seen, as in memory that the host may write.
  WrittenWords* written = nullptr;
  std::uint64_t written_offset = 0;
};

// Where each lane's bytes are.
struct Located {
  alignas(64) std::uint64_t offsets[warp_size];
  alignas(64) std::uint64_t addresses[warp_size];  // filled in only if `scattered`
  std::uintptr_t host = 0;
  std::uint64_t begin = 0;
  // If not, offsets count from the start of one region, and those of inactive lanes are zero and safe to read.
  bool scattered = false;

  template <class T>
  T* at(int lane) const {
    return reinterpret_cast<T*>(host + offsets[lane]);
  }
  std::uint64_t address(int lane) const { return scattered ? addresses[lane] : begin + offsets[lane]; }
};

// The instruction's first operand plus its displacement, for one lane.
inline std::uint64_t address_of(const Warp& warp, const Instruction& instruction, int lane) {
  const Operand& base = instruction.operands[0];
  const std::uint64_t address =
      warp.read(base, lane) + instruction.displacement + (instruction.in_frame ? warp.frame->local_base : 0);
  return base.lane_bytes == 4 ? address % window_bytes : address;
}

Region region_at(Warp& warp, const Instruction& instruction, Space space, std::uint64_t address);

// For loads, stores and atomics: fails on the first lane that may not make the access, and tells the observers.
void locate(Warp& warp, const Instruction& instruction, Mask lanes, unsigned bytes, Located& located);
// One lane's range, for copies and for printf. It tells no observer.
std::byte* locate_range(Warp& warp, const Instruction& instruction, int lane, Space space, Access access,
                        std::uint64_t address, std::uint64_t bytes, std::uint64_t alignment);
void announce_request(Warp& warp, const Instruction& instruction, Space space, Access access, unsigned bytes,
                      Mask lanes, const std::uint64_t* addresses);

}  // namespace heddle::simt
