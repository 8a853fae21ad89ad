// What the executor tells its observers. Events arrive in the order of execution, on the thread that launched the
// kernel, and are not stored: what they point to lasts for the call, except kernels and functions, which last as long
// as their program. Between a launch's two events, thread blocks may overlap and their warps take turns.
#pragma once

#include <cstdint>
#include <string_view>

#include "heddle/backends/devices.hpp"
#include "heddle/backends/simt/code.hpp"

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
};

struct BlockPlace {
  std::uint64_t index = 0;  // x varies fastest
  int multiprocessor = 0;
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
};

struct CopyEvent {
  enum class Direction { to_device, to_host, within_device, within_host };
  Direction direction;
  std::uint64_t destination, source, bytes;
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
  virtual void memory_request(const MemoryRequest&) {}
  virtual void copy(const CopyEvent&) {}
};

}  // namespace heddle::simt
