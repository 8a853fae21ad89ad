// A family's worker: describes its workloads, generates their inputs, and runs their variants one after another.
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/collect/simt_counter.hpp"
#include "heddle/perf/collect/timing.hpp"
#include "heddle/perf/worker/worker.hpp"
#include "heddle/perf/workloads/workload.hpp"

namespace heddle::perf {
namespace {

void run_variant(const Request& request, Problem& problem, double load_seconds, Run& run) {
  problem.reset();
  std::unique_ptr<Trial> trial;
  const double plan_seconds = seconds_of([&] { trial = problem.plan(run.variant); });
  if (request.emulated()) {
    run.counts = count_kernels([&] { trial->run(1); });
  } else {
    const Spread spread = time_in_turn({[&](int times) { trial->run(times); }}, request.repeat)[0];
    run.seconds = Seconds{spread, load_seconds, plan_seconds};
  }
  trial->assess(run);
  if (!request.output.empty()) trial->write(request.output);
}

void run_variants(const Request& request, const Workload& workload, const Reply& reply) {
  std::unique_ptr<Problem> problem;
  const double load_seconds = seconds_of([&] { problem = workload.load(request); });
  const Platform platform = platform_of(request);
  for (const std::string& variant : request.variants) {
    Replies replies;
    replies.loaded = true;
    reply(replies);
    Run& run = replies.runs.emplace_back(blank_run(request, variant));
    run.problem = problem->describe();
    run.platform = platform;
    try {
      run_variant(request, *problem, load_seconds, run);
    } catch (const Declined& declined) {
      run.declined = declined.what();
    }
    reply(replies);
  }
}

}  // namespace

void serve(const Request& request, const Reply& reply) {
  Replies replies;
  for (const Workload& workload : family_workloads()) {
    if (request.action == "describe") replies.workloads.push_back(workload.info);
    if (workload.info.name != request.workload) continue;
    if (request.action == "generate") workload.generate(request);
    if (request.action == "run") run_variants(request, workload, reply);
  }
  reply(replies);
}

}  // namespace heddle::perf
