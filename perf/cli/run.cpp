// heddle run and heddle compare.
#include <algorithm>

#include <fmt/format.h>

#include "build_facts.hpp"
#include "heddle/core/error.hpp"
#include "heddle/perf/cli/commands.hpp"
#include "heddle/perf/cli/counters.hpp"
#include "heddle/perf/cli/outputs.hpp"
#include "heddle/perf/cli/ranks.hpp"
#include "heddle/perf/profile_json.hpp"
#include "heddle/perf/report/reports.hpp"

namespace heddle::perf {
namespace {

std::vector<std::string> files_read_by(const Arguments& arguments) {
  std::vector<std::string> files = arguments.request.inputs;
  for (const auto& option : arguments.request.options) files.push_back(option.second);
  for (const auto& device : arguments.device_files) files.push_back(device.second);
  return files;
}

// Only openmp has threads to vary. The other backends read their input with the most.
std::vector<int> thread_counts_for(const std::string& backend, const std::vector<int>& threads) {
  if (threads.empty()) return {0};
  return backend == "openmp" ? threads : std::vector{*std::max_element(threads.begin(), threads.end())};
}

bool is_cpu(const std::string& backend) { return backend == "serial" || backend == "openmp"; }

bool can_count(const std::string& counters, const Run& run) {
  return run.seconds && !counters.empty() && (counters == "nsight") == (run.backend == "cuda");
}

Profile run_backends(const Arguments& arguments, Request request, Workers& workers, bool on_ranks) {
  Profile profile;
  for (const std::string& backend : arguments.backends) {
    arguments.choose_backend(request, backend);
    for (const int threads : thread_counts_for(backend, arguments.threads)) {
      Request timed = request;
      timed.counters.clear();
      for (Run& run : run_variants(timed, threads, workers, on_ranks)) {
        Request counted = request;
        counted.output.clear();
        if (can_count(request.counters, run)) add_counters(run, counted, threads, workers);
        profile.runs.push_back(std::move(run));
      }
    }
  }
  return profile;
}

Json single_document(const Profile& profile) {
  Json run = profile.runs[0];
  if (profile.runs[0].explained()) run["analysis"] = document_of(profile).at("analysis").at("runs").at(0);
  return run;
}

// What a rank other than the first does of a run, and with no action what the first does when it cannot start one.
void join_ranks(const Arguments& arguments, const std::string& action, Workers& workers) {
  Request request = arguments.request;
  arguments.choose_backend(request, arguments.backends.at(0));
  request.action = action;
  request.output = arguments.output;  // only whether there is one
  const Replies replies = workers.ask(distributed_part, request, arguments.one_thread_count());
  if (replies.failure && !action.empty()) throw Error(*replies.failure);
}

}  // namespace

// A variant that brings its worker down is a failed run, and a new worker takes those after it. If the worker failed
// before any variant, they all have.
std::vector<Run> run_variants(Request request, int threads, Workers& workers, bool on_ranks) {
  request.action = "run";
  const std::string part = on_ranks ? distributed_part : workload_families.at(request.workload);
  std::vector<Run> runs;
  std::vector<std::string>& variants = request.variants;
  while (!variants.empty()) {
    const Replies replies = workers.ask(part, request, threads);
    runs.insert(runs.end(), replies.runs.begin(), replies.runs.end());
    variants.erase(variants.begin(), variants.begin() + static_cast<std::ptrdiff_t>(replies.runs.size()));
    if (variants.empty() && replies.failure) runs.back().failed = replies.failure;
    for (std::size_t lost = replies.loaded ? 1 : variants.size(); lost > 0 && !variants.empty(); --lost) {
      runs.push_back(blank_run(request, variants.front()));
      runs.back().failed = replies.failure.value_or("the worker gave no answer");
      variants.erase(variants.begin());
    }
  }
  for (Run& run : runs) {
    if (request.mic && run.seconds && is_cpu(run.backend)) add_cpu_mic(run, request, workers);
  }
  return runs;
}

void refuse_pipes(const std::vector<std::string>& files) {
  for (const std::string& file : files) {
    std::error_code ignored;
    if (std::filesystem::is_fifo(file, ignored))
      throw InputError(file, "each backend reads the input again, so it cannot come from a pipe");
  }
}

int run_command(const Arguments& arguments, Workers& workers) {
  Request request = arguments.request;
  const bool on_ranks = runs_on_ranks(arguments);
  if (on_ranks && !speaks_for_all()) {
    join_ranks(arguments, "run", workers);
    return 0;
  }
  const bool mic_on_cpu = request.mic && std::any_of(arguments.backends.begin(), arguments.backends.end(), is_cpu);
  if (mic_on_cpu) require_cpu_mic();
  const bool read_again =
      mic_on_cpu || arguments.backends.size() > 1 || arguments.threads.size() > 1 || !request.counters.empty();
  if (read_again) refuse_pipes(files_read_by(arguments));
  require_counter_tool(request.counters);
  std::optional<Outputs> files;
  try {
    files.emplace(arguments, files_read_by(arguments));
  } catch (const Error&) {
    if (on_ranks) join_ranks(arguments, "", workers);  // the others are waiting
    throw;
  }
  Outputs& outputs = *files;
  request.action = "run";
  request.output = outputs.result().path();
  const Profile profile = run_backends(arguments, request, workers, on_ranks);

  const bool single = arguments.command == "run";
  const Run& first = profile.runs[0];
  if (arguments.json)
    fmt::print(outputs.terminal(), "{}", to_text(single ? single_document(profile) : document_of(profile)));
  if (single && first.declined) throw InputError(first.variant + " is declined: " + *first.declined);
  if (!arguments.json) fmt::print(outputs.terminal(), "{}", profile_report(profile));
  // A profile of nothing but failures must not replace an earlier one.
  if (!std::all_of(profile.runs.begin(), profile.runs.end(), [](const Run& run) { return run.failed.has_value(); }))
    outputs.write(profile);
  const int status = status_of(profile);
  if (status == 0) outputs.result().commit();
  return status;
}

}  // namespace heddle::perf
