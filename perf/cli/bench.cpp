// heddle bench: Heddle's defaults beside their peers.
#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "heddle/core/error.hpp"
#include "heddle/perf/cli/benchmarks.hpp"
#include "heddle/perf/cli/commands.hpp"
#include "heddle/perf/cli/outputs.hpp"
#include "heddle/perf/cli/ranks.hpp"
#include "heddle/perf/cli/ranks_bench.hpp"
#include "heddle/perf/profile_json.hpp"
#include "heddle/perf/report/reports.hpp"

namespace heddle::perf {
namespace {

// Those that have any of the named workloads, or all if none is named.
std::vector<std::string> workers_for(const Benchmark& benchmark, const std::vector<std::string>& named) {
  std::vector<std::string> chosen;
  std::vector<std::string> known;
  for (const auto& [worker, workloads] : benchmark.workers) {
    known.insert(known.end(), workloads.begin(), workloads.end());
    if (named.empty() ||
        std::find_first_of(named.begin(), named.end(), workloads.begin(), workloads.end()) != named.end())
      chosen.push_back(worker);
  }
  for (const std::string& name : named) {
    if (std::count(known.begin(), known.end(), name) == 0)
      throw InputError(fmt::format("--workloads: '{}' is not one of {}", name, fmt::join(known, ", ")));
  }
  return chosen;
}

bool all_right(const BenchCase& each) {
  return each.verified &&
         std::all_of(each.peers.begin(), each.peers.end(), [](const PeerTime& peer) { return peer.verified; });
}

}  // namespace

int bench_command(const Arguments& arguments, Workers& workers) {
  Request request = arguments.request;
  request.action = "bench";
  const Benchmark& benchmark = benchmarks.at(request.workload);
  std::vector<std::string> parts = workers_for(benchmark, request.variants);
  const bool with_ranks = std::count(parts.begin(), parts.end(), distributed_part) != 0 &&
                          std::count(arguments.backends.begin(), arguments.backends.end(), "openmp") != 0;
  parts.erase(std::remove(parts.begin(), parts.end(), distributed_part), parts.end());
  Outputs outputs(arguments, request.inputs);
  try {
    if (!benchmark.python.empty()) request.python = workers.python_for(benchmark.python);
  } catch (const Error& error) {
    complain(std::string("the benchmark goes without its peers in Python: ") + error.what());
  }
  Profile profile;
  bool sound = true;
  for (const std::string& backend : arguments.backends) {
    request.backend = backend;
    std::vector<BenchCase> cases;
    for (const std::string& part : parts) {
      const Replies replies = workers.ask(part, request, arguments.one_thread_count());
      cases.insert(cases.end(), replies.cases.begin(), replies.cases.end());
      if (replies.failure) complain(backend + " failed: " + *replies.failure);
      sound &= !replies.failure;
    }
    if (!arguments.json && !cases.empty())
      fmt::print(outputs.terminal(), "{}{}", profile.cases.empty() ? "" : "\n", bench_report(cases));
    profile.cases.insert(profile.cases.end(), cases.begin(), cases.end());
  }
  Json document = profile;
  const std::vector<RanksCase> on_ranks = with_ranks ? bench_ranks(arguments, workers) : std::vector<RanksCase>();
  if (!on_ranks.empty()) {
    document["ranks"] = ranks_bench_json(on_ranks);
    if (!arguments.json)
      fmt::print(outputs.terminal(), "{}{}", profile.cases.empty() ? "" : "\n", ranks_bench_report(on_ranks));
  }
  if (arguments.json) fmt::print(outputs.terminal(), "{}", to_text(document));
  if (!profile.cases.empty() || !on_ranks.empty()) outputs.write(profile);
  if (parts.empty() && on_ranks.empty()) throw Error("nothing was timed: ranks need MPI and the openmp backend");
  for (const RanksCase& each : on_ranks) {
    if (!each.verified) complain("a result of cg on " + each.input + " is wrong");
    sound &= each.verified;
  }
  for (const BenchCase& each : profile.cases) {
    if (!all_right(each)) complain("a result of " + each.workload + " on " + each.input + " is wrong");
    sound &= all_right(each);
  }
  return sound ? 0 : 1;
}

}  // namespace heddle::perf
