#include "heddle/perf/analyze/run_analysis.hpp"

#include <algorithm>
#include <map>

#include "heddle/perf/analyze/figures.hpp"
#include "heddle/perf/analyze/gpu_verdict.hpp"
#include "heddle/perf/analyze/measured_verdict.hpp"
#include "heddle/perf/analyze/rates.hpp"

namespace heddle::perf {
namespace {

// A workload states its bytes and operations for the whole run. A kernel with this share of the time is given them.
constexpr double nearly_all = 0.85;

// The same variant on the same input and machine, timed on the CPU.
std::vector<const Run*> on_the_cpu(const Run& run, const Profile& profile) {
  std::vector<const Run*> found;
  for (const Run& other : profile.runs) {
    if (other.seconds && !on_gpu(other) && other.variant == run.variant && other.source == run.source &&
        same_problem(run, other))
      found.push_back(&other);
  }
  return found;
}

template <class Kernel>
std::map<std::string, Kernel> by_name(const std::vector<Kernel>& kernels) {
  std::map<std::string, Kernel> named;
  for (const Kernel& kernel : kernels) named.emplace(kernel.name, kernel);
  return named;
}

CpuKernel total_counters(const CpuCounters& counters) {
  CpuKernel total;
  for (const CpuKernel& kernel : counters.kernels) {
    for (const auto field :
         {&CpuKernel::instructions, &CpuKernel::branch_misses, &CpuKernel::l1_misses, &CpuKernel::last_level_misses}) {
      if (kernel.*field) total.*field = (total.*field).value_or(0) + (kernel.*field).value_or(0);
    }
  }
  return total;
}

std::map<std::string, MeasuredWork> kernels_of(const Run& run, const Activity& activity) {
  std::map<std::string, MeasuredWork> kernels;
  for (const Tally& tally : activity.tallies) {
    if (!is_kernel(tally)) continue;
    kernels[tally.name].launches += tally.count;
    kernels[tally.name].seconds += tally.seconds;
  }
  const auto counters = by_name(run.counters.value_or(CpuCounters()).kernels);
  const auto nsight = by_name(run.nsight.value_or(std::vector<NsightKernel>()));
  for (auto& [name, work] : kernels) {
    // Under the tool every kernel is waited for, and a program has no other time.
    if (on_gpu(run) && !run.seconds) work.waits = work.launches;
    if (counters.count(name) != 0) work.counters = counters.at(name);
    if (nsight.count(name) != 0) work.nsight = nsight.at(name);
  }
  return kernels;
}

MeasuredWork whole_of(const Run& run, const Profile& profile) {
  MeasuredWork whole;
  whole.flops = run.flops;
  whole.bytes = run.bytes;
  if (run.counters) whole.counters = total_counters(*run.counters);
  if (run.activity) {
    whole.seconds = run.activity->seconds;
    for (const Tally& tally : run.activity->tallies) {
      if (is_kernel(tally)) whole.launches += tally.count;
      if (on_gpu(run) && (tally.kind == "reduce" || tally.kind == "fence")) whole.waits += tally.count;
    }
    for (const CopyTally& copies : run.activity->copies) {
      whole.copies += copies.count;
      if (whole.seconds > 0) whole.copy_share += copies.seconds / whole.seconds;
    }
  }
  if (!run.seconds) return whole;
  whole.seconds = run.seconds->kernel.median;
  for (const Run* other : on_the_cpu(run, profile)) {
    if (!on_gpu(run) && other->seconds && other->platform.threads == 1)
      whole.speedup = other->seconds->kernel.median / whole.seconds;
  }
  return whole;
}

// The longest kernel's shares and rates, with the bytes of all.
std::optional<NsightKernel> nsight_of(const std::map<std::string, MeasuredWork>& kernels) {
  std::optional<NsightKernel> longest;
  std::uint64_t dram_bytes = 0;
  for (const auto& kernel : kernels) {
    const std::optional<NsightKernel>& own = kernel.second.nsight;
    if (own) dram_bytes += own->dram_bytes;
    if (own && (!longest || own->seconds > longest->seconds)) longest = own;
  }
  if (longest) longest->dram_bytes = dram_bytes;
  return longest;
}

void analyze_measured(const Run& run, const Profile& profile, RunAnalysis& analysis) {
  analysis.basis = "measured";
  if (const std::optional<Seconds>& seconds = run.seconds)
    analysis.phases =
        Phases{seconds->plan, seconds->transfer.value_or(0), seconds->kernel.median, seconds->transfer || !on_gpu(run)};
  MeasuredWork whole = whole_of(run, profile);
  analysis.roofline = measured_roofline(whole, run);
  if (!run.activity) return;

  const std::map<std::string, MeasuredWork> kernels = kernels_of(run, *run.activity);
  double kernels_share = 0;
  const auto share_of = [&](const MeasuredWork& work) {
    return run.activity->seconds > 0 ? work.seconds / run.activity->seconds : 0;
  };
  for (const auto& kernel : kernels) kernels_share += share_of(kernel.second);
  for (auto [name, work] : kernels) {
    // The tool gives the shares. The time is the headline's, which is free of its fences and its one cold sample.
    const double share = share_of(work);
    work.seconds = share * whole.seconds;
    if (share >= nearly_all * kernels_share) {
      work.flops = whole.flops;
      work.bytes = whole.bytes;
      work.speedup = whole.speedup;
    }
    analysis.kernels.push_back(
        {name, work.launches, work.seconds, share, measured_roofline(work, run), judge_measured(work, run)});
  }
  whole.nsight = nsight_of(kernels);
  const double outside = 1 - kernels_share - whole.copy_share;
  analysis.verdict = !run.seconds && outside > 0.5
                         ? Verdict{"host code", percentage(outside) + " of the run is outside kernels and copies.",
                                   "Look there first, with a profiler such as perf."}
                         : judge_ranks(run).value_or(judge_measured(whole, run));
}

// Kernels that do floating-point work decide the kind of operation, if they are the longest.
std::optional<RooflinePoint> combined_roofline(const std::vector<KernelAnalysis>& kernels, double seconds) {
  const auto longest = std::max_element(kernels.begin(), kernels.end(),
                                        [](const auto& a, const auto& b) { return a.seconds < b.seconds; });
  std::optional<RooflinePoint> point = longest == kernels.end() ? std::nullopt : longest->roofline;
  if (!point) return point;
  double operations = 0;
  double bytes = 0;
  for (const KernelAnalysis& kernel : kernels) {
    if (!kernel.roofline || kernel.roofline->intensity <= 0) continue;
    const double own = kernel.roofline->rate * kernel.seconds;
    bytes += own / kernel.roofline->intensity;
    if (kernel.roofline->operations == point->operations) operations += own;
  }
  if (bytes <= 0 || seconds <= 0) return std::nullopt;
  point->intensity = operations / bytes;
  point->rate = operations / seconds;
  return point;
}

void analyze_modelled(const Run& run, const Counts& counts, const DeviceModel& device, const Profile& profile,
                      RunAnalysis& analysis) {
  analysis.basis = "modelled";
  for (const KernelCounts& kernel : counts.kernels) {
    if (!kernel.model || !kernel.detail) continue;
    analysis.kernels.push_back({kernel.name, kernel.launches, kernel.model->seconds,
                                device.seconds > 0 ? kernel.model->seconds / device.seconds : 0,
                                roofline_of(kernel, counts), judge_kernel(kernel, counts)});
  }
  analysis.verdict = judge_run(counts);
  analysis.roofline = combined_roofline(analysis.kernels, device.seconds);
  if (!run.set_up || !run.set_up->model) return;
  // The host's part of planning cannot be timed beside the emulator, so the CPU's own quickest plan stands for it.
  std::optional<double> quickest;
  for (const Run* host : on_the_cpu(run, profile)) {
    if (host->seconds) quickest = std::min(host->seconds->plan, quickest.value_or(host->seconds->plan));
  }
  const double host_plan = quickest.value_or(0);
  const DeviceModel& set_up = *run.set_up->model;
  analysis.phases = Phases{host_plan + set_up.seconds - set_up.copy_seconds, set_up.copy_seconds, device.seconds};
}

}  // namespace

RunAnalysis analyze_run(const Run& run, const Profile& profile) {
  RunAnalysis analysis;
  if (run.counts && run.counts->model) {
    analyze_modelled(run, *run.counts, *run.counts->model, profile, analysis);
  } else if (!run.emulated() && (run.seconds || run.activity)) {
    analyze_measured(run, profile, analysis);
  }
  std::stable_sort(analysis.kernels.begin(), analysis.kernels.end(),
                   [](const auto& a, const auto& b) { return a.seconds > b.seconds; });
  return analysis;
}

}  // namespace heddle::perf
