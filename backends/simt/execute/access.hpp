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

struct Located {
  alignas(64) std::uint64_t addresses[warp_size];
  alignas(64) std::uintptr_t hosts[warp_size];

  template <class T>
  T* at(int lane) const {
    return reinterpret_cast<T*>(hosts[lane]);
  }
};

// The instruction's first operand plus its displacement, for one lane.
std::uint64_t address_of(const Warp& warp, const Instruction& instruction, int lane);
Region region_at(Warp& warp, const Instruction& instruction, Space space, std::uint64_t address);

// For loads, stores and atomics: fails on the first lane that may not make the access, and tells the observers.
void locate(Warp& warp, const Instruction& instruction, Mask lanes, unsigned bytes, Located& located);
// One lane's range, for copies and for printf. It tells no observer.
std::byte* locate_range(Warp& warp, const Instruction& instruction, int lane, Space space, Access access,
                        std::uint64_t address, std::uint64_t bytes, std::uint64_t alignment);
void announce_request(Warp& warp, const Instruction& instruction, Space space, Access access, unsigned bytes,
                      Mask lanes, const std::uint64_t* addresses);

}  // namespace heddle::simt
