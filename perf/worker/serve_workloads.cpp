// A family's worker: describes its workloads, generates their inputs, and runs their variants one after another.
#include <cstdlib>
#include <tuple>
#include <utility>

#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/collect/simt_counter.hpp"
#include "heddle/perf/collect/spinning.hpp"
#include "heddle/perf/collect/timing.hpp"
#include "heddle/perf/collect/watch.hpp"
#include "heddle/perf/worker/worker.hpp"
#include "heddle/perf/workloads/workload.hpp"

namespace heddle::perf {
namespace {

// An input on its backend, with what it took to get it there.
struct Loaded {
  std::unique_ptr<Problem> problem;
  double seconds = 0;
  std::optional<double> transfer_seconds;
  Counts transfers;
};

bool times_transfers(const Request& request) { return request.explain && request.backend == "cuda"; }

double transfer_seconds_of(Towards direction, const std::function<void()>& action) {
  using Clock = std::chrono::steady_clock;
  std::chrono::duration<double> total{0};
  Clock::time_point start;
  watch_transfers(direction, action, [&](bool begins) {
    wait_for_device();
    if (!begins) total += Clock::now() - start;
    start = Clock::now();
  });
  return total.count();
}

Loaded load_problem(const Request& request, const Workload& workload) {
  Loaded loaded;
  const auto load = [&] { loaded.seconds = seconds_of([&] { loaded.problem = workload.load(request); }); };
  if (times_transfers(request)) {
    loaded.transfer_seconds = transfer_seconds_of(Towards::device, load);
  } else if (request.explain && request.emulated()) {
    loaded.transfers = count_transfers(Towards::device, load);
  } else {
    load();
  }
  return loaded;
}

std::unique_ptr<Trial> run_emulated(const Request& request, const Loaded& loaded, Run& run) {
  std::unique_ptr<Trial> trial;
  const auto plan = [&] { trial = loaded.problem->plan(run.variant); };
  const auto once = [&] { trial->run(1); };
  if (!request.explain) {
    plan();
    run.counts = count_kernels(once);
    trial->assess(run);
    return trial;
  }
  Counts set_up = count_kernels(plan);
  if (request.model.keep_hot) std::apply(keep_in_l2, trial->hot_range());
  if (request.repeat != 1) count_kernels(once);  // warms the modelled caches, which see only what is counted
  run.counts = count_kernels(once, &run.activity.emplace());
  add_transfers(set_up, loaded.transfers);
  add_transfers(set_up, count_transfers(Towards::host, [&] { trial->assess(run); }));
  if (request.model.keep_hot) keep_in_l2(nullptr, 0);
  set_up.mic.reset();
  run.set_up = set_up;
  return trial;
}

// Reading the counters would lengthen the gaps between kernels, so they have a run to themselves.
void explain(const Request& request, Trial& trial, Run& run) {
  constexpr double longest_warm_up = 0.5;  // a longer run soon refills the caches that verifying it emptied
  const auto once = [&] { trial.run(1); };
  const bool warm_up = run.seconds->kernel.median < longest_warm_up;
  run.activity = activity_in(*record(once, {wait_for_device, nullptr}, warm_up));
  if (request.backend == "cuda") return;
  if (auto probe = perf_event_probe()) run.counters = counters_in(*record(once, {nullptr, std::move(probe)}, warm_up));
  warn_of_spinning(run);
}

std::unique_ptr<Trial> run_timed(const Request& request, const Loaded& loaded, Run& run) {
  std::unique_ptr<Trial> trial;
  const double plan_seconds = seconds_of([&] { trial = loaded.problem->plan(run.variant); });
  const Spread spread = time_in_turn({[&](int times) { trial->run(times); }}, request.repeat)[0];
  run.seconds = Seconds{spread, loaded.seconds, plan_seconds};
  const auto assess = [&] { trial->assess(run); };
  if (times_transfers(request)) {
    run.seconds->transfer = *loaded.transfer_seconds + transfer_seconds_of(Towards::host, assess);
  } else {
    assess();
  }
  return trial;
}

// Under Callgrind or Nsight Compute nothing is timed or verified: another worker has done that.
void run_under_tool(const Request& request, Problem& problem, Run& run) {
  const std::unique_ptr<Trial> trial = problem.plan(run.variant);
  RecorderOptions options{wait_for_device, nullptr, request.counters == "nsight"};
  const char* const folder = std::getenv(folder_variable);
  if (request.counters == "callgrind" && folder != nullptr) options.probe = callgrind_probe(folder);
  const Labeller labeller = request.counters == "mic" ? mark_kernel : nullptr;
  run.counters = counters_in(*record([&] { trial->run(1); }, std::move(options), request.repeat != 1, labeller));
}

void run_variant(const Request& request, const Loaded& loaded, Run& run) {
  loaded.problem->reset();
  if (!request.counters.empty()) return run_under_tool(request, *loaded.problem, run);
  const auto trial = request.emulated() ? run_emulated(request, loaded, run) : run_timed(request, loaded, run);
  if (run.counts) run.mic = std::exchange(run.counts->mic, std::nullopt);
  if (!request.output.empty()) trial->write(request.output);
  if (request.explain && !request.emulated()) explain(request, *trial, run);
}

void run_variants(const Request& request, const Workload& workload, const Reply& reply) {
  const Loaded loaded = load_problem(request, workload);
  std::optional<Platform> platform;
  for (const std::string& variant : request.variants) {
    Replies replies;
    replies.loaded = true;
    reply(replies);
    Run& run = replies.runs.emplace_back(blank_run(request, variant));
    try {
      run_variant(request, loaded, run);
    } catch (const Declined& declined) {
      run = blank_run(request, variant);
      run.declined = declined.what();
    }
    // Only now, as a run may yet find the input bad.
    if (!platform) platform = platform_of(request);
    run.platform = *platform;
    run.problem = loaded.problem->describe();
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
