#include "heddle/perf/report/figures.hpp"

#include <cmath>
#include <map>
#include <tuple>

#include "heddle/perf/analyze/quotients.hpp"
#include "heddle/perf/analyze/rates.hpp"
#include "heddle/perf/report/rank_parts.hpp"

namespace heddle::perf {
namespace {

// A run's parts, each found by its name, since several collectors tell of one kernel.
class PartList {
 public:
  Part& at(const std::string& kind, const std::string& name, const std::string& within = "") {
    const auto [place, added] = places_.try_emplace({kind, name, within}, parts_.size());
    if (added) parts_.push_back({kind, name, within});
    return parts_[place->second];
  }
  std::vector<Part> take() { return std::move(parts_); }

 private:
  std::vector<Part> parts_;
  std::map<std::tuple<std::string, std::string, std::string>, std::size_t> places_;
};

void add_roofline(Part& part, const std::optional<RooflinePoint>& point, Basis times) {
  if (!point) return;
  // No collector measures the bytes that a kernel moves: they come from its workload's formula or from the cache model.
  part.add(point->operations + "_intensity", point->intensity, "1/B", Basis::modelled);
  part.add(point->operations + "_rate", point->rate, "1/s", times);
}

void add_times(Part& part, const Run& run, const RunAnalysis& analysis) {
  const Basis times = basis_of_times(run);
  if (analysis.phases) {
    part.add("seconds", analysis.phases->kernel, "s", times);
    part.add("plan_seconds", analysis.phases->plan, "s", times);
  }
  if (analysis.phases && analysis.phases->transfer_known) {
    part.add("transfer_seconds", analysis.phases->transfer, "s", times);
    part.add("end_to_end_seconds", analysis.phases->total(), "s", times);
  }
  if (run.seconds) {
    part.add("min_seconds", run.seconds->kernel.min, "s", Basis::measured);
    part.add("max_seconds", run.seconds->kernel.max, "s", Basis::measured);
    part.add("samples", run.seconds->kernel.samples, "", Basis::measured);
    part.add("load_seconds", run.seconds->load, "s", Basis::measured);
  }
  if (run.flops > 0) part.add("flops", run.flops, "", Basis::modelled);
  if (run.bytes > 0) {
    part.add("bytes", run.bytes, "B", Basis::modelled);
    if (analysis.phases) part.add("byte_rate", quotient(run.bytes, analysis.phases->kernel), "B/s", times);
  }
  add_roofline(part, analysis.roofline, times);
}

void add_ceilings(Part& part, const Run& run) {
  part.add("peak_bandwidth", run.platform.bandwidth, "B/s", Basis::measured);
  if (const std::optional<Ceilings>& ceilings = run.platform.ceilings) {
    part.add("peak_f32_rate", ceilings->f32_flops, "1/s", Basis::measured);
    part.add("peak_f64_rate", ceilings->f64_flops, "1/s", Basis::measured);
    if (ceilings->instruction_rate > 0)
      part.add("peak_instruction_rate", ceilings->instruction_rate, "1/s", Basis::measured);
    part.add("launch_seconds", ceilings->launch_seconds, "s", Basis::measured);
    part.add("round_trip_seconds", ceilings->round_trip_seconds, "s", Basis::measured);
    part.add("to_device_rate", ceilings->to_device, "B/s", Basis::measured);
    part.add("to_host_rate", ceilings->to_host, "B/s", Basis::measured);
  } else if (run.counts && run.counts->model) {
    const DeviceModel& model = *run.counts->model;
    part.add("peak_bandwidth", model.bandwidth, "B/s", Basis::modelled);
    part.add("peak_f32_rate", model.f32_flops, "1/s", Basis::modelled);
    part.add("peak_f64_rate", model.f64_flops, "1/s", Basis::modelled);
    part.add("peak_instruction_rate", model.instruction_rate, "1/s", Basis::modelled);
    part.add("launch_seconds", model.launch_seconds, "s", Basis::modelled);
    part.add("to_device_rate", model.copy_rate, "B/s", Basis::modelled);
  }
}

void add_executed(Part& part, const KernelCounts& kernel) {
  part.add("warp_instructions", kernel.warp_instructions, "", Basis::counted);
  if (kernel.warp_instructions > 0) part.add("lane_utilization", lane_utilization(kernel), "share", Basis::counted);
  part.add("global_requests", kernel.global_requests, "", Basis::counted);
  part.add("global_sectors", kernel.global_sectors, "", Basis::counted);
  if (kernel.global_requests > 0) part.add("sectors_per_request", sectors_per_request(kernel), "", Basis::counted);
}

void add_detail(Part& part, const KernelDetail& detail) {
  const auto count = [&](const char* name, std::optional<double> value, const char* unit = "") {
    part.add(name, value, unit, Basis::counted);
  };
  count("blocks", detail.blocks);
  count("warps", detail.warps);
  count("block_threads", detail.block_threads);
  count("registers", detail.registers);
  count("shared_bytes", detail.shared_bytes, "B");
  count("constant_bytes", detail.constant_bytes, "B");
  count("f32_operations", detail.f32_operations);
  count("f64_operations", detail.f64_operations);
  count("branches", detail.branches);
  count("divergent_branch_share", quotient(detail.divergent_branches, detail.branches), "share");
  count("load_requests", detail.load_requests);
  count("load_sectors", detail.load_sectors);
  count("requested_bytes", detail.requested_bytes, "B");
  count("atomic_lanes", detail.atomic_lanes);
  count("atomic_conflicts", detail.atomic_conflicts);
  count("atomic_conflict_share", quotient(detail.atomic_conflicts, detail.atomic_lanes), "share");
  count("shared_requests", detail.shared_requests);
  count("bank_conflicts", detail.bank_conflicts);
  count("bank_conflicts_per_request", quotient(detail.bank_conflicts, detail.shared_requests));
  count("constant_requests", detail.constant_requests);
  count("local_requests", detail.local_requests);
  // Which multiprocessor gets a block is the model's choice.
  part.add("multiprocessor_imbalance", detail.imbalance.multiprocessors, "", Basis::modelled);
  count("block_imbalance", detail.imbalance.blocks);
  count("warp_imbalance", detail.imbalance.warps);
}

void add_model(Part& part, const KernelModel& model, Basis times) {
  part.add("occupancy", model.occupancy, "share", Basis::modelled);
  part.add("occupancy_limit", model.occupancy_limit, "share", Basis::modelled);
  part.add("l1_hit_rate", quotient(model.l1_hits, model.l1_lookups), "share", Basis::modelled);
  part.add("l2_hit_rate", quotient(model.l2_hits, model.l2_lookups), "share", Basis::modelled);
  part.add("dram_read_bytes", model.dram_read_bytes, "B", Basis::modelled);
  part.add("dram_written_bytes", model.dram_written_bytes, "B", Basis::modelled);
  for (const Limit& limit : model.limits) part.add("limit_" + limit.resource, limit.seconds, "s", times);
  double stalled = 0;
  for (const Limit& stall : model.stalls) stalled += stall.seconds;
  for (const Limit& stall : model.stalls)
    part.add("stall_" + stall.resource, quotient(stall.seconds, stalled), "share", Basis::modelled);
}

void add_lines(PartList& parts, const std::string& kernel, const std::vector<SourceLine>& lines) {
  for (const SourceLine& line : lines) {
    Part& part = parts.at("line", line.file + ":" + std::to_string(line.line), kernel);
    part.text = line.text;
    part.add("warp_instructions", line.warp_instructions, "", Basis::counted);
    part.add("lane_utilization", lane_utilization({"", 0, line.warp_instructions, line.lane_instructions}), "share",
             Basis::counted);
    part.add("global_sectors", line.global_sectors, "", Basis::counted);
  }
}

void add_counts(PartList& parts, const Counts& counts, Basis times) {
  Part& whole = parts.at("run", "");
  add_executed(whole, total_of(counts));
  whole.add("bytes_to_device", counts.copies.bytes_to_device, "B", Basis::counted);
  whole.add("bytes_to_host", counts.copies.bytes_to_host, "B", Basis::counted);
  if (counts.model) {
    whole.add("total_seconds", counts.model->seconds, "s", times);
    whole.add("copy_seconds", counts.model->copy_seconds + counts.model->device_copy_seconds, "s", times);
    whole.add("synchronizations", counts.model->synchronizations, "", Basis::counted);
  }
  for (const KernelCounts& kernel : counts.kernels) {
    Part& part = parts.at("kernel", kernel.name);
    if (part.figures.empty()) part.add("launches", kernel.launches, "", Basis::counted);
    add_executed(part, kernel);
    if (kernel.model) add_model(part, *kernel.model, times);
    if (!kernel.detail) continue;
    add_detail(part, *kernel.detail);
    add_lines(parts, kernel.name, kernel.detail->lines);
  }
}

void add_activity(PartList& parts, const Activity& activity, bool timed) {
  const Basis basis = timed ? Basis::measured : Basis::counted;
  double copy_seconds = 0;
  for (const Tally& tally : activity.tallies) {
    if (tally.kind != "region" && tally.kind != "fence") continue;
    Part& part = parts.at(tally.kind, tally.name, tally.region);
    part.add("count", tally.count, "", basis);
    if (timed) part.add("seconds", tally.seconds, "s", basis);
  }
  for (const CopyTally& copy : activity.copies) {
    Part& part = parts.at("copy", copy.from + " to " + copy.to);
    part.text = copy.direction;
    part.add("count", copy.count, "", basis);
    part.add("bytes", copy.bytes, "B", basis);
    if (timed) part.add("seconds", copy.seconds, "s", basis);
    copy_seconds += copy.seconds;
  }
  for (const MemoryUse& use : activity.memory) {
    Part& part = parts.at("memory", use.space);
    part.add("allocations", use.allocations, "", basis);
    part.add("allocated_bytes", use.allocated_bytes, "B", basis);
    part.add("peak_bytes", use.peak_bytes, "B", basis);
  }
  if (!timed) return;
  parts.at("run", "").add("total_seconds", activity.seconds, "s", basis);
  parts.at("run", "").add("copy_seconds", copy_seconds, "s", basis);
}

void add_counters(PartList& parts, const CpuCounters& counters) {
  const bool hardware = counters.source == "hardware";
  const Basis events = hardware ? Basis::measured : Basis::counted;
  const Basis misses = hardware ? Basis::measured : Basis::modelled;
  for (const CpuKernel& kernel : counters.kernels) {
    Part& part = parts.at("kernel", kernel.name);
    if (kernel.counted_share < 1) part.add("cpu_sampled_share", kernel.counted_share, "share", events);
    part.add("cpu_cycles", kernel.cycles, "", events);
    part.add("cpu_instructions", kernel.instructions, "", events);
    part.add("cpu_instructions_per_cycle", quotient(kernel.instructions, kernel.cycles), "", events);
    part.add("cpu_branches", kernel.branches, "", events);
    part.add("cpu_branch_misses", kernel.branch_misses, "", misses);
    part.add("cpu_branch_miss_rate", quotient(kernel.branch_misses, kernel.branches), "share", misses);
    part.add("cpu_data_accesses", kernel.data_accesses, "", events);
    part.add("cpu_l1_misses", kernel.l1_misses, "", misses);
    part.add("cpu_l1_misses_per_instruction", quotient(kernel.l1_misses, kernel.instructions), "", misses);
    part.add("cpu_last_level_misses", kernel.last_level_misses, "", misses);
    part.add("cpu_last_level_misses_per_instruction", quotient(kernel.last_level_misses, kernel.instructions), "",
             misses);
  }
}

void add_nsight(Part& part, const NsightKernel& kernel) {
  part.add("nsight_seconds", kernel.seconds, "s", Basis::measured);
  part.add("nsight_launches", kernel.launches, "", Basis::measured);
  part.add("nsight_warp_instructions", kernel.warp_instructions, "", Basis::measured);
  part.add("nsight_lane_utilization", kernel.lane_utilization, "share", Basis::measured);
  part.add("nsight_sectors_per_load", quotient(kernel.load_sectors, kernel.load_requests), "", Basis::measured);
  part.add("nsight_l1_hit_rate", kernel.l1_hit_rate, "share", Basis::measured);
  part.add("nsight_l2_hit_rate", kernel.l2_hit_rate, "share", Basis::measured);
  part.add("nsight_dram_bytes", kernel.dram_bytes, "B", Basis::measured);
}

}  // namespace

void Part::add(std::string figure, std::optional<double> value, const char* unit, Basis basis) {
  if (value && std::isfinite(*value)) figures.push_back({std::move(figure), *value, unit, basis});
}

std::vector<Part> parts_of(const Run& run, const RunAnalysis& analysis) {
  const Basis times = basis_of_times(run);
  PartList parts;
  Part& whole = parts.at("run", "");
  whole.verdict = analysis.verdict;
  add_times(whole, run, analysis);
  add_ceilings(whole, run);
  for (const KernelAnalysis& kernel : analysis.kernels) {
    Part& part = parts.at("kernel", kernel.name);
    part.verdict = kernel.verdict;
    part.add("launches", kernel.launches, "", run.emulated() ? Basis::counted : Basis::measured);
    if (analysis.basis.empty()) continue;
    part.add("seconds", kernel.seconds, "s", times);
    part.add("time_share", kernel.share, "share", times);
    add_roofline(part, kernel.roofline, times);
  }
  if (run.counts) add_counts(parts, *run.counts, times);
  if (run.activity) add_activity(parts, *run.activity, !run.emulated());
  if (run.counters) add_counters(parts, *run.counters);
  if (run.nsight) {
    for (const NsightKernel& kernel : *run.nsight) add_nsight(parts.at("kernel", kernel.name), kernel);
  }
  std::vector<Part> all = parts.take();
  if (run.ranks) add_rank_parts(all, *run.ranks);
  return all;
}

Basis basis_of_times(const Run& run) {
  if (!run.emulated()) return Basis::measured;
  return run.counts && run.counts->model && run.counts->model->calibrated ? Basis::modelled : Basis::uncalibrated;
}

Basis basis_of_chart(const Chart& chart) {
  if (chart.basis == "measured") return Basis::measured;
  if (chart.basis == "predicted") return Basis::modelled;
  return chart.basis == "counted" ? Basis::counted : Basis::uncalibrated;
}

const char* basis_name(Basis basis) {
  constexpr const char* names[] = {"measured", "counted", "modelled", "uncalibrated"};
  return names[static_cast<int>(basis)];
}

const char* status_name(const Run& run) {
  if (run.failed) return "failed";
  if (run.declined) return "declined";
  if (!run.verified) return "unchecked";
  return *run.verified ? "verified" : "wrong";
}

}  // namespace heddle::perf
