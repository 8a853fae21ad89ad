// heddle trace: runs any CUDA program with the simt library preloaded, and reports the counts that it leaves.

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>
#include <utility>

#include <fmt/format.h>

#include "heddle/backends/simt/inspect.hpp"
#include "heddle/core/error.hpp"
#include "heddle/perf/cli/commands.hpp"
#include "heddle/perf/cli/counters.hpp"
#include "heddle/perf/cli/outputs.hpp"
#include "heddle/perf/profile_json.hpp"
#include "heddle/perf/report/reports.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

// A run for each process that used CUDA.
Profile profile_from(const std::string& folder, const Request& request, const std::string& ending) {
  Profile profile;
  for (const auto& file : std::set<std::filesystem::path>(std::filesystem::directory_iterator(folder), {})) {
    if (file.extension() != ".json") continue;
    Run& run = profile.runs.emplace_back(blank_run(request, ""));
    run.counts = Json::parse(std::ifstream(file)).get<Counts>();
    run.mic = std::exchange(run.counts->mic, std::nullopt);
    if (!ending.empty()) run.failed = "the program " + ending;
  }
  return profile;
}

}  // namespace

int trace_command(const Arguments& arguments, Workers& workers) {
  Request request = arguments.request;
  arguments.choose_backend(request, arguments.backends[0]);
  request.workload = "trace";
  request.precision.clear();
  request.seed = request.shuffle ? request.seed : 0;
  const std::string program = find_program(request.inputs[0]);
  if (const auto advice = simt::why_untraceable(program)) throw InputError(*advice);

  Outputs outputs(arguments, request.inputs);
  const ScratchFolder folder;
  const bool counted = !arguments.quiet || outputs.wants_profile();
  request.explain &= counted;
  request.mic &= counted;
  Environment environment = workers.simt_environment(request, program, counted ? folder.path() : "");
  if (arguments.quiet) environment["HEDDLE_SIMT_PROGRESS"] = "0";
  // Rodinia's and NVIDIA's own programs read what they never wrote, or beyond an edge, and discard it. Whoever asks for
  // MiC's figures wants them of such a program too.
  for (const char* check : {"HEDDLE_SIMT_FRESH", "HEDDLE_SIMT_BOUNDS"}) {
    if (request.mic && std::getenv(check) == nullptr) environment[check] = "warn";
  }
  if (request.options.count("--launches") != 0) environment["HEDDLE_SIMT_LAUNCHES"] = request.options["--launches"];
  const std::string ending = run_process(request.inputs, environment);
  const Profile profile = profile_from(folder.path(), request, ending);
  if (!arguments.quiet && !profile.runs.empty()) fmt::print(outputs.terminal(), "\n{}", profile_report(profile));
  if (ending.empty() || !profile.runs.empty()) outputs.write(profile);
  if (!ending.empty()) throw Error(request.inputs[0] + " " + ending);
  if (counted && profile.runs.empty())
    fmt::print(stderr, "heddle: {} made no call to the shared CUDA runtime\n", printable(program));
  return 0;
}

}  // namespace heddle::perf
