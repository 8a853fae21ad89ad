// Completes the arguments once they are parsed.
#include <algorithm>
#include <filesystem>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "heddle/backends/devices.hpp"
#include "heddle/core/error.hpp"
#include "heddle/perf/cli/arguments.hpp"
#include "heddle/perf/collect/simt/device_file.hpp"
#include "heddle/perf/studies/studies.hpp"

namespace heddle::perf {
namespace {

template <class T, class Like>
bool holds(const std::vector<T>& items, const Like& item) {
  return std::count(items.begin(), items.end(), item) != 0;
}

template <class T>
void drop_repeats(std::vector<T>& items) {
  std::vector<T> kept;
  for (const T& item : items) {
    if (!holds(kept, item)) kept.push_back(item);
  }
  items = kept;
}

std::vector<std::string> default_backends(const Arguments& arguments) {
  if (arguments.command == "trace") return {"simt:v100"};
  if (arguments.command == "study") return studies.at(arguments.request.workload).backends;
  std::vector<std::string> backends{"openmp"};
  if (arguments.command == "compare") backends.insert(backends.begin(), "serial");
  if ((arguments.command == "compare" || arguments.command == "bench") && gpu_present()) backends.emplace_back("cuda");
  return backends;
}

// simt:FILE.json becomes simt:NAME, by the name in the file.
void name_devices(Arguments& arguments) {
  for (std::string& backend : arguments.backends) {
    if (holds(backend_names(), backend)) continue;
    const std::string file = backend.substr(5);
    backend = "simt:" + std::string(read_device_file(file)->name);
    if (holds(backend_names(), backend) ||
        !arguments.device_files.emplace(backend, std::filesystem::absolute(file)).second)
      throw InputError(file, "another device is called " + backend.substr(5) + "; give this one a name of its own");
  }
}

void check_counters(const Arguments& arguments) {
  const std::string& counters = arguments.request.counters;
  if (arguments.command == "profile") return;
  if (counters == "nsight" && !holds(arguments.backends, "cuda"))
    throw InputError("--counters nsight needs the cuda backend");
  if (counters == "callgrind" && !holds(arguments.backends, "serial") && !holds(arguments.backends, "openmp"))
    throw InputError("--counters callgrind needs the serial or openmp backend");
}

void complete_workload(Arguments& arguments, const WorkloadInfo& workload) {
  Request& request = arguments.request;
  const auto needed = std::count_if(workload.inputs.begin(), workload.inputs.end(),
                                    [](const std::string& input) { return input[0] != '['; });
  if (request.inputs.size() < static_cast<std::size_t>(needed) || request.inputs.size() > workload.inputs.size()) {
    throw InputError(fmt::format("{} takes {}, but was given {} inputs", workload.name, fmt::join(workload.inputs, " "),
                                 request.inputs.size()));
  }
  std::vector<std::string>& variants = request.variants;
  if (variants.empty())
    variants = arguments.command == "compare" ? workload.compared_variants : std::vector{workload.default_variant};
  if (holds(variants, "all")) variants = workload.variants;
  drop_repeats(variants);
}

}  // namespace

std::vector<std::string> backend_names() {
  std::vector<std::string> names{"serial", "openmp", "cuda"};
  for (const Device& device : devices) names.push_back("simt:" + std::string(device.name));
  return names;
}

void complete_arguments(Arguments& arguments, const std::optional<WorkloadInfo>& workload) {
  Request& request = arguments.request;
  const std::string& command = arguments.command;
  if (request.precision.empty())
    request.precision = workload ? workload->default_precision : request.workload == "gnn" ? "f32" : "f64";
  if (arguments.backends.empty()) arguments.backends = default_backends(arguments);
  drop_repeats(arguments.backends);
  drop_repeats(arguments.threads);
  name_devices(arguments);
  check_counters(arguments);
  if (arguments.threads.size() > 1 && !holds(arguments.backends, "openmp"))
    throw InputError("a list of thread counts needs the openmp backend");

  const bool wants_figures =
      !arguments.report.empty() || !arguments.csv.empty() || !arguments.timeline.empty() || !request.counters.empty();
  if (command != "report") request.mic |= !arguments.dot.empty();
  if (request.mic && arguments.backends == std::vector<std::string>{"cuda"})
    throw InputError("--mic counts what simt or the host executes, and cannot see into a GPU; use simt:v100");
  if (command == "run") request.explain |= wants_figures;
  if (command == "study" || command == "profile") request.explain = true;
  request.measure_bandwidth = request.explain || command == "compare" || command == "bench";

  if (!request.standard_inputs && request.inputs.empty()) throw InputError("--only-given needs an input");
  if ((command == "trace" || command == "profile") && request.inputs.empty())
    throw InputError(command + " needs a program, after --");
  if (workload) complete_workload(arguments, *workload);
}

}  // namespace heddle::perf
