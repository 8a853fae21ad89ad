// What the executor tells its observers. Events arrive in the order of execution, on the thread that launched the
// kernel, and are not stored: what they point to lasts for the call, except kernels and functions, which last as long
// as their program. Between a launch's two events, thread blocks may overlap and their warps take turns.
#pragma once

#include <cstdint>
#include <string_view>

#include "heddle/backends/devices.hpp"
#include "heddle/backends/simt/code.hpp"
#include "heddle/backends/simt/footprint.hpp"

namespace heddle::simt {

struct Dimensions {
  unsigned x = 1, y = 1, z = 1;
  constexpr std::uint64_t count() const { return std::uint64_t{x} * y * z; }
};

struct LaunchEvent {
  const Kernel& kernel;
  const Device& device;
  std::string_view name;  // the label in force, or else the kernel's own name
  Dimensions grid, block;
  std::uint64_t dynamic_shared_bytes;
  int blocks_per_multiprocessor;

  std::uint64_t warps_per_block() const { return (block.count() + warp_size - 1) / warp_size; }
};

struct BlockPlace {
  std::uint64_t index = 0;  // x varies fastest
  int multiprocessor = 0;
  int slot = 0;  // a small number that no other running block has, for an observer to keep its state under
};

// Lane i is thread 32 * warp + i of its block.
struct WarpPlace {
  BlockPlace block;
  int warp = 0;
};

struct BasicBlockEvent {
  const WarpPlace& place;
  const Function& function;
  const BasicBlock& block;
  Mask lanes;
};

// A branch that has more than one way to go. `taken` are the lanes that do not go on to the next instruction.
struct BranchEvent {
  const WarpPlace& place;
  const Function& function;
  const Instruction& instruction;
  Mask lanes, taken;
  const std::uint32_t* targets = nullptr;  // of a branch by table: the instruction that each lane goes to
};

// One instruction's access to one space, after generic addresses have been resolved; lanes that reach different spaces
// make one request each. Parameters make none. Shared and local addresses are those within the block and the thread.
struct MemoryRequest {
  const WarpPlace& place;
  const Function& function;
  const Instruction& instruction;
  Space space;
  Access access;
  unsigned bytes;  // for each lane; addresses are multiples of it
  Mask lanes;
  const std::uint64_t* addresses;  // one for each of the 32 lanes, meaningful for those in `lanes`
  Footprint& known_footprint;

  // Worked out for the first observer that asks.
  const Footprint& footprint() const {
    if (known_footprint.line_count == 0) known_footprint.cover(lanes, addresses);
    return known_footprint;
  }
};

struct CopyEvent {
  enum class Direction { to_device, to_host, within_device, within_host };
  Direction direction;
  std::uint64_t destination, source, bytes;
  bool pinned;  // whether the host's end is
};

class Observer {
 public:
  virtual ~Observer() = default;
  virtual void launch_began(const LaunchEvent&) {}
  virtual void launch_ended(const LaunchEvent&) {}
  virtual void block_began(const BlockPlace&) {}
  virtual void block_ended(const BlockPlace&) {}
  virtual void basic_block(const BasicBlockEvent&) {}
  virtual void branch(const BranchEvent&) {}
  // Any other control instruction with a guard, such as a return. `taken` are the lanes that it is on for.
  virtual void guard(const BranchEvent&) {}
  virtual void memory_request(const MemoryRequest&) {}
  virtual void copy(const CopyEvent&) {}
  virtual void fill(std::uint64_t /*bytes*/) {}
  // The program waits for the device, a stream or an event.
  virtual void synchronization() {}
};

}  // namespace heddle::simt
