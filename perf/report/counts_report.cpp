#include <map>
#include <set>

#include <fmt/format.h>

#include "heddle/perf/analyze/rates.hpp"
#include "heddle/perf/report/reports.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

constexpr const char* counts_legend =
    "Counted from PTX executed on the CPU, not measured on a GPU. Lanes: the share of a warp's 32 that an instruction "
    "keeps busy. Sectors: the 32-byte pieces of global memory that requests touch, in all and for each request. A full "
    "warp needs 4 for neighbouring 4-byte values, 8 for 8-byte ones, and 32 if they are scattered.";

// The files have every kernel.
std::vector<KernelCounts> busiest(std::vector<KernelCounts> kernels, std::size_t most) {
  if (kernels.size() <= most) return kernels;
  std::stable_sort(kernels.begin(), kernels.end(),
                   [](const auto& a, const auto& b) { return a.warp_instructions > b.warp_instructions; });
  Counts rest;
  rest.kernels.assign(kernels.begin() + static_cast<std::ptrdiff_t>(most) - 1, kernels.end());
  kernels.resize(most);
  kernels.back() = total_of(rest);
  kernels.back().name = fmt::format("{} more", rest.kernels.size());
  return kernels;
}

std::vector<std::string> with_counts(std::vector<std::string> cells, const KernelCounts& kernel) {
  cells.insert(cells.end(), {grouped(kernel.launches), grouped(kernel.warp_instructions),
                             percentage(lane_utilization(kernel)), grouped(kernel.global_sectors),
                             kernel.global_requests == 0 ? "-" : fmt::format("{:.1f}", sectors_per_request(kernel))});
  return cells;
}

std::string describe_emulation(const Counts& counts, const std::optional<std::string>& source = {}) {
  std::string text = wrapped(fmt::format("{}simt:{}: emulated, from PTX compiled for {}", source ? *source + ": " : "",
                                         counts.device, counts.ptx_architecture));
  for (const std::string& warning : counts.warnings) text += wrapped("warning: " + warning);
  return text;
}

std::string describe_work(const Run& run, const KernelCounts& total) {
  return fmt::format("{} keeps {} of the lanes busy and touches {} sectors", run.variant,
                     percentage(lane_utilization(total)), grouped(total.global_sectors));
}

// The first variant, which is the baseline, against the one that executes the fewest instructions.
std::string contrast_of(const std::vector<const Run*>& runs) {
  std::vector<std::pair<const Run*, KernelCounts>> totals;
  for (const Run* run : runs) {
    if (run->counts && run->sound() && !run->counts->kernels.empty()) totals.emplace_back(run, total_of(*run->counts));
  }
  const auto least = std::min_element(totals.begin(), totals.end(), [](const auto& a, const auto& b) {
    return a.second.warp_instructions < b.second.warp_instructions;
  });
  if (least == totals.begin() || least->second.warp_instructions == 0) return "";
  const auto& [baseline, first] = totals[0];
  return wrapped(
      fmt::format("{}; {}. So {} takes {}x the warp instructions and {}x the sectors.", describe_work(*baseline, first),
                  describe_work(*least->first, least->second), baseline->variant,
                  figure(1.0 * first.warp_instructions / least->second.warp_instructions),
                  figure(1.0 * first.global_sectors / std::max<std::uint64_t>(1, least->second.global_sectors))));
}

std::string backend_report(const std::vector<const Run*>& runs) {
  Table table({"variant", "kernel", "launches", "warp instr.", "lanes", "sectors", "/request", "verified"}, 2);
  std::optional<Counts> summary;
  for (const Run* run : runs) {
    if (!run->counts || run->counts->kernels.empty()) {
      table.add({run->variant, run->counts ? "no launches; verified: " + verdict_of(*run) : verdict_of(*run)});
      continue;
    }
    if (!summary) summary = run->counts;
    for (const std::string& warning : run->counts->warnings) {
      if (std::count(summary->warnings.begin(), summary->warnings.end(), warning) == 0)
        summary->warnings.push_back(warning);
    }
    const std::vector<KernelCounts> kernels = busiest(run->counts->kernels, 6);
    for (const KernelCounts& kernel : kernels) {
      const bool first = &kernel == kernels.data();
      std::vector<std::string> cells = with_counts({first ? run->variant : "", short_label(kernel.name, 30)}, kernel);
      cells.push_back(first ? verdict_of(*run) : "");
      table.add(cells);
    }
    if (kernels.size() > 1) {
      std::vector<std::string> cells = with_counts({"", "all"}, total_of(*run->counts));
      cells.emplace_back();
      table.add(cells);
    }
  }
  return "\n" + (summary ? describe_emulation(*summary, runs[0]->source) : wrapped(place_of(*runs[0]))) + "\n" +
         table.text() + "\n" + contrast_of(runs);
}

}  // namespace

// Keeps the end, which is what tells labels with a common prefix apart, but the start of a C++ name.
std::string short_label(const std::string& label, std::size_t width) {
  const std::string prefix = "heddle::";
  std::string name = label.rfind(prefix, 0) == 0 ? label.substr(prefix.size()) : label;
  if (name.size() <= width) return name;
  return name.find_first_of("<(") == std::string::npos ? "..." + name.substr(name.size() - width + 3)
                                                       : name.substr(0, width - 3) + "...";
}

std::string counts_report(const Profile& profile) {
  std::map<std::string, std::vector<const Run*>> by_backend;
  for (const Run& run : profile.runs) {
    if (run.emulated()) by_backend[place_of(run)].push_back(&run);
  }
  std::string text;
  for (const auto& backend : by_backend) text += backend_report(backend.second);
  return text.empty() ? text : text + wrapped(counts_legend);
}

std::string trace_report(const Counts& counts) {
  Table table({"kernel", "launches", "warp instr.", "lanes", "sectors", "/request"}, 1);
  for (const KernelCounts& kernel : busiest(counts.kernels, 40))
    table.add(with_counts({short_label(kernel.name, 46)}, kernel));
  if (counts.kernels.size() > 1) table.add(with_counts({"all"}, total_of(counts)));
  const CopyCounts& copies = counts.copies;
  return "\n" + describe_emulation(counts) + "\n" + table.text() + "\n" +
         wrapped(fmt::format("Copies: {} to the device ({} bytes), {} to the host ({} bytes).",
                             grouped(copies.to_device), grouped(copies.bytes_to_device), grouped(copies.to_host),
                             grouped(copies.bytes_to_host))) +
         wrapped(counts_legend);
}

}  // namespace heddle::perf
