// Judges the graph paper's findings on the classic programs, and says how much of each bottleneck tuning removes.
// Programs differ by orders of magnitude, so they are summed up by their median.
#include <algorithm>
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "heddle/core/median.hpp"
#include "heddle/perf/analyze/figures.hpp"
#include "heddle/perf/studies/graph_results.hpp"
#include "heddle/perf/studies/lab.hpp"

namespace heddle::perf {
namespace {

using Figure = std::function<Value(const ProgramRuns&)>;

constexpr const char* untested = "No simt device gave the figures for it.";

struct Medians {
  double classic;
  double tuned;
  double regular;
};

std::optional<Medians> medians_of(const GraphPrograms& programs, const Figure& figure_of) {
  std::vector<double> classic;
  std::vector<double> tuned;
  std::vector<double> regular;
  for (const GraphProgram& program : programs) {
    if (const Value value = figure_of(program.classic)) classic.push_back(*value);
    if (const Value value = figure_of(program.tuned)) (program.regular ? regular : tuned).push_back(*value);
  }
  if (classic.empty() || tuned.empty() || regular.empty()) return std::nullopt;
  return Medians{detail::median_of(classic), detail::median_of(tuned), detail::median_of(regular)};
}

std::string number(double value) {
  return value >= 1000                ? grouped(std::llround(value))
         : value == std::floor(value) ? fmt::format("{:.0f}", value)
                                      : figure(value);
}

std::string in_words(const Medians& medians, const std::string& unit) {
  return fmt::format("{1}{0} for classic programs, {2}{0} for tuned and {3}{0} for regular", unit,
                     number(medians.classic), number(medians.tuned), number(medians.regular));
}

const char* outcome_of(bool first, bool second) {
  return first && second ? "holds" : first || second ? "holds in part" : "does not hold";
}

Finding on_launches(const GraphPrograms& programs) {
  const std::string claim = "Graph programs launch about ten times as many kernels as regular ones.";
  const std::optional<Medians> launches = medians_of(programs, metric("Launches"));
  if (!launches) return {claim, "not tested", untested};
  const double times = launches->classic / launches->regular;
  return {claim, outcome_of(times >= 2, times >= 5),
          fmt::format("Launches a run: {}. That is {}x, where 5x would bear it out. The regular figure depends on "
                      "the stencil's ten sweeps.",
                      in_words(*launches, ""), figure(times))};
}

Finding on_copies(const GraphPrograms& programs) {
  const std::string claim = "They make more and smaller copies between host and device.";
  const std::optional<Medians> copies = medians_of(programs, metric("Copies"));
  const std::optional<Medians> sizes = medians_of(programs, metric("Mean copy"));
  const std::optional<Medians> waits = medians_of(programs, metric("Fences"));
  if (!copies || !sizes || !waits) return {claim, "not tested", untested};
  return {claim, outcome_of(copies->classic >= 2 * copies->regular, 2 * sizes->classic <= sizes->regular),
          fmt::format("Copies: {}. Their mean size: {}. Each must differ by 2x. Waits of the host: {}.",
                      in_words(*copies, ""), in_words(*sizes, " bytes"), in_words(*waits, ""))};
}

Finding on_stalls(const GraphPrograms& programs) {
  const std::string claim = "Over 70% of their stalls come from the latency of memory.";
  const std::optional<Medians> stalls = medians_of(programs, metric("Stalls on memory"));
  if (!stalls) return {claim, "not tested", untested};
  return {claim, outcome_of(stalls->classic > 50, stalls->classic > 70),
          fmt::format("Memory's share of the modelled stalls is {}.", in_words(*stalls, "%"))};
}

std::optional<Medians> speeds_under(const GraphPrograms& programs, const std::string& setting) {
  return medians_of(programs, [&](const ProgramRuns& runs) { return speed_under(runs, setting); });
}

Finding on_l1(const GraphPrograms& programs) {
  const std::string claim = "The L1 cache is of little help to them.";
  const std::optional<Medians> hits = medians_of(programs, metric("L1 hits"));
  const std::optional<Medians> larger = speeds_under(programs, "L1 x 4");
  const std::optional<Medians> order = speeds_under(programs, "round-robin");
  if (!hits || !larger || !order) return {claim, "not tested", hits ? "The sweep was not run." : untested};
  return {claim, outcome_of(hits->classic < 50, larger->classic < 1.1),
          fmt::format("The modelled hit rate is {}; under 50% would bear it out. The speed with four times the L1 is "
                      "{}; under 1.1x would bear it out. "
                      "Under round-robin in place of greedy warp order it is {}.",
                      in_words(*hits, "%"), in_words(*larger, "x"), in_words(*order, "x"))};
}

// The median over the programs of the share that tuning takes away, and the programs that it makes worse.
std::string removed(const GraphPrograms& programs, const std::string& name, const Figure& figure_of) {
  std::vector<double> left;
  std::vector<std::string> worse;
  for (const GraphProgram& program : programs) {
    const Value classic = figure_of(program.classic);
    const Value tuned = figure_of(program.tuned);
    if (!classic || !tuned || *classic <= 0) continue;
    left.push_back(*tuned / *classic);
    if (left.back() > 1.05) worse.push_back(program.name);
  }
  if (left.empty()) return "";
  const double median = detail::median_of(left);
  return fmt::format(" {}: {} {}{}.", name, percentage(std::abs(1 - median)), median <= 1 ? "less" : "more",
                     worse.empty() ? "" : fmt::format(" (more in {})", fmt::join(worse, ", ")));
}

Finding on_tuning(const GraphPrograms& programs, const std::string& device) {
  const auto less = [](const std::string& name, double even, double sign) {
    return [=](const ProgramRuns& runs) {
      const Value value = metric(name)(runs);
      return value ? Value(std::round(10 * sign * (*value - even)) / 10) : value;
    };
  };
  std::vector<std::pair<std::string, Figure>> times;
  for (const auto& real : programs[0].tuned.real) {
    times.emplace_back("Measured time on " + real.first, [backend = real.first](const ProgramRuns& runs) {
      return runs.real.count(backend) != 0 ? seconds_of_run(runs.real.at(backend)) : std::nullopt;
    });
  }
  times.emplace_back("Modelled time on " + device, metric("Time"));
  std::string evidence = "The median change from classic to tuned.";
  for (const char* name : {"Launches", "Copies", "Fences", "Warp instructions", "Sectors", "Atomic conflicts"})
    evidence += removed(programs, name, metric(name));
  evidence += removed(programs, "Share of idle lanes", less("Lane utilization", 100, -1));
  evidence += removed(programs, "Imbalance of warps", less("Imbalance of warps", 1, 1));
  int faster = 0;
  int pairs = 0;
  for (const auto& [name, time] : times) {
    evidence += removed(programs, name, time);
    for (const GraphProgram& program : programs) {
      if (!time(program.classic) || !time(program.tuned)) continue;
      ++pairs;
      faster += time(program.tuned) < time(program.classic) ? 1 : 0;
    }
  }
  return {"Heddle's own claim: every tuned default is faster than its classic program.",
          pairs == 0 ? "not tested" : outcome_of(faster > 0, faster == pairs), evidence};
}

}  // namespace

std::vector<Finding> graph_findings(const GraphPrograms& programs, const std::string& device) {
  return {on_launches(programs), on_copies(programs), on_stalls(programs), on_l1(programs),
          on_tuning(programs, device)};
}

}  // namespace heddle::perf
