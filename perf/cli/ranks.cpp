#include "heddle/perf/cli/ranks.hpp"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <fmt/format.h>

#include "build_facts.hpp"
#include "heddle/core/error.hpp"
#include "heddle/core/text.hpp"
#include "heddle/perf/cli/outputs.hpp"

namespace heddle::perf {
namespace {

const std::array<OptionInfo, 2> rank_options{
    {{"--partition", "FILE", "Under MPI, each row's rank, as METIS writes them (default: runs of equal entries)"},
     {"--gpu-aware", "", "Under MPI, hand it the GPU's memory instead of staging messages on the host"}}};

bool is_distributed(const std::string& workload) {
  return workload == "spmv" || workload == "cg" || workload == "pagerank";
}

bool mpi_setting_is(const std::string& value) {
  const char* const setting = std::getenv("HEDDLE_MPI");
  return setting != nullptr && setting == value;
}

}  // namespace

std::optional<Launch> find_launch() {
  // Slurm's come last, since mpirun may run within a step. A batch script has SLURM_NTASKS too, but is one process.
  constexpr std::array<std::array<const char*, 2>, 4> variables{{{"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
                                                                 {"PMI_RANK", "PMI_SIZE"},
                                                                 {"MV2_COMM_WORLD_RANK", "MV2_COMM_WORLD_SIZE"},
                                                                 {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}};
  if (mpi_setting_is("0")) return std::nullopt;
  for (const auto& [rank_name, size_name] : variables) {
    const char* const rank = std::getenv(rank_name);
    const char* const size = std::getenv(size_name);
    if (rank != nullptr && size != nullptr && std::atoi(size) > 0) return Launch{std::atoi(rank), std::atoi(size)};
  }
  return mpi_setting_is("1") ? std::optional(Launch{}) : std::nullopt;
}

bool speaks_for_all() { return find_launch().value_or(Launch{}).rank == 0; }

void take_place_in_launch(const std::vector<std::string>& words) {
  const int size = find_launch().value_or(Launch{}).size;
  if (size == 1) return;
  if (!words.empty() && (words[0] == "profile" || words[0] == "trace")) {
    setenv("HEDDLE_MPI", "0", 1);  // the ranks are the user's program's, and each is watched alone
    return;
  }
  if (!speaks_for_all() && std::freopen("/dev/null", "w", stdout) == nullptr) throw Error("cannot open /dev/null");
  if (words.empty() || words[0].rfind('-', 0) == 0) return;
  const auto named = std::find_if(words.begin(), words.end(), [](const std::string& word) {
    return workload_families.count(detail::lower_case(word)) != 0;
  });
  if (words[0] == "run" && (named == words.end() || is_distributed(detail::lower_case(*named)))) return;
  throw InputError(fmt::format(
      "{} runs in one process, and {} ranks were started; only 'run spmv', 'run cg' and 'run pagerank' are distributed "
      "(HEDDLE_MPI=0 lets each process run alone)",
      detail::in_quotes(words[0] == "run" ? "run " + *named : words[0]), size));
}

void add_rank_options(WorkloadInfo& workload) {
  if (is_distributed(workload.name))
    workload.options.insert(workload.options.end(), rank_options.begin(), rank_options.end());
}

bool runs_on_ranks(const Arguments& arguments) {
  const Request& request = arguments.request;
  if (!is_distributed(request.workload)) return false;
  const std::optional<Launch> launch = arguments.command == "run" ? find_launch() : std::nullopt;
  bool wanted = launch && (launch->size > 1 || mpi_setting_is("1"));
  for (const OptionInfo& option : rank_options) {
    if (!request.has(option.flag)) continue;
    if (!launch) throw InputError(option.flag + " is for 'heddle run' under mpirun or srun");
    wanted = true;
  }
  if (wanted && (!request.counters.empty() || request.mic))
    throw InputError(std::string(request.mic ? "--mic" : "--counters") + " needs one process, without MPI");
  if (request.has("--gpu-aware") && is_emulated(arguments.backends.at(0)))
    throw InputError("--gpu-aware needs a real GPU: MPI cannot read an emulated one's memory");
  return wanted;
}

// Most likely the first rank has met the same error, says so, and has the launcher end the others. Failing now could
// have it ended before it has spoken. If the job is still there after a while, the error may be this rank's alone.
int leave_after_first_rank(const std::exception& error) {
  constexpr int naps = 50;
  for (int nap = 0; nap < naps && !told_to_stop(); ++nap) std::this_thread::sleep_for(std::chrono::milliseconds(100));
  if (!told_to_stop()) complain(fmt::format("rank {}: {}", find_launch().value_or(Launch{}).rank, error.what()));
  return dynamic_cast<const InputError*>(&error) != nullptr ? 2 : 1;
}

}  // namespace heddle::perf
