#include "heddle/perf/cli/profile_program.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <tuple>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "build_facts.hpp"
#include "heddle/core/error.hpp"
#include "heddle/perf/cli/counters.hpp"
#include "heddle/perf/collect/external_tools.hpp"
#include "heddle/perf/collect/spinning.hpp"
#include "heddle/perf/collect/stamp.hpp"
#include "heddle/perf/collect/tools/ledger.hpp"

namespace heddle::perf {
namespace {

struct Process {
  std::int64_t rank;
  std::uint64_t start;
  std::int64_t id;
  Run run;
};

bool holds_kokkos_4(const std::string& program) {
  const std::string mark = "Error: environment variables 'KOKKOS_PROFILE_LIBRARY=";
  std::ifstream file(program, std::ios::binary);
  std::string block(std::size_t{1} << 20, '\0');
  while (file.read(&block[mark.size()], block.size() - mark.size()).gcount() > 0) {
    if (block.find(mark) != std::string::npos) return true;
    block.replace(0, mark.size(), block, block.size() - mark.size());
  }
  return false;
}

// Of the execution spaces that ran kernels, the one that a program is most likely meant for.
std::string backend_in(const Ledger& ledger) {
  constexpr std::array<std::pair<int, const char*>, 7> types{
      {{2, "cuda"}, {3, "hip"}, {7, "sycl"}, {4, "openmptarget"}, {1, "openmp"}, {6, "threads"}, {5, "hpx"}}};
  for (const auto& [type, name] : types) {
    if ((ledger.space_types >> type & 1U) != 0) return name;
  }
  return (ledger.space_types & ~host_space_types) != 0 ? "device" : "serial";
}

Run run_in(const Ledger& ledger, const Request& request) {
  constexpr std::uint64_t first_interface_with_fences = 20210623;
  Run run = blank_program_run(request, backend_in(ledger));
  run.activity = activity_in(ledger);
  run.counters = counters_in(ledger);
  warn_of_spinning(run);
  if (ledger.interface_version < first_interface_with_fences)
    run.activity->warnings.emplace_back("Kokkos before 3.5 does not report its fences");
  run.platform.threads = run.backend == "openmp" ? static_cast<int>(ledger.threads) : run.backend == "serial" ? 1 : 0;
  run.platform.kokkos = text_of(ledger.kokkos_version);
  run.platform.machine = text_of(ledger.machine);
  return run;
}

// In order of rank, and then of starting.
std::vector<Process> processes_in(const std::string& folder, const Request& request) {
  std::vector<Process> processes;
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().filename().string().rfind("ledger-", 0) != 0) continue;
    if (const auto ledger = read_ledger(file.path()))
      processes.push_back({ledger->rank, ledger->start, ledger->process, run_in(*ledger, request)});
  }
  std::sort(processes.begin(), processes.end(), [](const Process& one, const Process& other) {
    return std::tie(one.rank, one.start) < std::tie(other.rank, other.start);
  });
  return processes;
}

void name_processes(std::vector<Process>& processes) {
  const bool ranked = std::adjacent_find(processes.begin(), processes.end(), [](const auto& one, const auto& next) {
                        return one.rank < 0 || one.rank == next.rank;
                      }) == processes.end();
  for (std::size_t index = 0; index < processes.size() && processes.size() > 1; ++index) {
    processes[index].run.variant =
        ranked ? fmt::format("rank {}", processes[index].rank) : fmt::format("process {}", index + 1);
  }
}

// They are measured for each backend and number of threads that ran on this machine.
void add_ceilings(std::vector<Process>& processes, Workers& workers) {
  std::map<std::pair<std::string, int>, Replies> known;
  for (Process& process : processes) {
    Run& run = process.run;
    const bool has_worker = run.backend == "serial" || run.backend == "openmp" || run.backend == "cuda";
    if (!has_worker || run.platform.machine != machine_name()) continue;
    const auto [found, is_new] = known.try_emplace({run.backend, run.platform.threads});
    if (is_new) {
      Request request;
      request.backend = run.backend;
      request.explain = request.measure_bandwidth = true;
      found->second = workers.ask("machine", request, run.platform.threads);
    }
    if (found->second.runs.empty()) {
      run.activity->warnings.push_back("the machine's ceilings were not measured: " +
                                       found->second.failure.value_or(""));
      continue;
    }
    const Platform& measured = found->second.runs[0].platform;
    run.platform.device = measured.device;
    run.platform.threads = measured.threads;
    run.platform.cache_bytes = measured.cache_bytes;
    run.platform.bandwidth = measured.bandwidth;
    run.platform.ceilings = measured.ceilings;
  }
}

// The second run's processes are matched with the first's by their order.
void count_again(std::vector<Process>& processes, const Request& request, const Environment& environment) {
  const CounterTool tool(request.counters);
  fmt::print(stderr, "heddle: running the program again, under {}\n", tool.name());
  std::vector<std::string> command = tool.wrapper(false);
  command.insert(command.end(), request.inputs.begin(), request.inputs.end());
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> nowhere(std::fopen("/dev/null", "we"), std::fclose);
  const std::string ending = run_process(command, environment, nowhere ? fileno(nowhere.get()) : STDERR_FILENO);
  tool.check(ending.empty() ? "" : "the program " + ending);
  const std::vector<Process> again = processes_in(tool.folder(), request);
  if (again.size() != processes.size()) {
    throw Error(callgrind_trouble(tool.folder())
                    .value_or(fmt::format("the processes that used Kokkos numbered {}, but {} under {}",
                                          processes.size(), again.size(), tool.name())));
  }
  const auto launches = tool.nsight_kernels();
  for (std::size_t index = 0; index < processes.size(); ++index) {
    Run& run = processes[index].run;
    if (tool.is_callgrind()) run.counters = again[index].run.counters;
    if (launches.count(again[index].id) != 0) run.nsight = launches.at(again[index].id);
    if (tool.is_callgrind() ? !run.counters : !run.nsight)
      run.activity->warnings.push_back(tool.name() + " saw no kernel");
  }
}

}  // namespace

Run blank_program_run(const Request& request, const std::string& backend) {
  Run run = blank_run(request, "");
  run.workload = "profile";
  run.backend = backend;
  run.precision.clear();
  run.seed = 0;
  run.platform.heddle = heddle_version;
  run.platform.date = present_date();
  return run;
}

// Kokkos 3.4 reads only the old variable. Kokkos 4 warns if that is set, and aborts if the two differ.
Environment tools_environment(const std::string& program, const std::string& library) {
  Environment environment{{"KOKKOS_TOOLS_LIBS", library}};
  if (std::getenv("KOKKOS_PROFILE_LIBRARY") != nullptr || !holds_kokkos_4(program))
    environment["KOKKOS_PROFILE_LIBRARY"] = library;
  return environment;
}

Profile profile_program(const Request& request, Workers& workers) {
  const std::string program = find_program(request.inputs.at(0));
  require_counter_tool(request.counters);
  Environment environment = tools_environment(program, workers.locate("tools", "host"));
  const ScratchFolder folder;
  environment[folder_variable] = folder.path();
  environment[counters_variable] = "";
  const off_t input_start = lseek(STDIN_FILENO, 0, SEEK_CUR);

  // A job that is stopped, as at its time limit, is one whose profile is wanted.
  std::string failure;
  const auto attempt = [&](const auto& step) {
    try {
      step();
    } catch (const Interrupted& interrupted) {
      if (failure.empty())
        failure = fmt::format("it was stopped by signal {} ({})", interrupted.signal, strsignal(interrupted.signal));
    }
  };
  attempt([&] {
    const std::string ending = run_process(request.inputs, environment);
    if (!ending.empty()) failure = "the program " + ending;
  });
  std::vector<Process> processes = processes_in(folder.path(), request);
  if (processes.empty()) {
    throw Error(request.inputs[0] + " left no profile: " +
                (failure.empty() ? "it did not initialize Kokkos, or its Kokkos was built without Kokkos_ENABLE_LIBDL"
                                 : failure + " before it initialized Kokkos"));
  }
  name_processes(processes);
  attempt([&] { add_ceilings(processes, workers); });
  if (!request.counters.empty() && failure.empty()) {
    if (input_start >= 0) lseek(STDIN_FILENO, input_start, SEEK_SET);
    try {
      attempt([&] { count_again(processes, request, environment); });
    } catch (const Error& error) {
      for (Process& process : processes) process.run.activity->warnings.emplace_back(error.what());
    }
  }

  Profile profile;
  for (Process& process : processes) {
    if (!failure.empty()) process.run.failed = failure;
    profile.runs.push_back(std::move(process.run));
  }
  return profile;
}

}  // namespace heddle::perf
