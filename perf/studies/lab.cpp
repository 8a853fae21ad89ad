#include "heddle/perf/studies/lab.hpp"

#include <algorithm>
#include <cmath>
#include <regex>

#include <fmt/format.h>

#include "heddle/core/error.hpp"

namespace heddle::perf {
namespace {

// Leaves the mix, the summary and the Pareto curve.
void trim(Mic& mic) {
  mic.functions.clear();
  mic.sources.clear();
  mic.blocks.clear();
  mic.edges.clear();
  mic.loops.clear();
  mic.branches.clear();
  mic.accesses.clear();
  mic.groups.clear();
}

// A study has hundreds of runs, and what is kept of each must stay small.
void trim(Run& run) {
  constexpr std::size_t hottest_lines = 3;
  if (run.activity) {
    run.activity->spans_left_out += run.activity->timeline.size();
    run.activity->timeline.clear();
  }
  if (run.set_up) run.set_up->kernels.clear();
  for (std::size_t kernel = 0; run.mic && kernel < run.mic->size(); ++kernel) trim((*run.mic)[kernel]);
  if (!run.counts) return;
  for (KernelCounts& kernel : run.counts->kernels) {
    if (kernel.detail && kernel.detail->lines.size() > hottest_lines) kernel.detail->lines.resize(hottest_lines);
  }
}

}  // namespace

Lab::Lab(Request asked, std::vector<std::string> backends, bool quick, Runner runner, ProgramRunner program_runner)
    : asked_(std::move(asked)),
      backends_(std::move(backends)),
      quick_(quick),
      runner_(std::move(runner)),
      program_runner_(std::move(program_runner)) {
  // A real backend tells the size of the user's input, before the emulator spends hours on it.
  std::stable_partition(backends_.begin(), backends_.end(),
                        [](const std::string& backend) { return !is_emulated(backend); });
  if (users_input() && is_emulated(backends_.at(0)))
    throw InputError("a study of your own input needs a real backend too, such as openmp");
}

std::optional<std::string> Lab::users_input() const {
  return asked_.inputs.empty() ? std::nullopt : std::optional(asked_.inputs[0]);
}

Request Lab::request_for(const std::string& workload, const std::string& input, const std::string& backend,
                         double scale) const {
  constexpr int usual_repeats = 5;
  Request request = asked_;
  request.workload = workload;
  request.inputs = {input};
  request.backend = backend;
  request.shuffle = false;
  if (request.repeat == 0) request.repeat = usual_repeats;
  if (request.emulated()) request.repeat = 2;  // a warm-up, so that no variant inherits another's cache
  request.model.device_scale = request.model.cache_scale = scale;
  // The multiprocessors that are left have their own L1 each. Left whole it would hold too much of a small input, and
  // shrunk in full it would lose the lines that resident warps are still reading.
  request.model.l1_scale = 1 / std::sqrt(scale);
  return request;
}

std::vector<Run> Lab::run(Request request, const std::vector<std::string>& variants, const std::string& setting) {
  request.variants = variants;
  // Bandwidth takes long to measure, and once is enough.
  const auto measured = std::find_if(runs_.begin(), runs_.end(), [&](const Run& run) {
    return run.backend == request.backend && run.platform.bandwidth;
  });
  const std::optional<double> bandwidth = measured == runs_.end() ? std::nullopt : measured->platform.bandwidth;
  request.measure_bandwidth = !bandwidth;
  std::vector<Run> runs = runner_(request);
  for (Run& run : runs) {
    if (bandwidth) run.platform.bandwidth = bandwidth;
    if (!setting.empty() && run.options.empty()) run.options.emplace_back("setting", setting);
    trim(runs_.emplace_back(run));
  }
  return runs;
}

std::optional<Run> Lab::run_program(const std::vector<std::string>& command, const std::string& input) {
  std::optional<Run> run = program_runner_ ? program_runner_(command, input) : std::nullopt;
  if (run) trim(runs_.emplace_back(*run));
  return run;
}

std::string describe_scaling(double scale) {
  return fmt::format(
      "Under simt the inputs have about 1/{0:.0f} of their size, and the modelled device is scaled with them. It has "
      "1/{0:.0f} of its "
      "L2, and of its multiprocessors to the nearest whole one, with their share of its rates; each L1 has 1/{1:.1f} "
      "of its size. "
      "Launches and copies cost what they did. Its times are modelled, and the model is uncalibrated: compare them "
      "with each other, not with the CPU's.",
      1 / scale, 1 / std::sqrt(scale));
}

std::optional<double> seconds_of_run(const Run& run) {
  if (!run.sound()) return std::nullopt;
  if (run.seconds) return run.seconds->kernel.median;
  return run.counts && run.counts->model ? std::optional(run.counts->model->seconds) : std::nullopt;
}

double size_in(const Run& run, const std::string& word) {
  std::smatch match;
  if (!std::regex_search(run.problem, match, std::regex("([0-9][0-9,]*) (?:[a-z]+ )?(" + word + ")"))) return 0;
  std::string digits = match[1];
  digits.erase(std::remove(digits.begin(), digits.end(), ','), digits.end());
  return std::stod(digits);
}

}  // namespace heddle::perf
