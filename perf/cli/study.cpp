// heddle study: redoes a paper's experiment.
#include <fstream>
#include <utility>

#include <fmt/format.h>

#include "heddle/core/error.hpp"
#include "heddle/perf/cli/commands.hpp"
#include "heddle/perf/cli/counters.hpp"
#include "heddle/perf/cli/outputs.hpp"
#include "heddle/perf/profile_json.hpp"
#include "heddle/perf/report/reports.hpp"
#include "heddle/perf/studies/studies.hpp"

namespace heddle::perf {
namespace {

// The locale would change what sort executes.
std::optional<Run> characterize_on_text(const std::vector<std::string>& command, const std::string& text,
                                        Workers& workers) {
  try {
    find_program(command[0]);
  } catch (const InputError& missing) {
    complain(missing.what());
    return std::nullopt;
  }
  complain(command[0] + " under Callgrind");
  const ScratchFolder folder;
  Request request;
  request.inputs = {"env", "LC_ALL=C"};
  request.inputs.insert(request.inputs.end(), command.begin(), command.end());
  request.inputs.push_back(folder.path() + "/input");
  if (!(std::ofstream(request.inputs.back()) << text).flush()) throw Error("cannot write " + request.inputs.back());
  Run run = characterize_program(request, workers, MemoryFile().descriptor());
  run.inputs = command;
  return run;
}

}  // namespace

int study_command(const Arguments& arguments, Workers& workers) {
  refuse_pipes(arguments.request.inputs);
  Outputs outputs(arguments, arguments.request.inputs);
  std::string step;
  const auto run_workload = [&](Request request) {
    const std::string next = fmt::format("{} {} on {}", request.workload, request.inputs[0], request.backend);
    if (std::exchange(step, next) != next) complain(next);
    arguments.choose_backend(request, request.backend);
    return run_variants(request, arguments.one_thread_count(), workers);
  };
  Lab lab(arguments.request, arguments.backends, arguments.quick, run_workload,
          [&](const auto& command, const auto& text) { return characterize_on_text(command, text, workers); });
  const Study study = studies.at(arguments.request.workload).conduct(lab);
  const Profile profile{lab.runs(), {}, study};
  fmt::print(outputs.terminal(), "{}", arguments.json ? to_text(document_of(profile)) : profile_report(profile));
  outputs.write(profile);
  return status_of(profile);
}

}  // namespace heddle::perf
