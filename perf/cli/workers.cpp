#include "heddle/perf/cli/workers.hpp"

#include <cstdlib>
#include <filesystem>
#include <optional>

#include <dlfcn.h>
#include <fmt/format.h>
#include <unistd.h>

#include "build_facts.hpp"
#include "heddle/core/error.hpp"
#include "heddle/core/text.hpp"
#include "heddle/perf/cli/profile_program.hpp"
#include "heddle/perf/cli/ranks.hpp"
#include "heddle/perf/distributed/handover.hpp"

namespace heddle::perf {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::string prepended(const std::string& first, const char* name) {
  return variable(name).empty() ? first : first + ":" + variable(name);
}

std::string built(const std::string& builder, const std::string& part, const std::string& kind) {
  const MemoryFile answer;
  if (!run_process({builder, "locate", part, kind}, {}, answer.descriptor()).empty()) {
    throw Error("the " + kind + " build of " + part + " could not be made; the reason is above");
  }
  const std::string path = answer.contents();
  return path.substr(0, path.find_last_not_of('\n') + 1);
}

std::string installed(const std::string& part, const std::string& kind) {
  namespace fs = std::filesystem;
  const fs::path prefix = fs::read_symlink("/proc/self/exe").parent_path().parent_path();
  const std::string name = part == "simt" || part == "tools"
                               ? "libheddle_" + part + ".so"
                               : "heddle-" + part + "-" + (kind == "simt" ? "cuda" : kind);
  std::vector<fs::path> folders{prefix / "libexec/heddle", prefix / library_folder / "heddle", prefix / "lib/heddle"};
  if (!variable("HEDDLE_WORKER_DIR").empty()) folders.insert(folders.begin(), variable("HEDDLE_WORKER_DIR"));
  for (const fs::path& folder : folders) {
    if (fs::exists(folder / name)) return folder / name;
  }
  std::string message = name + " is not installed under " + prefix.string();
  if (part == distributed_part) {
    message = "this Heddle was built without MPI (" + message +
              "); build it with -DHEDDLE_USE_MPI=ON, or set HEDDLE_MPI=0 to let each process run alone";
  }
  if (kind == "valgrind") message += "; Valgrind cannot run AVX-512, so it needs the workers of the preset valgrind";
  throw Error(message);
}

std::string build_for(const Request& request) {
  if (request.emulated()) return "simt";
  if (request.backend == "cuda") return "cuda";
  const bool under_valgrind = request.counters == "callgrind" || request.counters == "mic";
  return under_valgrind && valgrind_has_own_workers ? "valgrind" : "host";
}

// Unbound threads move between cores, and their times with them. The user's own settings win.
Environment thread_environment(int threads) {
  Environment environment;
  if (threads > 0) environment["OMP_NUM_THREADS"] = std::to_string(threads);
  if (variable("OMP_PROC_BIND").empty()) {
    environment["OMP_PROC_BIND"] = "spread";
    if (variable("OMP_PLACES").empty() && variable("GOMP_CPU_AFFINITY").empty()) environment["OMP_PLACES"] = "threads";
  }
  // More threads than cores is the user's choice.
  environment["KOKKOS_DISABLE_WARNINGS"] = "1";
  return environment;
}

// OpenMP would spread each rank's threads over all the processors that the ranks share, and so onto each other's. Where
// that is all that the user asks for, the worker does it instead, within the rank's share.
Environment rank_environment(int threads) {
  const std::string binding = detail::lower_case(variable("OMP_PROC_BIND"));
  const std::string places = detail::lower_case(variable("OMP_PLACES"));
  if ((binding.empty() || binding == "true" || binding == "spread") &&
      (places.empty() || places == "threads" || places == "cores")) {
    unsetenv("OMP_PROC_BIND");
    unsetenv("OMP_PLACES");
  }
  Environment environment = thread_environment(threads);
  environment.erase("OMP_PROC_BIND");
  environment.erase("OMP_PLACES");
  environment[launched_variable] = std::to_string(find_launch().value_or(Launch{}).size);
  return environment;
}

}  // namespace

std::string Workers::locate(const std::string& part, const std::string& kind) {
  std::string& path = paths_[part + " " + kind];
  const std::string builder = variable("HEDDLE_BUILDER");
  if (path.empty()) path = builder.empty() ? installed(part, kind) : built(builder, part, kind);
  return path;
}

std::string Workers::python_for(const std::string& peers) {
  if (!variable("HEDDLE_PEER_PYTHON").empty()) return variable("HEDDLE_PEER_PYTHON");
  if (variable("HEDDLE_BUILDER").empty()) throw Error("HEDDLE_PEER_PYTHON does not name an interpreter that has them");
  return locate("python-" + peers, "host");
}

Environment Workers::simt_environment(const Request& request, const std::string& program,
                                      const std::string& counts_folder) {
  // LD_PRELOAD cannot hold a path with a space in it, so the library is found through the search path.
  const std::filesystem::path library = locate("simt", "host");
  Environment environment{{"LD_PRELOAD", prepended(library.filename(), "LD_PRELOAD")},
                          {"LD_LIBRARY_PATH", prepended(library.parent_path(), "LD_LIBRARY_PATH")},
                          {"HEDDLE_SIMT_SEED", std::to_string(request.shuffle ? request.seed : 0)}};
  environment["HEDDLE_SIMT_MIC"] = request.mic ? "1" : "0";
  const ModelOptions& model = request.model;
  environment["HEDDLE_SIMT_DEVICE_FILE"] = model.device_file;
  if (model.device_file.empty()) environment["HEDDLE_SIMT_DEVICE"] = request.backend.substr(5);
  if (request.explain) {
    environment.insert({{"HEDDLE_SIMT_MODEL", "1"},
                        {"HEDDLE_SIMT_WARP_ORDER", model.warp_order},
                        {"HEDDLE_SIMT_CACHE_SCALE", fmt::to_string(model.cache_scale)},
                        {"HEDDLE_SIMT_DEVICE_SCALE", fmt::to_string(model.device_scale)},
                        {"HEDDLE_SIMT_L1_SCALE", fmt::to_string(model.l1_scale)},
                        {"HEDDLE_SIMT_L2_SCALE", fmt::to_string(model.l2_scale)}});
  }
  if (counts_folder.empty()) return environment;
  environment["HEDDLE_SIMT_COUNTS"] = counts_folder;
  // As a Kokkos tool the library learns the kernels' labels. A tool of the user's own comes first.
  if (variable("KOKKOS_PROFILE_LIBRARY").empty() && variable("KOKKOS_TOOLS_LIBS").empty())
    environment.merge(tools_environment(program, library));
  return environment;
}

Replies Workers::ask(const std::string& part, const Request& request, int threads,
                     const std::vector<std::string>& wrapper) {
  const MemoryFile question;
  const MemoryFile answers;
  write_request(question.descriptor(), request);
  const bool on_ranks = part == distributed_part;
  Environment environment = on_ranks ? rank_environment(threads) : thread_environment(threads);
  // Heddle asks for huge pages for its arrays; this gives them to the arrays that peers make too.
  if (request.action == "bench") environment["GLIBC_TUNABLES"] = prepended("glibc.malloc.hugetlb=1", "GLIBC_TUNABLES");
  std::optional<ScratchFolder> counts;
  std::string worker;
  try {
    if (request.backend == "cuda" && !gpu_present())
      throw Error("there is no CUDA device here; simt:v100 runs the CUDA build without one");
    worker = locate(part, build_for(request));
    if (request.emulated()) environment.merge(simt_environment(request, worker, counts.emplace().path()));
  } catch (const Error& error) {
    Replies replies;
    replies.failure = error.what();
    return replies;
  }
  std::vector<std::string> command = wrapper;
  command.insert(command.end(), {worker, std::to_string(question.descriptor()), std::to_string(answers.descriptor())});
  if (on_ranks) {
    // The worker's replies have its counts. A file of them would be written as it exits, after their folder has gone.
    environment.erase("HEDDLE_SIMT_COUNTS");
    hand_over(command, environment);
  }
  const std::string ending = on_ranks ? "" : run_process(command, environment);
  Replies replies = read_replies(answers.descriptor());
  if (replies.input_error) throw InputError(*replies.input_error);
  if (!replies.failure && !ending.empty()) replies.failure = "the worker " + ending;
  return replies;
}

std::vector<WorkloadInfo> Workers::describe(const std::string& family) {
  Request request;
  request.action = "describe";
  Replies replies = ask(family, request, 1);
  if (replies.failure) throw Error(*replies.failure);
  for (WorkloadInfo& workload : replies.workloads) add_rank_options(workload);
  return replies.workloads;
}

bool gpu_present() {
  static const bool present = [] {
    void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
    if (driver == nullptr) return false;
    auto* initialize = reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit"));
    auto* count_devices = reinterpret_cast<int (*)(int*)>(dlsym(driver, "cuDeviceGetCount"));
    int count = 0;
    return initialize != nullptr && count_devices != nullptr && initialize(0) == 0 && count_devices(&count) == 0 &&
           count > 0;
  }();
  return present;
}

}  // namespace heddle::perf
