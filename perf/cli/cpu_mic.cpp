// --mic on a CPU. Valgrind runs one thread at a time, so with more than one the counts would be those of their waiting.
#include "build_facts.hpp"
#include "heddle/core/error.hpp"
#include "heddle/perf/cli/counters.hpp"
#include "heddle/perf/cli/profile_program.hpp"
#include "heddle/perf/collect/cpu_mic/disassembler.hpp"
#include "heddle/perf/collect/cpu_mic/dumps.hpp"
#include "heddle/perf/collect/external_tools.hpp"
#include "heddle/perf/collect/stamp.hpp"
#include "heddle/perf/collect/tools/probe.hpp"

namespace heddle::perf {
namespace {

// Symbols are bound at the start, or a kernel would be charged with the dynamic linker. A child of fork would count
// again what its parent has executed, unless that is dumped first.
std::vector<std::string> mic_wrapper(const std::string& folder, bool whole_program) {
  std::vector<std::string> command{"env", folder_variable + ("=" + folder), counters_variable + std::string("=mic"),
                                   "OMP_NUM_THREADS=1", "OMP_WAIT_POLICY=passive"};
  if (!whole_program) command.emplace_back("LD_BIND_NOW=1");
  for (const std::vector<std::string>& words : {plain_callgrind_command(folder), dump_options()})
    command.insert(command.end(), words.begin(), words.end());
  command.emplace_back(whole_program ? "--dump-before=fork" : "--instr-atstart=no");
  return command;
}

void warn_in(Run& run, const std::vector<std::string>& warnings) {
  if (warnings.empty()) return;
  if (!run.activity) run.activity.emplace();
  run.activity->warnings.insert(run.activity->warnings.end(), warnings.begin(), warnings.end());
}

}  // namespace

void require_cpu_mic() {
  if (!can_disassemble()) {
    throw InputError(
        "MiC on a CPU needs an x86-64 build with the disassembler Zydis 4, which this one lacks; install it (Debian's "
        "libzydis-dev, conda-forge's zydis) and configure again, or name only simt backends");
  }
  try {
    find_program("valgrind");
  } catch (const InputError&) {
    throw InputError("MiC on a CPU needs valgrind on the PATH; Debian's package has that name");
  }
}

void add_cpu_mic(Run& run, const Request& request, Workers& workers) {
  require_cpu_mic();
  Request again = request;
  again.variants = {run.variant};
  again.counters = "mic";
  again.repeat = 1;
  again.explain = again.measure_bandwidth = false;
  again.output.clear();
  const ScratchFolder folder;
  DumpFolder dumps(folder.path());
  const Replies replies =
      workers.ask(workload_families.at(request.workload), again, 1, mic_wrapper(folder.path(), false));
  if (replies.failure)
    return warn_in(run, {callgrind_trouble(folder.path()).value_or("under Callgrind, " + *replies.failure)});
  std::vector<std::string> warnings;
  run.mic = dumps.kernels(warnings);
  if (run.mic->empty()) warnings.emplace_back("Callgrind saw no kernel");
  if (valgrind_has_own_workers) {
    for (Mic& kernel : *run.mic) kernel.level = "x86-64-v3";
    if (request.explain) warnings.emplace_back(valgrind_build_note);
  }
  warn_in(run, warnings);
}

Run characterize_program(const Request& request, Workers& workers, int output) {
  const std::string program = find_program(request.inputs.at(0));
  require_cpu_mic();
  if (!request.counters.empty()) throw InputError("a program is profiled with --mic or with --counters, not with both");
  const Environment environment = tools_environment(program, workers.locate("tools", "host"));
  const ScratchFolder folder;
  DumpFolder dumps(folder.path());
  std::vector<std::string> command = mic_wrapper(folder.path(), true);
  command.emplace_back("--");
  command.insert(command.end(), request.inputs.begin(), request.inputs.end());
  const std::string ending = run_process(command, environment, output);

  Run run = blank_program_run(request, "serial");
  run.platform.threads = 1;
  run.platform.machine = machine_name();
  if (!ending.empty()) run.failed = callgrind_trouble(folder.path()).value_or("the program " + ending);
  std::vector<std::string> warnings;
  run.mic = dumps.kernels(warnings);
  if (run.mic->empty()) run.mic = dumps.programs(warnings);
  warn_in(run, warnings);
  return run;
}

}  // namespace heddle::perf
