// The state of a running kernel. A warp's lanes are divided among paths, each with its own next instruction. Lanes that
// part at a branch wait for each other at a join, placed at the branch's post-dominator. A join is only a preference:
// it lets its lanes go if the others cannot get there without them, which is how spin locks make progress.
#pragma once

#include <array>
#include <cstring>
#include <memory>
#include <string>
#include <vector>

#include "heddle/backends/simt/execute/launch.hpp"

namespace heddle::simt {

inline int first_lane(Mask mask) { return __builtin_ctz(mask); }
inline int count_lanes(Mask mask) { return __builtin_popcount(mask); }
constexpr Mask lane_bit(int lane) { return Mask{1} << lane; }

// for (const int lane : lanes_of(mask))
struct LaneRange {
  Mask rest;
  LaneRange begin() const { return *this; }
  static LaneRange end() { return {0}; }
  int operator*() const { return first_lane(rest); }
  void operator++() { rest &= rest - 1; }
  bool operator!=(LaneRange other) const { return rest != other.rest; }
};
inline LaneRange lanes_of(Mask mask) { return {mask}; }

// A register that holds something read from memory that was never written.
struct Suspect {
  std::uint32_t offset = 0;
  Mask lanes = 0;
  Mask computed = 0;  // the lanes where it is no longer a mere copy
  const Instruction* load = nullptr;
  int lane = 0;  // one of those that loaded it, and the address
  std::uint64_t address = 0;
};

// One call of a function, by the lanes that made it together.
struct Frame {
  const Function* function = nullptr;
  Frame* caller = nullptr;
  const Instruction* call = nullptr;
  Mask lanes = 0;  // none when the frame is spare
  std::uint32_t local_base = 0;
  int depth = 0;
  std::vector<Line> registers;
  std::vector<Suspect> suspects;
};

struct Join {
  const Instruction* at = nullptr;
  Frame* frame = nullptr;
  Join* outer = nullptr;
  Mask expected = 0;  // none when the join is spare
  Mask arrived = 0;
};

struct Path {
  const Instruction* next = nullptr;
  Frame* frame = nullptr;
  Join* join = nullptr;  // the innermost that expects these lanes
  Mask lanes = 0;
  Mask waiting = 0;  // those still held at `next`, which is then a collective or a barrier
};

struct Block;
struct Grid;

struct Warp {
  // The running path's storage, indexed by Operand::Bank.
  std::array<std::byte*, 3> banks{};
  Frame* frame = nullptr;
  std::uint64_t executed = 0;
  std::uint64_t turn_ends = 0;  // at this value of `executed`

  Mask expanded_mask = 0;
  alignas(64) std::array<std::uint64_t, warp_size> selectors{};

  Grid* grid = nullptr;
  Block* block = nullptr;
  WarpPlace place;
  Mask live = 0;
  bool at_barrier = false;
  std::vector<Path> paths;  // all but the running one; the last that is not waiting runs next
  std::vector<std::unique_ptr<Join>> joins;
  std::vector<std::unique_ptr<Frame>> frames;
  std::vector<std::uint32_t> local_memory;  // lane after lane
  std::uint32_t local_stride = 0;

  // What each lane brought to the collective that it is at.
  alignas(64) std::array<std::uint64_t, warp_size> offered{};
  alignas(64) std::array<Mask, warp_size> members{};

  // A warp spins when it repeats a poll, sees the same, and has done no work on memory in between.
  std::uint64_t work = 0;
  std::uint64_t work_when_stale = 0;
  std::uint64_t stale_polls = 0;
  std::uint64_t last_relief = 0;
  bool has_polled = false;
  const Instruction* last_poll = nullptr;
  const Function* last_poll_function = nullptr;
  int last_poll_lane = 0;
  std::array<std::uint64_t, 64> poll_signatures{};
  bool spins() const { return stale_polls != 0 && work == work_when_stale; }

  template <class T>
  T* values(const Operand& operand) const {
    return reinterpret_cast<T*>(banks[operand.bank] + operand.offset);
  }
  Mask predicate(const Operand& operand) const { return *values<Mask>(operand) ^ (operand.negated ? all_lanes : 0); }
  void set_predicate(const Operand& operand, Mask lanes, Mask value) const {
    *values<Mask>(operand) = (*values<Mask>(operand) & ~lanes) | (value & lanes);
  }
  std::uint64_t read(const Operand& operand, int lane) const {
    if (operand.lane_bytes == 0) return predicate(operand) >> lane & 1;
    return operand.lane_bytes == 4 ? values<std::uint32_t>(operand)[lane] : values<std::uint64_t>(operand)[lane];
  }
  void write(const Operand& operand, int lane, std::uint64_t bits) const {
    if (operand.lane_bytes == 0) {
      set_predicate(operand, lane_bit(lane), bits != 0 ? all_lanes : 0);
    } else if (operand.lane_bytes == 4) {
      values<std::uint32_t>(operand)[lane] = bits;
    } else {
      values<std::uint64_t>(operand)[lane] = bits;
    }
  }
  std::byte* local(int lane) { return reinterpret_cast<std::byte*>(local_memory.data()) + lane * local_stride; }

  void enter(Frame& entered) {
    frame = &entered;
    banks[Operand::registers] = reinterpret_cast<std::byte*>(entered.registers.data());
    banks[Operand::constants] = reinterpret_cast<std::byte*>(const_cast<Line*>(entered.function->constants.data()));
  }
};

struct Barrier {
  std::uint32_t arrived_warps = 0;
  std::uint32_t expected_threads = 0;  // zero for all that have not exited
  std::uint32_t waiting_warps = 0;     // a bit for each
  std::uint32_t voters = 0, votes = 0;
  const Instruction* instruction = nullptr;  // where the first to come did so
  const Function* function = nullptr;
};

struct Block {
  BlockPlace place;
  Dimensions index;
  std::vector<Warp> warps;
  std::uint32_t live_warps = 0;
  std::array<Barrier, 16> barriers;
  std::uint32_t used_barriers = 0;  // a bit for each that some warp has arrived at
  std::vector<Line> shared_memory;  // static variables, the dynamic part and the reserved part
  WrittenWords written;
};

class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}
  // SplitMix64, written out because the standard distributions differ between libraries.
  std::uint64_t below(std::uint64_t bound) {
    std::uint64_t mixed = state_ += 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return (mixed ^ mixed >> 31) % bound;
  }

 private:
  std::uint64_t state_;
};

struct Grid {
  Machine& machine;
  Kernel& kernel;
  LaunchEvent shape;
  Random random;
  bool observed = false;
  std::vector<Line> parameters{};
  std::uint32_t dynamic_shared_offset = 0, reserved_shared_offset = 0;
  std::uint64_t workspace = 0;  // where cooperative groups keep the barrier of the whole grid
  std::uint64_t polls = 0, stale_polls = 0;
};

// Runs all the blocks.
void run_grid(Grid& grid);

void start_warp(Warp& warp, Block& block, Grid& grid, int number);
// Runs until the warp ends, waits at a barrier, spins, or has executed `budget` instructions.
void run_warp(Warp& warp, std::uint64_t budget);
// To be called by each instruction that polls, with a digest of the addresses and the values that it saw.
void note_poll(Warp& warp, const Instruction& instruction, Mask lanes, std::uint64_t digest);

Dimensions thread_index(const Warp& warp, int lane);
// "file:line", and the lines that it was inlined at; without -lineinfo, a hint to use that.
std::string source_of(const Function& function, const Instruction& instruction);
// The problem, then lines that name the kernel, the thread, the instruction and its source.
std::string explain(const Warp& warp, const Function& function, const Instruction& instruction, int lane,
                    const std::string& problem);
[[noreturn]] void fail(const Warp& warp, const Instruction& instruction, int lane, const std::string& problem);

}  // namespace heddle::simt
