#include "heddle/perf/analyze/analysis.hpp"

#include <cmath>
#include <filesystem>
#include <map>

#include <fmt/format.h>

#include "heddle/perf/analyze/contrast.hpp"
#include "heddle/perf/analyze/groups.hpp"
#include "heddle/perf/analyze/run_analysis.hpp"

namespace heddle::perf {
namespace {

std::string file_name(const std::string& path) { return std::filesystem::path(path).filename(); }

std::string options_of(const Run& run) {
  std::string text;
  for (const auto& [flag, value] : run.options)
    text += fmt::format("{}{} {}", text.empty() ? "" : " ", flag, file_name(value));
  return text;
}

// The backend and the variant, and whatever else differs between the profile's runs.
std::vector<std::string> titles_of(const std::vector<Run>& runs) {
  using Part = std::string (*)(const Run&);
  const std::pair<Part, bool> parts[] = {
      {[](const Run& run) { return run.source ? *run.source + ":" : ""; }, false},
      {[](const Run& run) { return run.workload; }, false},
      {[](const Run& run) { return run.inputs.empty() ? "" : file_name(run.inputs[0]); }, false},
      {[](const Run& run) { return run.backend; }, true},
      {[](const Run& run) { return run.variant; }, true},
      {[](const Run& run) { return run.precision; }, false},
      {options_of, false}};
  std::vector<std::string> titles(runs.size());
  for (const auto& part : parts) {
    const bool differs =
        std::any_of(runs.begin(), runs.end(), [&](const Run& run) { return part.first(run) != part.first(runs[0]); });
    for (std::size_t index = 0; index < runs.size() && (differs || part.second); ++index) {
      const std::string word = part.first(runs[index]);
      if (!word.empty()) titles[index] += (titles[index].empty() ? "" : " ") + word;
    }
  }
  std::map<std::string, int> uses;
  for (const std::string& title : titles) ++uses[title];
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const int threads = runs[index].platform.threads;
    if (uses[titles[index]] > 1 && runs[index].backend == "openmp" && threads > 0)
      titles[index] += fmt::format(" x{}", threads);
  }
  uses.clear();
  for (std::string& title : titles) {
    if (const int use = ++uses[title]; use > 1) title += fmt::format(" ({})", use);
  }
  return titles;
}

std::optional<std::uint64_t> repeats_to_pay_off(const Phases& gpu, const Phases& cpu) {
  const double gain = cpu.kernel - gpu.kernel;
  if (!(gain > 0)) return std::nullopt;
  const double debt = gpu.plan + gpu.transfer - cpu.plan - cpu.transfer;
  const double repeats = std::floor(debt / gain) + 1;
  if (std::isnan(repeats)) return std::nullopt;
  return static_cast<std::uint64_t>(std::clamp(repeats, 1.0, 1e18));
}

void add_pay_offs(const Profile& profile, const Group& problem, Analysis& analysis) {
  const Group cpu = those_of(profile, problem, [](const Run& run) { return !on_gpu(run); });
  const Group gpus = those_of(profile, problem, [](const Run& run) { return on_gpu(run); });
  if (cpu.empty()) return;
  for (const Group& gpu : split(profile, gpus, same_backend)) {
    PayOff pay_off{fastest_of(gpu, analysis), fastest_of(cpu, analysis), std::nullopt};
    if (!phases_of(analysis, pay_off.gpu_run).transfer_known) continue;
    pay_off.repeats = repeats_to_pay_off(phases_of(analysis, pay_off.gpu_run), phases_of(analysis, pay_off.cpu_run));
    analysis.pay_offs.push_back(pay_off);
  }
}

void add_scalings(const Profile& profile, const Group& problem, Analysis& analysis) {
  const Group threaded =
      those_of(profile, problem, [](const Run& run) { return run.backend == "openmp" && run.platform.threads > 0; });
  const auto same_code = [](const Run& a, const Run& b) {
    return same_backend(a, b) && a.variant == b.variant && a.options == b.options;
  };
  for (const Group& runs : split(profile, threaded, same_code)) {
    std::map<int, double> seconds;
    for (const std::size_t index : runs)
      seconds.emplace(profile.runs[index].platform.threads, phases_of(analysis, index).kernel);
    if (seconds.size() < 2) continue;
    const std::string& title = analysis.runs[runs[0]].title;
    Scaling& scaling = analysis.scalings.emplace_back(Scaling{title.substr(0, title.rfind(" x")), {}});
    const auto [fewest, first_seconds] = *seconds.begin();
    for (const auto& [threads, time] : seconds)
      scaling.points.push_back({threads, time, first_seconds / time, first_seconds / time * fewest / threads});
  }
}

}  // namespace

Analysis analyze(const Profile& profile) {
  Analysis analysis;
  const std::vector<std::string> titles = titles_of(profile.runs);
  for (std::size_t index = 0; index < profile.runs.size(); ++index)
    analysis.runs.emplace_back(analyze_run(profile.runs[index], profile)).title = titles[index];
  // A study's runs differ in size and device by design, and it draws its own conclusions.
  if (profile.study) return analysis;
  for (const Group& problem : problems_of(profile, analysis)) {
    add_pay_offs(profile, problem, analysis);
    add_scalings(profile, problem, analysis);
  }
  analysis.contrast = contrast_of(profile, analysis);
  return analysis;
}

}  // namespace heddle::perf
