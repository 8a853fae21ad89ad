// A kernel characterized at the levels of instructions, basic blocks and threads, after Liu, Chen and Yu's MiC. All is
// counted: from PTX under simt, or from machine code under Callgrind. docs/mic.md defines each figure.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace heddle::perf {

enum class InstructionClass : std::uint8_t {
  integer,
  f32,
  f64,
  load_global,
  load_shared,
  load_local,
  load_constant,
  load_parameter,
  store_global,
  store_shared,
  store_local,
  store_parameter,
  atomic,
  branch,
  synchronization,
  other
};

inline constexpr std::array instruction_class_names{
    "integer",         "f32",          "f64",          "load_global", "load_shared",     "load_local", "load_constant",
    "load_parameter",  "store_global", "store_shared", "store_local", "store_parameter", "atomic",     "branch",
    "synchronization", "other"};

/// Executed instructions by class.
struct InstructionVector {
  std::array<std::uint64_t, instruction_class_names.size()> counts{};

  std::uint64_t& operator[](InstructionClass kind) { return counts[static_cast<std::size_t>(kind)]; }
  std::uint64_t operator[](InstructionClass kind) const { return counts[static_cast<std::size_t>(kind)]; }
};

struct MicLine {
  std::string file;
  int line = 0;
  std::string text;      ///< empty if the file could not be read
  std::string caller{};  ///< for a branch, a loop or an access: the file and line where this one was inlined, if it was
};

/// A basic block as a compiler sees it: a call or a barrier does not end one.
struct MicBlock {
  std::uint32_t function = 0;  ///< in Mic::functions
  std::uint32_t instructions = 0;
  std::uint32_t chain = 0;       ///< instructions in its longest chain of register dependences
  bool conditional = false;      ///< whether it ends in a branch with more than one way to go
  std::uint64_t executions = 0;  ///< by all threads
  std::uint64_t threads = 0;     ///< that executed it; on a GPU only, as is the next
  std::uint64_t warp_visits = 0;
  std::vector<std::uint32_t> lines{};  ///< in Mic::sources: the few that most of its instructions come from
};

struct MicEdge {
  std::uint32_t from = 0;  ///< in Mic::blocks
  std::uint32_t to = 0;
  std::uint64_t traversals = 0;  ///< by all threads
  std::uint64_t threads = 0;     ///< that took it; on a GPU only
  bool call = false;             ///< into a function, which returns to `from`
};

/// A conditional branch that some warp reached.
struct MicBranch {
  std::uint32_t block = 0;
  std::uint64_t visits = 0;  ///< by warps
  std::uint64_t splits = 0;  ///< visits at which the lanes parted
  std::uint64_t wasted = 0;  ///< lane-instructions: one for each lane that it left idle, for each instruction meanwhile
  std::optional<MicLine> source{};
};

/// A global load, store or atomic that touched more sectors than its bytes would fill.
struct MicAccess {
  std::uint32_t block = 0;
  std::string instruction;
  std::uint64_t requests = 0;
  std::uint64_t sectors = 0;
  std::uint64_t wasted = 0;  ///< sectors
  std::optional<MicLine> source{};
};

/// How many times a thread went through a loop with from `least` to `most` trips.
struct TripBin {
  std::uint64_t least = 0;
  std::uint64_t most = 0;
  std::uint64_t entries = 0;
};

/// A loop that was entered. A trip is an execution of its header.
struct MicLoop {
  std::uint32_t header = 0;
  std::optional<std::uint32_t> parent{};  ///< in Mic::loops, and before this one
  int depth = 1;                          ///< within its function
  std::vector<std::uint32_t> blocks{};    ///< its own, without those of the loops within it
  std::uint64_t entries = 0;
  std::uint64_t trips = 0;
  std::uint64_t instructions = 0;  ///< executed in it and in the loops within it
  std::string pattern{};           ///< on a GPU: uniform, warp-uniform or divergent
  std::vector<TripBin> histogram{};
  std::optional<MicLine> source{};
};

/// With more distinct vectors than this, a kernel's groups are those of a sample of as many threads.
inline constexpr std::size_t most_thread_groups = 128;

/// Threads whose basic block vectors are equal.
struct ThreadGroup {
  std::uint64_t threads = 0;
  std::uint64_t launch =
      0;  ///< with the next, its first thread: the kernel's launch, from 0, and the place in its grid
  std::uint64_t thread = 0;
  std::vector<std::uint64_t> block_vector{};  ///< executions of each of Mic::blocks
  InstructionVector instruction_vector{};
};

/// The hottest `code` of the static instructions are `executed` of those executed. Both are shares.
struct ParetoPoint {
  double code = 0;
  double executed = 0;
};

/// What `summarize` works out from the blocks, the mix and the groups.
struct MicSummary {
  std::uint64_t instructions = 0;  ///< executed by all threads
  double instructions_per_thread = 0;
  double branch_ratio = 0;
  double conditional_branch_ratio = 0;
  double ilp = 0;
  std::uint64_t static_blocks = 0;  ///< on a CPU only what ran is known, so these equal the reached ones
  std::uint64_t static_instructions = 0;
  std::uint64_t reached_blocks = 0;  ///< that ran at least once
  std::uint64_t reached_instructions = 0;
  double block_size = 0;            ///< the mean of the reached blocks
  double executed_block_size = 0;   ///< the same, weighted by executions
  double pareto_share = 0;          ///< of the executed instructions, in the hottest tenth of the static ones
  double reached_pareto_share = 0;  ///< the same with a tenth of the reached ones, which CPU and GPU both know
  std::uint64_t loops = 0;
  int loop_depth = 0;
  double loop_share = 0;               ///< of the executed instructions, within loops
  std::optional<double> similarity{};  ///< the mean over all pairs of the groups' threads
};

/// One kernel, over all its launches.
struct Mic {
  std::string name;
  std::string level;  ///< ptx, or the host's instruction set, such as x86-64
  std::uint64_t launches = 0;
  std::uint64_t threads = 0;  ///< of all launches
  InstructionVector mix{};    ///< of all threads
  MicSummary summary{};
  std::vector<ParetoPoint> pareto{};  ///< from (0, 0) to (1, 1), straight between its points

  std::vector<std::string> functions{};
  std::vector<MicLine> sources{};
  std::vector<MicBlock> blocks{};
  std::vector<MicEdge> edges{};
  std::vector<MicLoop> loops{};

  // The rest is known on a GPU only.
  std::uint64_t least_instructions = 0;  ///< of one thread
  std::uint64_t median_instructions = 0;
  std::uint64_t most_instructions = 0;
  std::uint64_t warp_instructions = 0;
  std::uint64_t wasted = 0;           ///< lane-instructions of threads that sat idle while others of their warp ran
  std::vector<MicBranch> branches{};  ///< the most wasteful first
  std::vector<MicAccess> accesses{};  ///< likewise
  std::vector<ThreadGroup> groups{};  ///< in the order of their first threads
  std::uint64_t sampled_threads = 0;  ///< that the groups hold, if they are a sample; 0 if they hold every thread

  bool on_gpu() const { return level == "ptx"; }
};

/// 1 − the L1 distance of two block vectors of one length, over the sum of their norms.
inline double similarity(const ThreadGroup& one, const ThreadGroup& other) {
  const std::uint64_t* left = one.block_vector.data();
  const std::uint64_t* right = other.block_vector.data();
  std::uint64_t distance = 0, norms = 0;
  for (const std::uint64_t* end = left + one.block_vector.size(); left != end; ++left, ++right) {
    distance += *left > *right ? *left - *right : *right - *left;
    norms += *left + *right;
  }
  return norms == 0 ? 1 : 1 - static_cast<double>(distance) / static_cast<double>(norms);
}

/// The thread similarity matrix, with a row and a column for each group.
inline std::vector<std::vector<double>> similarity_matrix(const std::vector<ThreadGroup>& groups) {
  std::vector<std::vector<double>> matrix(groups.size(), std::vector<double>(groups.size(), 1));
  for (std::size_t row = 0; row < groups.size(); ++row) {
    for (std::size_t column = 0; column < row; ++column)
      matrix[row][column] = matrix[column][row] = similarity(groups[row], groups[column]);
  }
  return matrix;
}

}  // namespace heddle::perf
