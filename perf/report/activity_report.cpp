#include <algorithm>

#include "heddle/perf/analyze/quotients.hpp"
#include "heddle/perf/report/reports.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

constexpr std::size_t most_regions = 10;

std::string regions_table(const Activity& activity) {
  std::vector<Tally> regions;
  Tally fences;
  for (const Tally& tally : activity.tallies) {
    if (tally.kind == "region") regions.push_back(tally);
    if (tally.kind != "fence") continue;
    fences.count += tally.count;
    fences.seconds += tally.seconds;
  }
  std::stable_sort(regions.begin(), regions.end(),
                   [](const Tally& a, const Tally& b) { return a.seconds > b.seconds; });
  Table table({"region", "within", "count", "time", "share"}, 2);
  const auto add = [&](const std::string& name, const Tally& tally) {
    table.add({name, tally.region, grouped(tally.count), duration(tally.seconds),
               percentage(share_of(tally.seconds, activity.seconds))});
  };
  add("(the whole run)", {"", "", "", 1, activity.seconds});
  for (std::size_t index = 0; index < std::min(regions.size(), most_regions); ++index)
    add(regions[index].name, regions[index]);
  if (regions.size() > most_regions) table.add({fmt::format("and {} more", regions.size() - most_regions)});
  if (fences.count != 0) add("(fences)", fences);
  return "\n" + table.text();
}

std::string copies_table(const Activity& activity) {
  Table table({"copy from", "to", "count", "size", "time", "GB/s"}, 2);
  for (const CopyTally& copies : activity.copies) {
    const auto bytes = static_cast<double>(copies.bytes);
    table.add({copies.from, copies.to, grouped(copies.count), data_size(bytes), duration(copies.seconds),
               copies.seconds > 0 ? figure(bytes / copies.seconds / 1e9) : "-"});
  }
  return activity.copies.empty() ? "" : "\n" + table.text();
}

std::string memory_table(const Activity& activity) {
  Table table({"memory space", "allocations", "in all", "peak"}, 1);
  for (const MemoryUse& use : activity.memory) {
    table.add({use.space, grouped(use.allocations), data_size(static_cast<double>(use.allocated_bytes)),
               data_size(static_cast<double>(use.peak_bytes))});
  }
  return activity.memory.empty() ? "" : "\n" + table.text();
}

}  // namespace

std::string activity_report(const Activity& activity) {
  std::string text;
  for (const std::string& warning : activity.warnings) text += wrapped("warning: " + warning);
  return text + regions_table(activity) + copies_table(activity) + memory_table(activity);
}

}  // namespace heddle::perf
