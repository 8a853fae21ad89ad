#include <filesystem>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "heddle/perf/analyze/rates.hpp"
#include "heddle/perf/report/reports.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

// Heddle's speed over the fastest peer that was right.
std::optional<double> lead_of(const BenchCase& bench_case) {
  std::optional<double> lead;
  for (const PeerTime& peer : bench_case.peers) {
    const double own = peer.seconds.median / bench_case.seconds.median;
    if (peer.verified && bench_case.verified) lead = std::min(own, lead.value_or(own));
  }
  return lead;
}

std::string name_of(const BenchCase& bench_case) { return std::filesystem::path(bench_case.input).filename(); }

std::string time_of(const Spread& seconds, bool verified) { return verified ? duration(seconds.median) : "WRONG"; }

Table table_with_peers(std::vector<std::string> before, std::size_t text_columns, const BenchCase& sample,
                       const std::vector<std::string>& after) {
  for (const PeerTime& peer : sample.peers) before.push_back(peer.name);
  before.insert(before.end(), after.begin(), after.end());
  return {before, text_columns};
}

std::string times_table(const std::vector<BenchCase>& cases) {
  Table table = table_with_peers({"input", "plan", "heddle"}, 2, cases[0], {"lead", "of peak"});
  for (const BenchCase& each : cases) {
    std::vector<std::string> cells{name_of(each), each.variant, time_of(each.seconds, each.verified)};
    for (const PeerTime& peer : each.peers) cells.push_back(time_of(peer.seconds, peer.verified));
    const std::optional<double> lead = lead_of(each);
    const std::optional<double>& bandwidth = each.platform.bandwidth;
    cells.push_back(lead ? figure(*lead) + "x" : "-");
    cells.push_back(bandwidth ? percentage(each.bytes / each.seconds.median / *bandwidth) : "-");
    table.add(cells);
  }
  return table.text();
}

std::string plans_table(const std::vector<BenchCase>& cases) {
  Table table = table_with_peers({"time to plan", "heddle"}, 1, cases[0], {"products", "memory"});
  for (const BenchCase& each : cases) {
    std::vector<std::string> cells{name_of(each), duration(each.plan_seconds)};
    for (const PeerTime& peer : each.peers) cells.push_back(duration(peer.plan_seconds));
    cells.push_back(figure(each.plan_seconds / each.seconds.median));
    cells.push_back(each.plan_peak_bytes ? figure(1 + *each.plan_peak_bytes / each.input_bytes) + "x" : "-");
    table.add(cells);
  }
  return table.text();
}

std::string summary_of(const std::vector<BenchCase>& cases, bool standard) {
  std::map<std::string, std::vector<double>> over_peer;
  std::vector<double> leads;
  for (const BenchCase& each : cases) {
    const std::optional<double> lead = lead_of(each);
    if (each.standard != standard || !lead) continue;
    leads.push_back(*lead);
    for (const PeerTime& peer : each.peers) {
      if (peer.verified) over_peer[peer.name].push_back(peer.seconds.median / each.seconds.median);
    }
  }
  if (leads.empty()) return "";
  std::string text = fmt::format("{} inputs ({}), in geometric mean: ", standard ? "Standard" : "Given", leads.size());
  for (const auto& [name, ratios] : over_peer) text += figure(geometric_mean(ratios)) + "x " + name + ", ";
  return wrapped(fmt::format("{}{}x the fastest peer on each. Least lead: {}x.", text, figure(geometric_mean(leads)),
                             figure(*std::min_element(leads.begin(), leads.end()))));
}

}  // namespace

std::string bench_report(const std::vector<BenchCase>& cases) {
  std::vector<std::string> versions;
  for (const PeerTime& peer : cases[0].peers) versions.push_back(peer.name + " " + peer.version);
  return describe_platform(cases[0].backend, cases[0].platform) +
         wrapped(fmt::format("{}, beside {}", cases[0].precision, fmt::join(versions, ", "))) + "\n" +
         times_table(cases) + "\n" + plans_table(cases) + "\n" +
         wrapped(
             "Measured: medians of alternating repeats, every result checked. Lead: Heddle's speed over the fastest "
             "peer's. Products: how many of Heddle's own its plan costs. Memory: the peak while planning, the input "
             "included, over the input's size.") +
         summary_of(cases, true) + summary_of(cases, false);
}

}  // namespace heddle::perf
