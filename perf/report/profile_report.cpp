// Sorts a profile into what can be shown together, and ends each part with its contrast.
#include <numeric>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "heddle/perf/analyze/groups.hpp"
#include "heddle/perf/report/reports.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

bool is_program(const Run& run) { return run.workload == "trace" || run.workload == "profile"; }

// A run that failed has no description of its problem, only its inputs.
bool belong_together(const Run& a, const Run& b) {
  if (is_program(a) || is_program(b)) return is_program(a) && is_program(b);
  if (!a.problem.empty() && !b.problem.empty()) return same_problem(a, b);
  return a.workload == b.workload && a.inputs == b.inputs;
}

std::string programs_report(const Profile& profile) {
  std::string text;
  for (const Run& run : profile.runs) {
    if (!text.empty()) text += "\n";
    text += wrapped(fmt::format("{}{}", run.source ? *run.source + ": " : "", fmt::join(run.inputs, " ")));
    if (run.failed) text += wrapped("failed: " + *run.failed);
    if (!run.emulated() && !run.platform.device.empty()) text += describe_platform(run.backend, run.platform);
    if (run.counts) text += trace_report(*run.counts);
    if (run.activity && !run.emulated()) text += activity_report(*run.activity);
  }
  return text;
}

std::string part_report(const Profile& part) {
  const Analysis analysis = analyze(part);
  std::string text = (is_program(part.runs[0]) ? programs_report(part) : run_report(part)) + ranks_report(part) +
                     analysis_report(part, analysis) + mic_report(part);
  const bool explained =
      std::any_of(part.runs.begin(), part.runs.end(), [](const Run& run) { return run.explained(); });
  if (analysis.contrast.empty() || (part.runs.size() == 1 && !explained)) return text;
  text += "\n";
  for (const std::string& sentence : analysis.contrast) text += wrapped(sentence);
  return text;
}

std::string cases_report(std::vector<BenchCase> cases) {
  std::string text;
  while (!cases.empty()) {
    const BenchCase first = cases[0];
    const auto rest = std::stable_partition(cases.begin(), cases.end(), [&](const BenchCase& each) {
      return each.backend == first.backend && each.platform.device == first.platform.device &&
             each.platform.machine == first.platform.machine && (each.workload == "spmv") == (first.workload == "spmv");
    });
    text += (text.empty() ? "" : "\n") + bench_report({cases.begin(), rest});
    cases.erase(cases.begin(), rest);
  }
  return text;
}

}  // namespace

std::string profile_report(const Profile& profile) {
  if (profile.study) return study_report(*profile.study);
  std::string text = cases_report(profile.cases);
  Group all(profile.runs.size());
  std::iota(all.begin(), all.end(), 0);
  for (const Group& group : split(profile, all, belong_together)) {
    Profile part;
    for (const std::size_t index : group) part.runs.push_back(profile.runs[index]);
    text += (text.empty() ? "" : "\n") + part_report(part);
  }
  return text.empty() ? "The profile holds no runs.\n" : text;
}

}  // namespace heddle::perf
