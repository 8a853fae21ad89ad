// Finds, starts and hears from workers. In a checkout the launcher, named by HEDDLE_BUILDER, builds each on first use;
// otherwise they lie in ../libexec/heddle beside the command, or in the folder HEDDLE_WORKER_DIR.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "heddle/perf/cli/process.hpp"
#include "heddle/perf/protocol.hpp"

namespace heddle::perf {

/// Valgrind cannot run AVX-512. Where the host's build has it, Callgrind gets workers that are built for x86-64-v3.
#ifdef __AVX512F__
inline constexpr bool valgrind_has_own_workers = true;
#else
inline constexpr bool valgrind_has_own_workers = false;
#endif

class Workers {
 public:
  /// Runs the worker `part` for the request's backend, with `threads` threads unless that is 0, and under the
  /// command `wrapper`, if there is one. Throws InputError for
  /// bad input; any other trouble is the replies' `failure`. The distributed worker takes this process's place, as
  /// hand_over says.
  Replies ask(const std::string& part, const Request& request, int threads = 0,
              const std::vector<std::string>& wrapper = {});

  /// The workloads of a family. Throws Error if its worker fails.
  std::vector<WorkloadInfo> describe(const std::string& family);

  /// What puts `program` on the request's emulated device. Unless `counts_folder` is empty, its kernels are counted.
  Environment simt_environment(const Request& request, const std::string& program, const std::string& counts_folder);

  /// The path of a worker, or of the library "simt" or "tools", in the host, valgrind, cuda or simt build.
  /// Throws Error.
  std::string locate(const std::string& part, const std::string& kind);

  /// An interpreter with the peers that a folder of perf/peers lists. Throws Error.
  std::string python_for(const std::string& peers);

 private:
  std::map<std::string, std::string> paths_;
};

/// Whether the CUDA driver offers this process a device.
bool gpu_present();

}  // namespace heddle::perf
