// One variant on all the ranks: loaded, planned, timed or counted, checked, written, and merged into one run.
#include <algorithm>
#include <utility>

#include <sys/resource.h>

#include "heddle/backends/placement.hpp"
#include "heddle/perf/collect/bandwidth.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/collect/simt_counter.hpp"
#include "heddle/perf/collect/timing.hpp"
#include "heddle/perf/distributed/merge.hpp"
#include "heddle/perf/distributed/rank_workload.hpp"

namespace heddle::perf {
namespace {

// From when the last rank begins until the last has finished.
template <class Action>
double seconds_for_all(const Communicator& ranks, const Action& action) {
  ranks.barrier();
  return seconds_of([&] {
    action();
    ranks.barrier();
  });
}

void count_traffic(RankFigures& figures, const Traffic& before, const Traffic& after, int runs) {
  figures.messages = (after.messages - before.messages) / runs;
  figures.bytes_sent = (after.bytes_sent - before.bytes_sent) / runs;
  figures.bytes_received = (after.bytes_received - before.bytes_received) / runs;
  figures.reductions = (after.reductions - before.reductions) / runs;
}

// Rank 0's clock decides how often to run, and the others follow it.
Spread time_together(const Request& request, const Communicator& ranks, RankTrial& trial, RankFigures& figures) {
  std::vector<double> work;
  std::vector<double> halo;
  std::vector<double> reductions;
  const auto sample = [&](int times) {
    ranks.broadcast(times);
    if (times == 0) return false;
    const Traffic before = trial.traffic();
    const double seconds = seconds_of([&] { trial.run(times); });
    ranks.barrier();
    const Traffic after = trial.traffic();
    count_traffic(figures, before, after, times);
    halo.push_back((after.halo_seconds - before.halo_seconds) / times);
    reductions.push_back((after.reduction_seconds - before.reduction_seconds) / times);
    work.push_back(std::max(0.0, seconds / times - halo.back() - reductions.back()));
    return true;
  };
  Spread spread;
  if (ranks.rank() == 0) spread = time_in_turn({sample}, request.repeat)[0];
  while (sample(0)) continue;
  ranks.broadcast(spread);
  const auto median = [&](const std::vector<double>& all) {
    return spread_of({all.end() - spread.samples, all.end()}).median;
  };
  figures.work_seconds = median(work);
  figures.halo_seconds = median(halo);
  figures.reduction_seconds = median(reductions);
  return spread;
}

void count_together(const Request& request, RankTrial& trial, Run& run, RankFigures& figures) {
  const auto once = [&] { trial.run(1); };
  if (request.explain && request.repeat != 1) count_kernels(once);  // warms the modelled caches
  const Traffic before = trial.traffic();
  run.counts = count_kernels(once, request.explain ? &run.activity.emplace() : nullptr);
  count_traffic(figures, before, trial.traffic(), 1);
  figures.warp_instructions = 0;
  for (const KernelCounts& kernel : run.counts->kernels) *figures.warp_instructions += kernel.warp_instructions;
}

void run_share(const Request& request, const Communicator& ranks, Run& run, RankFigures& figures) {
  const auto load = request.workload == "spmv" ? load_spmv_on_ranks
                    : request.workload == "cg" ? load_cg_on_ranks
                                               : load_pagerank_on_ranks;
  RankProblem problem;
  const double load_seconds = seconds_for_all(ranks, [&] { problem = load(request, ranks); });
  run.problem = problem.description;
  figures.rows = problem.rows;
  figures.entries = problem.entries;
  std::unique_ptr<RankTrial> trial;
  const double plan_seconds = seconds_for_all(ranks, [&] { trial = problem.plan(); });
  figures.neighbors = trial->halo().neighbors;
  figures.halo_entries = trial->halo().entries;
  if (request.emulated()) {
    count_together(request, *trial, run, figures);
  } else {
    run.seconds = Seconds{time_together(request, ranks, *trial, figures), load_seconds, plan_seconds};
  }
  trial->assess(run);
  if (!request.output.empty()) trial->write(request.output);
  if (!request.explain || request.emulated()) return;
  trial->run(1);  // verifying has emptied the caches
  ranks.barrier();
  run.activity = activity_in(*record([&] { trial->run(1); }, {wait_for_device, nullptr}, false));
}

std::uint64_t peak_resident_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return std::uint64_t{1024} * usage.ru_maxrss;
}

// The ranks of a machine measure its bandwidth in step, so that their shares add up to the whole.
Platform share_of_platform(Request request, const Communicator& machine, std::optional<int> gpu) {
  const bool measure_bandwidth = std::exchange(request.measure_bandwidth, false) && !request.emulated();
  const std::vector<int> memories = machine.gather_all(gpu.value_or(-1));
  Platform platform = platform_of(request);
  if (!measure_bandwidth) return platform;
  const auto sharers = static_cast<int>(std::count(memories.begin(), memories.end(), gpu.value_or(-1)));
  platform.bandwidth = bandwidth_of(request, {sharers, [&](bool own) { return machine.least(own ? 1 : 0) == 1; }});
  return platform;
}

}  // namespace

std::optional<Run> run_on_ranks(const Request& request, const Communicator& ranks) {
  Run run = blank_run(request, request.variants.at(0));
  RankFigures figures;
  try {
    run_share(request, ranks, run, figures);
  } catch (const Declined& declined) {  // which plans throw on every rank
    run.declined = declined.what();
    return ranks.rank() == 0 ? std::optional(run) : std::nullopt;
  }
  figures.peak_bytes = peak_resident_bytes();
  figures.threads = request.backend == "serial" ? 1 : detail::HostThreads().count();
  const Communicator machine(ranks.handle(), Communicator::Part::this_machine);
  figures.gpu = detail::gpu_on_machine(machine);
  if (request.backend != "cuda" && !request.emulated()) figures.gpu.reset();
  run.platform = share_of_platform(request, machine, figures.gpu);
  figures.machine = run.platform.machine.value_or("");
  run.ranks = Ranks{request.has("--partition") ? "partition" : "entries", request.has("--gpu-aware"), {figures}, {}};

  const std::string packed = pack_share(run, ranks.rank());
  detail::Parcels<char> sent{{packed.begin(), packed.end()}, std::vector<int>(ranks.size())};
  sent.counts[0] = static_cast<int>(packed.size());
  const detail::Parcels<char> shares = detail::exchange(ranks, sent);
  if (ranks.rank() != 0) return std::nullopt;
  std::vector<Run> runs;
  const char* start = shares.items.data();
  for (const int size : shares.counts) {
    runs.push_back(unpack_share({start, static_cast<std::size_t>(size)}));
    start += size;
  }
  return merge_shares(runs);
}

}  // namespace heddle::perf
