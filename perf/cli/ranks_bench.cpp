#include "heddle/perf/cli/ranks_bench.hpp"

#include <array>
#include <cstdlib>
#include <filesystem>

#include <fmt/format.h>

#include "heddle/core/error.hpp"
#include "heddle/perf/cli/outputs.hpp"
#include "heddle/perf/cli/ranks.hpp"
#include "heddle/perf/collect/timing.hpp"
#include "heddle/perf/profile_json.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

// Each is some 200 MB as CSR with its vectors.
const std::array<const char*, 3> systems_for_ranks{"stencil7:110", "stencil27:80", "fem:48"};

// With 0 threads, it takes the default.
Json solve_once(const Request& request, const std::string& input, bool on_ranks, int threads) {
  const char* const named = std::getenv("HEDDLE_MPIEXEC");
  std::vector<std::string> command;
  if (on_ranks) command = {named != nullptr ? named : "mpiexec", "-n", "2"};
  command.insert(command.end(), {std::filesystem::read_symlink("/proc/self/exe"), "run", "cg", "--json", "--repeat",
                                 "1", "--precision", request.precision, "--seed", std::to_string(request.seed)});
  if (threads != 0) command.insert(command.end(), {"--threads", std::to_string(threads)});
  command.insert(command.end(), {"--", input});
  // Open MPI would give each rank one core. Left unbound, they split this process's processors.
  const Environment unbound{{"OMPI_MCA_hwloc_base_binding_policy", "none"},
                            {"PRTE_MCA_hwloc_default_binding_policy", "none"}};
  const MemoryFile printed;
  const std::string ending = run_process(command, unbound, printed.descriptor());
  Json run = Json::parse(printed.contents(), nullptr, false);
  if (!run.is_object() || !run["seconds"].is_object())
    throw Error(command[0] + " " + (ending.empty() ? "printed no result" : ending));
  return run;
}

SolveTimes times_of(const std::vector<Json>& runs) {
  std::vector<double> whole;
  std::vector<double> plans;
  for (const Json& run : runs) {
    plans.push_back(run.at("seconds").at("plan").get<double>());
    whole.push_back(plans.back() + run.at("seconds").at("median").get<double>());
  }
  return {spread_of(whole), spread_of(plans).median, runs.at(0).at("result").at("iterations").get<std::int64_t>()};
}

// The greatest even number of threads that one process may have.
int threads_to_halve(const Arguments& arguments) {
  int threads = arguments.one_thread_count();
  if (threads == 0) threads = solve_once(arguments.request, "stencil5:2", false, 0).get<Run>().platform.threads;
  if (threads < 2) throw Error("they need two threads or more");
  return threads / 2 * 2;
}

RanksCase compare_ranks(const Request& request, const std::string& input, int threads) {
  std::vector<Json> alone;
  std::vector<Json> on_ranks;
  bool verified = true;
  for (int round = 0; round < (request.repeat > 0 ? request.repeat : 3); ++round) {
    verified &= on_ranks.emplace_back(solve_once(request, input, true, threads / 2)).at("verified") == true;
    verified &= alone.emplace_back(solve_once(request, input, false, threads)).at("verified") == true;
  }
  return {input, threads, times_of(alone), times_of(on_ranks), verified};
}

}  // namespace

std::vector<RanksCase> bench_ranks(const Arguments& arguments, Workers& workers) {
  const Request& request = arguments.request;
  std::vector<std::string> inputs = request.inputs;
  if (request.standard_inputs) inputs.insert(inputs.end(), systems_for_ranks.begin(), systems_for_ranks.end());
  std::vector<RanksCase> cases;
  try {
    const int threads = threads_to_halve(arguments);
    workers.locate(distributed_part, "host");
    for (const std::string& input : inputs) cases.push_back(compare_ranks(request, input, threads));
  } catch (const Error& error) {
    complain(std::string("the benchmark goes without its two ranks: ") + error.what());
  }
  return cases;
}

std::string ranks_bench_report(const std::vector<RanksCase>& cases) {
  Table table({"input", "one process", "plan", "iterations", "two ranks", "plan", "iterations", "ratio"}, 1);
  for (const RanksCase& each : cases) {
    std::vector<std::string> cells{each.input};
    for (const SolveTimes& times : {each.alone, each.on_ranks}) {
      cells.insert(cells.end(),
                   {duration(times.seconds.median), duration(times.plan_seconds), std::to_string(times.iterations)});
    }
    cells.push_back(fmt::format("{:.2f}x", each.on_ranks.seconds.median / each.alone.seconds.median));
    table.add(cells);
  }
  const int threads = cases.at(0).threads;
  return wrapped(fmt::format("cg in one process of {} threads and on two ranks of {}: measured medians, plan included.",
                             threads, threads / 2)) +
         "\n" + table.text();
}

Json ranks_bench_json(const std::vector<RanksCase>& cases) {
  const auto json_of = [](const SolveTimes& times) {
    return Json{{"seconds", times.seconds.median},
                {"min", times.seconds.min},
                {"max", times.seconds.max},
                {"plan_seconds", times.plan_seconds},
                {"iterations", times.iterations}};
  };
  Json all = Json::array();
  for (const RanksCase& each : cases) {
    all.push_back({{"input", each.input},
                   {"threads", each.threads},
                   {"verified", each.verified},
                   {"one_process", json_of(each.alone)},
                   {"two_ranks", json_of(each.on_ranks)}});
  }
  return all;
}

}  // namespace heddle::perf
