// Counters from Callgrind or Nsight Compute, which slow a run so much that they get one of their own.
#pragma once

#include <string>
#include <vector>

#include "heddle/perf/cli/workers.hpp"

namespace heddle::perf {

/// Where the program `name` would be started from. Throws InputError if there is none.
std::string find_program(const std::string& name);

/// Throws InputError unless the tool for `counters` (callgrind or nsight, or empty for none) is installed.
void require_counter_tool(const std::string& counters);

/// Whose counts they are, where valgrind_has_own_workers.
inline constexpr const char* valgrind_build_note =
    "Callgrind counted a build for x86-64-v3, since Valgrind cannot run the AVX-512 of the build that was timed";

/// One run under a tool, with the folder for its files.
class CounterTool {
 public:
  explicit CounterTool(std::string counters);

  const std::string& folder() const { return folder_.path(); }
  std::string name() const { return is_callgrind() ? "Callgrind" : "Nsight Compute"; }
  bool is_callgrind() const { return counters_ == "callgrind"; }

  /// The words that put the command after them under the tool.
  std::vector<std::string> wrapper(bool labelled_only) const;

  /// Throws Error if the run failed, in the tool's words where it has some. `failure` is what else is known, if
  /// anything.
  void check(const std::string& failure) const;

  std::map<std::int64_t, std::vector<NsightKernel>> nsight_kernels() const;

 private:
  std::string counters_;
  ScratchFolder folder_;
};

/// Runs the variant once more under the request's tool, and adds what that finds, or a warning of why it could
/// not. Throws InputError if the tool is not installed.
void add_counters(Run& run, const Request& request, int threads, Workers& workers);

/// Throws InputError unless this build and this machine have what MiC needs on a CPU.
void require_cpu_mic();

/// Runs a CPU's variant once more, on one thread under Callgrind, and adds each kernel's MiC figures, or a warning of
/// why it could not.
void add_cpu_mic(Run& run, const Request& request, Workers& workers);

/// Runs the program in request.inputs once, under Callgrind, with its standard output sent to `output`. The run has
/// the MiC figures of each Kokkos kernel or, if there is none, of each program that ran.
Run characterize_program(const Request& request, Workers& workers, int output = 1);

}  // namespace heddle::perf
