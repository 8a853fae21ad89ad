#include "heddle/perf/cli/counters.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include <unistd.h>

#include "build_facts.hpp"
#include "heddle/core/error.hpp"
#include "heddle/perf/collect/external_tools.hpp"
#include "heddle/perf/collect/tools/probe.hpp"

namespace heddle::perf {

std::string find_program(const std::string& name) {
  const auto runnable = [](const std::string& path) {
    return access(path.c_str(), X_OK) == 0 && !std::filesystem::is_directory(path);
  };
  if (name.find('/') != std::string::npos) {
    if (!runnable(name)) throw InputError(name, "there is no such program");
    return name;
  }
  const char* search_path = std::getenv("PATH");
  std::istringstream folders(search_path != nullptr ? search_path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::string path = std::filesystem::path(folder) / name;
    if (runnable(path)) return path;
  }
  throw InputError(name,
                   "there is no such program on the PATH" + std::string(runnable(name) ? "; write ./" + name : ""));
}

void require_counter_tool(const std::string& counters) {
  const bool callgrind = counters == "callgrind";
  try {
    if (!counters.empty()) find_program(callgrind ? "valgrind" : "ncu");
  } catch (const InputError&) {
    throw InputError(callgrind ? "--counters callgrind needs valgrind on the PATH; Debian's package has that name"
                               : "--counters nsight needs ncu on the PATH; it comes with the CUDA toolkit");
  }
}

CounterTool::CounterTool(std::string counters) : counters_(std::move(counters)) { require_counter_tool(counters_); }

std::vector<std::string> CounterTool::wrapper(bool labelled_only) const {
  std::vector<std::string> command{"env", folder_variable + ("=" + folder()), counters_variable + ("=" + counters_)};
  // Valgrind runs one thread at a time, so one that spun while it waited would add millions of instructions.
  if (is_callgrind()) command.insert(command.end(), {"OMP_WAIT_POLICY=passive", "GOMP_SPINCOUNT=0", "KMP_BLOCKTIME=0"});
  const std::vector<std::string> tool =
      is_callgrind() ? callgrind_command(folder()) : nsight_command(folder(), labelled_only);
  command.insert(command.end(), tool.begin(), tool.end());
  return command;
}

void CounterTool::check(const std::string& failure) const {
  if (failure.empty()) return;
  if (!is_callgrind()) nsight_kernels();
  throw Error(callgrind_trouble(folder()).value_or("under " + name() + ", " + failure));
}

std::map<std::int64_t, std::vector<NsightKernel>> CounterTool::nsight_kernels() const {
  std::ifstream log(nsight_log(folder()));
  return read_nsight(log);
}

void add_counters(Run& run, const Request& request, int threads, Workers& workers) {
  const CounterTool tool(request.counters);
  Request again = request;
  again.variants = {run.variant};
  again.output.clear();
  const Replies replies = workers.ask(workload_families.at(request.workload), again, threads, tool.wrapper(true));
  try {
    tool.check(replies.failure.value_or(replies.runs.empty() ? "the worker gave no answer" : ""));
    if (tool.is_callgrind()) {
      run.counters = replies.runs[0].counters;
    } else if (const auto processes = tool.nsight_kernels(); !processes.empty()) {
      run.nsight = processes.begin()->second;
    }
    if (tool.is_callgrind() ? !run.counters : !run.nsight) throw Error(tool.name() + " saw no kernel");
    if (tool.is_callgrind() && valgrind_has_own_workers && run.activity)
      run.activity->warnings.emplace_back(valgrind_build_note);
  } catch (const Error& error) {
    if (run.activity) run.activity->warnings.emplace_back(error.what());
  }
}

}  // namespace heddle::perf
