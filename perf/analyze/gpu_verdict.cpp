// The model gives the time that each resource would take alone. The longest names the cause, and the counts then tell
// apart causes that load the same resource: idle lanes from useful instructions, bank conflicts from traffic.
#include "heddle/perf/analyze/gpu_verdict.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "heddle/perf/analyze/figures.hpp"
#include "heddle/perf/analyze/quotients.hpp"

namespace heddle::perf {
namespace {

constexpr double lanes_in_warp = 32;
constexpr double bytes_in_sector = 32;
// Below this share of lanes, or of the bytes of its sectors, a kernel wastes more than it uses.
constexpr double wasteful = 0.5;
// A few conversions do not make a kernel one of floating-point work.
constexpr double least_flops_an_instruction = 0.01;
// With less of L2's traffic than this reaching DRAM, the data counts as staying in L2.
constexpr double least_dram_share = 0.1;
constexpr std::size_t longest_quoted_name = 48;

double seconds_of(const KernelModel& model, std::string_view resource) {
  for (const Limit& limit : model.limits) {
    if (limit.resource == resource) return limit.seconds;
  }
  return 0;
}

// A kernel that has all its figures.
struct Modelled {
  const KernelCounts& counts;
  const KernelDetail& detail;
  const KernelModel& model;

  double lanes() const { return share_of(counts.lane_instructions, lanes_in_warp * counts.warp_instructions); }
  double dram_bytes() const { return static_cast<double>(model.dram_read_bytes) + model.dram_written_bytes; }
  double l2_bytes() const { return bytes_in_sector * model.l2_lookups; }
  double running_seconds() const { return model.seconds - seconds_of(model, "launches"); }
  bool diverges() const { return lanes() < wasteful && detail.divergent_branches != 0; }
  std::string takes(std::string_view resource) const {
    return fmt::format("{} of a modelled {}", duration(seconds_of(model, resource)), duration(model.seconds));
  }
};

std::optional<Modelled> modelled(const KernelCounts& kernel) {
  if (!kernel.detail || !kernel.model || kernel.model->seconds <= 0) return std::nullopt;
  return Modelled{kernel, *kernel.detail, *kernel.model};
}

Verdict bandwidth_verdict(const Modelled& kernel, const std::string& level) {
  const double sector_bytes = bytes_in_sector * kernel.counts.global_sectors;
  const double used = sector_bytes == 0 ? 1 : std::min(1.0, kernel.detail.requested_bytes / sector_bytes);
  const std::string traffic =
      level == "L1"
          ? fmt::format(
                "{} requests to L1 and shared memory",
                grouped(kernel.counts.global_requests + kernel.detail.shared_requests + kernel.detail.local_requests))
          : fmt::format("{} through {}", data_size(level == "L2" ? kernel.l2_bytes() : kernel.dram_bytes()), level);
  const char* advice =
      kernel.detail.local_requests > kernel.counts.global_requests
          ? "Keep each thread's arrays small and their indices constant, so that they stay in registers."
      : used < wasteful ? "Let neighbouring lanes touch neighbouring addresses: change the layout, or reorder the data."
      : level == "DRAM" ? "Move fewer bytes: narrower types and indices, or fuse kernels so that data is used again."
      : level == "L2"   ? "Move fewer bytes, or use them again within a block, from registers or shared memory."
                        : "Keep values that are used again in registers, and make fewer, wider accesses.";
  return {"bandwidth",
          fmt::format("{} take {}; a request touches {:.1f} sectors and uses {} of their bytes; L2 hits {}.", traffic,
                      kernel.takes(level), share_of(kernel.counts.global_sectors, kernel.counts.global_requests),
                      percentage(used), percentage(share_of(kernel.model.l2_hits, kernel.model.l2_lookups))),
          advice};
}

Verdict divergence_verdict(const Modelled& kernel, const std::string& resource) {
  return {"divergence",
          fmt::format("Only {} of lanes are active and {} of branches split their warp; instructions take {}.",
                      percentage(kernel.lanes()),
                      percentage(share_of(kernel.detail.divergent_branches, kernel.detail.branches)),
                      kernel.takes(resource)),
          "Give the lanes of a warp like work: sort or bin the items, or fit the lanes an item gets to its size."};
}

Verdict latency_verdict(const Modelled& kernel) {
  const KernelModel& model = kernel.model;
  double stalled = 0, for_memory = 0;
  for (const Limit& stall : model.stalls) {
    stalled += stall.seconds;
    if (stall.resource == "memory" || stall.resource == "atomics") for_memory += stall.seconds;
  }
  const double memory_wait = share_of(for_memory, stalled);
  const bool waits = memory_wait >= wasteful;
  if (!waits && kernel.diverges()) return divergence_verdict(kernel, "latency");
  const char* advice =
      model.occupancy < wasteful * model.occupancy_limit
          ? "Split the work over more threads: there are too few warps to hide the waits."
      : model.occupancy_limit <= wasteful
          ? "Fit more warps on a multiprocessor: fewer registers, less shared memory, or another block size."
      : kernel.diverges() ? "Give idle lanes work, so that each wait fetches more: fewer lanes for a small item."
                          : "Give each thread several independent loads, and shorten chains of dependent ones.";
  return {"latency",
          fmt::format("Chains of dependent {} take {}; warps wait for memory {} of their time, at {} occupancy with {} "
                      "of lanes active.",
                      waits ? "loads" : "instructions", kernel.takes("latency"), percentage(memory_wait),
                      percentage(model.occupancy), percentage(kernel.lanes())),
          advice};
}

Verdict imbalance_verdict(const Modelled& kernel, const DeviceModel& device) {
  const Imbalance& imbalance = kernel.detail.imbalance;
  const bool few_blocks = kernel.detail.blocks < kernel.counts.launches * device.multiprocessors;
  return {"imbalance",
          fmt::format("Uneven work costs {}; the busiest multiprocessor runs {:.1f} times the mean's instructions, the "
                      "busiest block {:.1f} times and the busiest warp {:.1f} times.",
                      kernel.takes("imbalance"), imbalance.multiprocessors, imbalance.blocks, imbalance.warps),
          few_blocks && imbalance.warps < 1 / wasteful
              ? "Launch more blocks: there are fewer than the device has multiprocessors."
              : "Split the largest items over several warps or blocks, or divide the work by its size, not by item."};
}

// The verdict on what the kernel does once it has started.
Verdict running_verdict(const Modelled& kernel, const DeviceModel& device) {
  const KernelDetail& detail = kernel.detail;
  Limit longest{"latency", 0};
  for (const Limit& limit : kernel.model.limits) {
    if (limit.resource != "launches" && limit.seconds > longest.seconds) longest = limit;
  }
  const std::string& resource = longest.resource;
  if (resource == "imbalance") return imbalance_verdict(kernel, device);
  if (resource == "latency") return latency_verdict(kernel);
  if (resource == "blocks") {
    return {"launches",
            fmt::format("Starting {} blocks of {} threads takes {}.", grouped(detail.blocks), detail.block_threads,
                        kernel.takes(resource)),
            "Use larger blocks, or give each thread several items."};
  }
  if (resource == "atomics") {
    return {"atomics",
            fmt::format("{} atomic operations take {}; {} of them wait for another lane of their warp.",
                        grouped(detail.atomic_lanes), kernel.takes(resource),
                        percentage(share_of(detail.atomic_conflicts, detail.atomic_lanes))),
            "Combine updates within a warp or block first, spread them over more addresses, or gather instead."};
  }
  if (resource == "L1" && detail.bank_conflicts > wasteful * (detail.shared_requests + kernel.counts.global_sectors)) {
    return {"bank conflicts",
            fmt::format("A request to shared memory needs {:.1f} extra passes, and the passes take {}.",
                        share_of(detail.bank_conflicts, detail.shared_requests), kernel.takes(resource)),
            "Pad the rows of shared arrays by one element, so that the lanes of a warp reach different banks."};
  }
  if (resource == "DRAM" || resource == "L2" || resource == "L1") return bandwidth_verdict(kernel, resource);
  if (kernel.diverges()) return divergence_verdict(kernel, resource);
  const bool arithmetic = resource == "arithmetic";
  const std::uint64_t flops = detail.f32_operations + detail.f64_operations;
  // Where floating-point instructions go as fast as any, they fill the issue slots before their own units.
  if (arithmetic || flops > kernel.counts.lane_instructions) {
    return {"arithmetic",
            fmt::format("{} floating-point operations take {}, with {} of lanes active.", grouped(flops),
                        kernel.takes(resource), percentage(kernel.lanes())),
            detail.f64_operations > detail.f32_operations
                ? "Do fewer operations, avoid divisions and roots, or use f32 where it is accurate enough."
                : "Do fewer operations, and avoid divisions, roots and conversions."};
  }
  return {"instructions",
          fmt::format("{} warp instructions take {}, with {} of lanes active.",
                      grouped(kernel.counts.warp_instructions), kernel.takes(resource), percentage(kernel.lanes())),
          "Cut the work of the hottest lines: 32-bit indices, no integer division, more items for each thread."};
}

Verdict unknown_verdict() { return {"unknown", "The device's model was not run.", ""}; }

}  // namespace

Verdict judge_kernel(const KernelCounts& kernel, const Counts& run) {
  const std::optional<Modelled> figures = modelled(kernel);
  if (!figures || !run.model) return unknown_verdict();
  if (figures->running_seconds() >= seconds_of(figures->model, "launches"))
    return running_verdict(*figures, *run.model);
  return {"launches",
          fmt::format("The overhead of {} is {}; a launch then runs for {}.",
                      counted(kernel.launches, "launch", "launches"), figures->takes("launches"),
                      duration(share_of(figures->running_seconds(), kernel.launches))),
          "Give a launch more work: fuse it with its neighbours, loop inside the kernel, or batch small inputs."};
}

Verdict judge_run(const Counts& run) {
  if (!run.model) return unknown_verdict();
  const DeviceModel& device = *run.model;
  if (device.seconds <= 0) return {"unknown", "Nothing ran on the device.", ""};
  std::uint64_t launches = 0;
  double starting = device.synchronization_seconds, running = 0;
  std::optional<Modelled> longest;
  for (const KernelCounts& kernel : run.kernels) {
    const std::optional<Modelled> figures = modelled(kernel);
    if (!figures) continue;
    launches += kernel.launches;
    starting += seconds_of(figures->model, "launches");
    running += figures->running_seconds();
    if (!longest || figures->running_seconds() > longest->running_seconds()) longest.emplace(*figures);
  }
  const auto takes = [&](double seconds) {
    return fmt::format("{} of a modelled {}", duration(seconds), duration(device.seconds));
  };
  if (device.device_copy_seconds > std::max({device.copy_seconds, starting, running})) {
    return {"copies", fmt::format("Copies and fills within the device take {}.", takes(device.device_copy_seconds)),
            "Swap arrays instead of copying them, and clear them in the kernel that used them last."};
  }
  if (device.copy_seconds > std::max(starting, running)) {
    const std::uint64_t copies = run.copies.to_device + run.copies.to_host;
    const double bytes = static_cast<double>(run.copies.bytes_to_device) + run.copies.bytes_to_host;
    return {"copies",
            fmt::format("Moving {} between host and device in {} takes {}.", data_size(bytes),
                        counted(copies, "copy", "copies"), takes(device.copy_seconds)),
            share_of(bytes, device.copy_rate) < wasteful * device.copy_seconds
                ? "Make fewer, larger copies, and test for the end on the device or only every few rounds."
                : "Keep the data on the device across calls, and copy from pinned memory."};
  }
  if (!longest || starting > running) {
    return {"launches",
            fmt::format("{} and {} take {}.", counted(launches, "launch", "launches"),
                        counted(device.synchronizations, "synchronization", "synchronizations"), takes(starting)),
            "Do more in each launch and wait less often: fuse kernels, loop on the device, or batch small inputs."};
  }
  Verdict verdict = running_verdict(*longest, device);
  if (run.kernels.size() > 1) {
    const std::string& name = longest->counts.name;
    verdict.evidence =
        fmt::format("{} has {} of the time. {}", name.size() <= longest_quoted_name ? name : "The longest kernel",
                    percentage(longest->model.seconds / device.seconds), verdict.evidence);
  }
  return verdict;
}

std::optional<RooflinePoint> roofline_of(const KernelCounts& kernel, const Counts& run) {
  const std::optional<Modelled> figures = modelled(kernel);
  if (!figures || !run.model || figures->l2_bytes() == 0) return std::nullopt;
  const DeviceModel& device = *run.model;
  const KernelDetail& detail = figures->detail;
  const bool wide = detail.f64_operations >= detail.f32_operations;
  double operations = wide ? detail.f64_operations : detail.f32_operations;
  RooflinePoint point;
  point.operations = wide ? "f64" : "f32";
  point.peak_rate = wide ? device.f64_flops : device.f32_flops;
  if (operations < least_flops_an_instruction * kernel.lane_instructions) {
    operations = kernel.lane_instructions;
    point.operations = "instructions";
    point.peak_rate = device.instruction_rate;
  }
  const bool stays_in_l2 = figures->dram_bytes() < least_dram_share * figures->l2_bytes();
  point.intensity = operations / (stays_in_l2 ? figures->l2_bytes() : figures->dram_bytes());
  point.bandwidth = stays_in_l2 ? device.l2_bandwidth : device.bandwidth;
  point.rate = operations / figures->model.seconds;
  return point;
}

}  // namespace heddle::perf
