// The tests run in order, and the first that a figure passes gives the verdict. docs/verdicts.md lists them.
#include "heddle/perf/analyze/measured_verdict.hpp"

#include <algorithm>
#include <cmath>

#include "heddle/perf/analyze/figures.hpp"
#include "heddle/perf/analyze/quotients.hpp"
#include "heddle/perf/analyze/rates.hpp"

namespace heddle::perf {
namespace {

using MaybeVerdict = std::optional<Verdict>;

constexpr double large_overhead = 0.4;  // of the time
constexpr double near_roof = 0.6;
constexpr double poor_efficiency = 0.6;
constexpr double poor_lanes = 0.5;
constexpr double line_bytes = 64;

// Cycles that each event typically costs a recent out-of-order core, misses overlapping. Only their ratios matter.
constexpr double instruction_cycles = 0.35;
constexpr double branch_miss_cycles = 15;
constexpr double l1_miss_cycles = 4;
constexpr double last_level_miss_cycles = 30;

double traffic_of(const MeasuredWork& work) {
  if (work.nsight) return static_cast<double>(work.nsight->dram_bytes);
  const double missed = work.counters ? line_bytes * work.counters->last_level_misses.value_or(0) : 0;
  return std::max(work.bytes, missed);
}

double peak_flops(const Run& run, const Ceilings& ceilings) {
  return run.precision == "f32" ? ceilings.f32_flops : ceilings.f64_flops;
}

double arithmetic_share_of(const MeasuredWork& work, const Run& run) {
  const double peak = run.platform.ceilings ? peak_flops(run, *run.platform.ceilings) : 0;
  return share_of(work.flops / work.seconds, peak);
}

MaybeVerdict find_overhead(const MeasuredWork& work, const Run& run) {
  if (work.copy_share >= large_overhead) {
    return Verdict{"copies",
                   fmt::format("{} {} of the time.", counted(work.copies, "copy takes", "copies take"),
                               percentage(work.copy_share)),
                   "Keep the data where it is used, and join small copies into few."};
  }
  if (!run.platform.ceilings) return std::nullopt;
  const Ceilings& ceilings = *run.platform.ceilings;
  const double overhead = work.launches * ceilings.launch_seconds +
                          work.waits * std::max(0.0, ceilings.round_trip_seconds - ceilings.launch_seconds);
  // Work that takes far less than its launches would has evidently not paid for them, as when it runs inline.
  if (overhead < large_overhead * work.seconds || overhead > 3 * work.seconds) return std::nullopt;
  return Verdict{"launches",
                 fmt::format("It takes {}, and {} would take {}.", duration(work.seconds),
                             counted(work.launches, "empty kernel", "empty kernels"), duration(overhead)),
                 "Fuse kernels, loop inside one, or give each launch more work."};
}

MaybeVerdict find_roof(const MeasuredWork& work, const Run& run) {
  const double rate = traffic_of(work) / work.seconds;
  const double bandwidth_share = run.platform.bandwidth ? rate / *run.platform.bandwidth : 0;
  const double arithmetic_share = arithmetic_share_of(work, run);
  if (std::max(bandwidth_share, arithmetic_share) < near_roof) return std::nullopt;
  if (arithmetic_share > bandwidth_share) {
    return Verdict{"arithmetic",
                   fmt::format("It does {} GFLOP/s, {} of the measured peak.", figure(work.flops / work.seconds / 1e9),
                               percentage(arithmetic_share)),
                   "Only fewer operations or a lower precision will help."};
  }
  const std::string evidence = fmt::format("It moves {} GB/s, {} of the measured memory bandwidth", figure(rate / 1e9),
                                           percentage(bandwidth_share));
  if (!work.nsight && traffic_of(work) < static_cast<double>(run.platform.cache_bytes)) {
    return Verdict{"cache bandwidth", evidence + ", but its data fits in cache, whose own limit was not measured.",
                   "Try an input several times the size of the cache, to see it at scale."};
  }
  return Verdict{"bandwidth", evidence + ".",
                 "Move fewer bytes: narrower types, a more compact format, or more work on each pass."};
}

// Many threads share cores and caches, so less is asked of them.
MaybeVerdict find_imbalance(const MeasuredWork& work, const Run& run) {
  const int threads = run.platform.threads;
  if (!work.speedup || threads < 2 || *work.speedup >= std::min(poor_efficiency * threads, std::sqrt(threads)))
    return std::nullopt;
  return Verdict{"imbalance",
                 fmt::format("On {} threads it runs {}x as fast as on one, and it is not near the memory bandwidth.",
                             threads, figure(*work.speedup)),
                 "Split the work by its cost, and look for serial parts and for cache lines that threads share."};
}

Verdict judge_by_counters(const CpuKernel& counters, const Run& run) {
  const double instructions = static_cast<double>(std::max<std::uint64_t>(1, counters.instructions.value_or(0)));
  const auto in_a_thousand = [&](const std::optional<std::uint64_t>& count) {
    return 1000 * static_cast<double>(count.value_or(0)) / instructions;
  };
  const double branches = in_a_thousand(counters.branch_misses);
  const double l1 = in_a_thousand(counters.l1_misses);
  const double last_level = in_a_thousand(counters.last_level_misses);
  const std::string evidence =
      fmt::format("In 1,000 instructions it has {} mispredicted branches, {} L1 misses and {} last-level misses ({}).",
                  figure(branches), figure(l1), figure(last_level),
                  run.counters && run.counters->source == "hardware" ? "measured" : "modelled by Callgrind");
  const double branch_cost = branches * branch_miss_cycles;
  const double memory_cost = l1 * l1_miss_cycles + last_level * last_level_miss_cycles;
  if (std::max(branch_cost, memory_cost) < 1000 * instruction_cycles)
    return {"instructions", evidence, "Execute fewer: vectorize, or take work out of the inner loop."};
  if (branch_cost > memory_cost)
    return {"divergence", evidence,
            "Replace branches that depend on the data by selects, or group like items together."};
  return {"latency", evidence, "Prefetch, block for cache, or renumber so that neighbours lie together."};
}

Verdict judge_by_nsight(const NsightKernel& nsight) {
  const std::string evidence =
      fmt::format("Nsight Compute finds {} of the lanes busy, and hit rates of {} in L1 and {} in L2.",
                  percentage(nsight.lane_utilization), percentage(nsight.l1_hit_rate), percentage(nsight.l2_hit_rate));
  if (nsight.lane_utilization < poor_lanes)
    return {"divergence", evidence, "Give the lanes of a warp equal work, by sharing long items among them."};
  return {"latency", evidence, "Coalesce the loads, and keep more of them in flight."};
}

Verdict judge_by_elimination(const MeasuredWork& work, const Run& run) {
  const std::string more = on_gpu(run) ? "--counters nsight, or a simt backend," : "--counters callgrind";
  if (work.bytes <= 0 || !run.platform.bandwidth) {
    return {"unknown", "Nothing that was collected tells how much work it does.", "Run with " + more + " to find out."};
  }
  const double bandwidth_share = work.bytes / work.seconds / *run.platform.bandwidth;
  if (arithmetic_share_of(work, run) > bandwidth_share) {
    return {"instructions",
            fmt::format("Its roof is arithmetic, and it reaches only {} of that, so by elimination other instructions "
                        "take the time.",
                        percentage(arithmetic_share_of(work, run))),
            "Vectorize, keep operands in registers, and use several accumulators."};
  }
  return {
      "latency",
      fmt::format("It reaches only {} of the memory bandwidth, and launches and copies are small, so by elimination "
                  "it waits on scattered reads or on branches.",
                  percentage(bandwidth_share)),
      "Run with " + more + " to tell which; block for cache, or renumber so that neighbours lie together."};
}

}  // namespace

Verdict judge_measured(const MeasuredWork& work, const Run& run) {
  if (work.seconds <= 0) return {"unknown", "It took no measurable time.", ""};
  for (const auto find : {find_overhead, find_roof, find_imbalance}) {
    if (const MaybeVerdict found = find(work, run)) return *found;
  }
  if (work.nsight) return judge_by_nsight(*work.nsight);
  if (work.counters && work.counters->instructions) return judge_by_counters(*work.counters, run);
  return judge_by_elimination(work, run);
}

std::optional<Verdict> judge_ranks(const Run& run) {
  if (!run.ranks) return std::nullopt;
  double work = 0;
  double in_mpi = 0;
  for (const RankFigures& rank : run.ranks->each) {
    work += rank.work_seconds.value_or(0);
    in_mpi += rank.halo_seconds.value_or(0) + rank.reduction_seconds.value_or(0);
  }
  // A GPU multiplies while its host waits for the halo.
  if (in_mpi <= (on_gpu(run) ? 2 : 1) * large_overhead * (work + in_mpi)) return std::nullopt;
  const std::string evidence =
      fmt::format("The ranks spend {} of their time in MPI", percentage(in_mpi / (work + in_mpi)));
  const double imbalance = run.ranks->work_imbalance().value_or(1);
  if ((imbalance - 1) * work >= in_mpi / 2) {
    return Verdict{
        "imbalance",
        fmt::format("{}, most of it waiting for one that works {}x the mean time.", evidence, figure(imbalance)),
        "Give a partition whose parts cost the same, and each rank processors of its own."};
  }
  return Verdict{"communication", evidence + ", though their work is about even.",
                 "Give each rank more rows and processors of its own, or a partition that cuts fewer entries."};
}

std::optional<RooflinePoint> measured_roofline(const MeasuredWork& work, const Run& run) {
  const double bytes = traffic_of(work);
  if (work.seconds <= 0 || bytes <= 0 || !run.platform.bandwidth || !run.platform.ceilings) return std::nullopt;
  const auto point = [&](const std::string& operations, double count, double peak) {
    return count > 0 && peak > 0 ? std::optional(RooflinePoint{operations, count / bytes, count / work.seconds,
                                                               *run.platform.bandwidth, peak})
                                 : std::nullopt;
  };
  if (work.flops > 0) return point(run.precision, work.flops, peak_flops(run, *run.platform.ceilings));
  const double peak = run.platform.ceilings->instruction_rate;
  if (work.nsight) {
    constexpr double lanes = 32;  // the model counts lanes too
    return point("instructions", lanes * work.nsight->lane_utilization * work.nsight->warp_instructions, lanes * peak);
  }
  return point("instructions", work.counters ? static_cast<double>(work.counters->instructions.value_or(0)) : 0, peak);
}

}  // namespace heddle::perf
