// A kernel after decoding: what the executor runs, and what observers may study. Each instruction holds the function
// that executes it for a whole warp and the places of its operands, so that nothing is looked up by name at run time.
// What only messages and analyses need is kept apart, in `Description`.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "heddle/backends/simt/ptx/type.hpp"

namespace heddle::simt {

namespace ptx {
struct Module;
struct Routine;
struct Variable;
}  // namespace ptx

struct Allocation;
struct Function;
struct Instruction;
struct Warp;
class Program;

inline constexpr int warp_size = 32;
using Mask = std::uint32_t;  // bit i stands for lane i
inline constexpr Mask all_lanes = ~Mask{0};
inline constexpr std::uint32_t nowhere = ~std::uint32_t{0};

// Storage for registers and constants, aligned for the host's vector instructions.
struct alignas(64) Line {
  std::array<std::uint32_t, 16> words;
};

// 32 values side by side, or a Mask for a predicate. A value of under four bytes takes four, with junk above it.
struct Operand {
  enum Bank : std::uint8_t { absent, registers, constants };
  std::uint32_t offset = 0;  // in bytes from the start of the bank; a register's number until they are placed
  Bank bank = absent;
  std::uint8_t lane_bytes = 0;  // 4, 8, or 0 for a predicate
  bool negated = false;
  bool written = false;
  bool transient = false;  // no lane keeps anything in it between basic blocks, so inactive lanes may be overwritten
};

// Instructions that decide which lanes run next. Each of them ends a basic block.
enum class Control : std::uint8_t { none, branch, branch_table, call, leave, exit, collective, barrier, stop };

enum class Access : std::uint8_t { none, load, store, atomic };

using Handler = void (*)(Warp&, const Instruction&, Mask);
// One lane's result from the raw bits of its sources.
using LaneFunction = std::uint64_t (*)(const Instruction&, const std::uint64_t* sources);

struct Instruction {
  Handler run = nullptr;
  Control control = Control::none;
  bool starts_block = false;
  Type type;
  Type source_type;
  Space space = Space::generic;
  Access access = Access::none;
  Operand guard;
  std::array<Operand, 8> operands;  // the result, then the sources, unless its family says otherwise
  std::uint32_t block = 0;
  std::uint32_t mode = 0;    // the modifiers, in an encoding that is private to each family of instructions
  std::uint32_t target = 0;  // an instruction, or an entry of Function::calls or Function::branch_tables
  std::uint8_t elements = 1;
  bool in_frame = false;  // the address counts from the function's part of local memory
  bool polls = false;     // the access is meant to see what other threads do meanwhile
  std::uint64_t displacement = 0;
  LaneFunction lane_function = nullptr;
  mutable Allocation* last_allocation = nullptr;
};

enum class Category : std::uint8_t { integer, f32, f64, load, store, atomic, branch, synchronization, other };

struct Description {
  std::string_view text;
  std::string_view name;  // the opcode without its modifiers
  Category category = Category::other;
  int source = -1;                           // in Function::sources; -1 without -lineinfo
  int oldest_architecture = 0;               // that has this instruction; zero for all
  std::vector<std::uint32_t> reads, writes;  // PTX registers, numbered within the function
  std::string refusal;                       // why it cannot run, if it cannot
};

struct SourceLine {
  std::string_view file;
  std::uint64_t line = 0;
  int inlined_at = -1;
};

// Lanes enter together and leave together. So a block also ends at a call or where lanes may wait for each other.
struct BasicBlock {
  std::uint32_t first = 0;
  std::uint32_t size = 0;
  bool continues = false;  // it is such a remainder: to a compiler, part of the block before
  std::vector<std::uint32_t> successors;
  std::uint32_t reconvergence = nowhere;  // the block where lanes that part here meet again
};

struct Extent {
  std::uint32_t offset = 0;
  std::uint32_t size = 0;
};

struct Call {
  const Function* callee = nullptr;  // null for a call through a pointer, or of a function that the runtime supplies
  std::vector<Extent> arguments, results;
};

struct Function {
  std::string_view name;
  const ptx::Module* module = nullptr;
  const ptx::Routine* routine = nullptr;
  std::vector<Instruction> code;
  std::vector<Description> descriptions;  // one for each instruction
  std::vector<BasicBlock> blocks;
  std::vector<SourceLine> sources;
  std::vector<Call> calls;
  std::vector<std::vector<std::uint32_t>> branch_tables;
  std::vector<Line> constants;
  std::vector<Extent> parameters, results;  // a kernel's in parameter memory, a device function's in its frame
  std::uint32_t register_bytes = 0;         // for a warp
  std::uint32_t frame_bytes = 0;            // of local memory, for a thread
  std::uint32_t local_bytes = 0;            // the part of the frame that is declared .local

  const Description& describe(const Instruction& instruction) const { return descriptions[&instruction - code.data()]; }
};

// Each shared variable starts a stride of addresses of its own, so that an overrun does not reach the next one. Stride
// 0 holds the scratch space that the driver reserves for cooperative groups, and stride 1 the dynamic part.
inline constexpr std::uint64_t shared_stride = std::uint64_t{1} << 20;
inline constexpr std::uint64_t first_static_stride = 2;
inline constexpr Extent reserved_shared{1024, 288};

struct SharedVariable {
  std::string_view name;
  const void* identity = nullptr;
  Extent storage;
};

struct Kernel {
  Program* program = nullptr;
  std::string name;  // demangled
  int architecture = 0;
  std::deque<Function> functions;  // the entry, then those that it calls
  std::vector<SharedVariable> shared_variables;
  std::uint32_t shared_bytes = 0;
  std::uint32_t parameter_bytes = 0;
  std::uint64_t thread_limit = 0;                      // from __launch_bounds__; zero for none
  int registers = 0;                                   // for a thread, as ptxas counted them; zero if unknown
  std::optional<std::vector<std::string>> mismatches;  // with the device, found at the first launch
  std::set<const Instruction*> reported_reads;  // of fresh memory or out of bounds, so that each is warned of once

  const Function& entry() const { return functions.front(); }
};

}  // namespace heddle::simt
