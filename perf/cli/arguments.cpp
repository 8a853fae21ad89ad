#include "heddle/perf/cli/arguments.hpp"

#include "build_facts.hpp"
#include "heddle/backends/devices.hpp"
#include "heddle/core/error.hpp"
#include "heddle/perf/cli/benchmarks.hpp"
#include "heddle/perf/cli/validators.hpp"
#include "heddle/perf/studies/studies.hpp"

namespace heddle::perf {
namespace {

using Names = std::vector<std::string>;

constexpr int most_threads = 4096;
constexpr int most_repeats = 1'000'000;

template <class Map>
Names names_in(const Map& map) {
  Names names;
  for (const auto& entry : map) names.push_back(entry.first);
  return names;
}

// The workload that run or compare names, if they name a known one.
std::optional<WorkloadInfo> named_workload(const Names& words, Workers& workers) {
  if (words.empty() || (words[0] != "run" && words[0] != "compare")) return std::nullopt;
  for (const std::string& word : words) {
    const auto family = workload_families.find(CLI::detail::to_lower(word));
    if (family == workload_families.end()) continue;
    for (const WorkloadInfo& info : workers.describe(family->second)) {
      if (info.name == family->first) return info;
    }
  }
  return std::nullopt;
}

// One word a flag, so that a list does not swallow the inputs after it.
template <class T>
CLI::Option* add_list(CLI::App& command, const std::string& flag, std::vector<T>& into, const std::string& help) {
  return command.add_option(flag, into, help)->delimiter(',')->allow_extra_args(false);
}

template <class T>
CLI::Option* add_one(CLI::App& command, const std::string& flag, std::vector<T>& into, const std::string& help) {
  return command.add_option(flag, into, help)->expected(1)->allow_extra_args(false);
}

void add_seed(CLI::App& command, Request& request, const std::string& help) {
  command.add_option("--seed", request.seed, help)
      ->transform(whole_number(0, std::numeric_limits<std::uint64_t>::max()))
      ->each([&request](const std::string&) { request.shuffle = true; });
}

void add_files(CLI::App& command, Arguments& arguments) {
  command.add_option("--save", arguments.save, "Save the profile as JSON")->type_name("FILE");
  command.add_option("--report", arguments.report, "Write an HTML page with charts")->type_name("FILE");
  command.add_option("--csv", arguments.csv, "Write the figures as CSV")->type_name("FILE");
  command.add_option("--timeline", arguments.timeline, "Write a timeline for Perfetto")->type_name("FILE");
}

void add_json_and_files(CLI::App& command, Arguments& arguments) {
  command.add_flag("--json", arguments.json, "Print JSON in place of tables");
  add_files(command, arguments);
}

void add_measuring_options(CLI::App& command, Arguments& arguments) {
  Request& request = arguments.request;
  const std::string threads = "OpenMP threads (default: OMP_NUM_THREADS, or all)";
  (command.get_name() == "compare"
       ? add_list(command, "--threads", arguments.threads, threads + "; a list shows scaling")
       : add_one(command, "--threads", arguments.threads, threads))
      ->transform(whole_number(1, most_threads));
  command.add_option("--repeat", request.repeat, "Timed samples; 1 is one run with no warm-up (default: 5 to 31)")
      ->transform(whole_number(1, most_repeats));
  command.add_option("--precision", request.precision, "Floating-point type")->transform(one_of({"f32", "f64"}));
  add_seed(command, request, "Seed of generators (default 1); under simt it also shuffles the warps");
  add_json_and_files(command, arguments);
}

void add_model_options(CLI::App& command, Request& request) {
  command
      .add_option("--warp-order", request.model.warp_order, "Under simt, the modelled order of warps (default greedy)")
      ->transform(one_of({"greedy", "round-robin"}));
  command
      .add_option("--cache-scale", request.model.cache_scale,
                  "Under simt, scale the modelled caches, as for a scaled-down input")
      ->check(real_number(1e-4, 64));
}

void add_counters_option(CLI::App& command, Request& request) {
  command.add_option("--counters", request.counters, "Run once more under Callgrind (CPU) or Nsight Compute (GPU)")
      ->transform(one_of({"callgrind", "nsight"}));
}

void add_mic_options(CLI::App& command, Arguments& arguments) {
  command.add_flag("--mic", arguments.request.mic, "Characterize each kernel's instructions, basic blocks and threads");
  command.add_option("--dot", arguments.dot, "Write the flow graphs of --mic for Graphviz")->type_name("FILE");
}

void add_own_option(CLI::App& command, Request& request, const OptionInfo& info) {
  if (info.value.empty()) {
    command.add_flag_callback(
        info.flag, [&request, flag = info.flag] { request.options[flag] = "true"; }, info.help);
    return;
  }
  const auto store = [&request, flag = info.flag](const std::string& value) { request.options[flag] = value; };
  CLI::Option* option = command.add_option_function<std::string>(info.flag, store, info.help)->type_name(info.value);
  if (info.value == "N") option->transform(whole_number(1, std::numeric_limits<std::int32_t>::max()));
  if (info.value == "COUNT") option->transform(whole_number(0, std::numeric_limits<std::int64_t>::max()));
  if (info.value == "NUMBER") option->check(real_number());
  if (info.value.find('|') != std::string::npos)
    option->transform(one_of(CLI::detail::split(info.value, '|')).description(""));
}

void add_workload(CLI::App& command, Arguments& arguments, const std::optional<WorkloadInfo>& workload) {
  Request& request = arguments.request;
  command.add_option("WORKLOAD", request.workload, "What to run")
      ->required()
      ->transform(one_of(names_in(workload_families)));
  command.add_option("INPUT", request.inputs, "Files or generators; 'heddle list' shows them")->required();
  add_measuring_options(command, arguments);
  add_counters_option(command, request);
  add_model_options(command, request);
  add_mic_options(command, arguments);
  if (!workload) return;
  for (const OptionInfo& info : workload->options) add_own_option(command, request, info);
}

void add_run_and_compare(CLI::App& app, Arguments& arguments, const std::optional<WorkloadInfo>& workload) {
  Names& variants = arguments.request.variants;
  const CLI::Validator backend = one_of_or_device(backend_names(), "simt:");
  CLI::App& run = *app.add_subcommand("run", "Run a workload on one backend, and check the result");
  add_workload(run, arguments, workload);
  add_one(run, "--backend", arguments.backends, "Where to run (default openmp)")->transform(backend);
  CLI::Option* variant = add_one(run, "--variant", variants, "How to compute it");
  run.add_option("--output", arguments.output, "Write the result, tab-separated")->type_name("FILE");
  run.add_flag("--explain", arguments.request.explain, "Also find out what holds it back, as compare does");

  CLI::App& compare =
      *app.add_subcommand("compare", "Run a workload on several backends and variants, and explain the difference");
  add_workload(compare, arguments, workload);
  add_list(compare, "--backends,--backend", arguments.backends, "Default: serial, openmp, and cuda if there is a GPU")
      ->transform(backend);
  CLI::Option* several =
      add_list(compare, "--variants,--variant", variants, "Default: a baseline or two, and the default");
  if (!workload) return;
  Names or_all = workload->variants;
  or_all.emplace_back("all");
  variant->transform(one_of(workload->variants));
  several->transform(one_of(or_all));
}

void add_program_commands(CLI::App& app, Arguments& arguments) {
  Request& request = arguments.request;
  const std::string footer = "The program and its arguments come last, after --.";
  CLI::App& profile = *app.add_subcommand("profile", "Run a Kokkos program, and show where its time goes");
  add_counters_option(profile, request);
  add_mic_options(profile, arguments);
  add_files(profile, arguments);
  profile.add_flag("--quiet", arguments.quiet, "Print no table");
  profile.footer(footer);

  Names device_names;
  for (const Device& device : devices) device_names.emplace_back(device.name);
  CLI::App& trace = *app.add_subcommand("trace", "Run a CUDA program without a GPU, and show what its kernels do");
  trace
      .add_option_function<std::string>(
          "--device", [&arguments](const std::string& device) { arguments.backends = {"simt:" + device}; },
          "The device to stand in for (default v100)")
      ->transform(one_of_or_device(device_names, ""));
  add_seed(trace, request, "Shuffle the order of resident blocks and warps");
  add_own_option(trace, request, {"--launches", "N", "End the program after so many launches, and report those"});
  add_model_options(trace, request);
  add_mic_options(trace, arguments);
  add_files(trace, arguments);
  trace.add_flag("--quiet", arguments.quiet, "Print no table; with no file to write, count nothing, which is faster");
  trace.footer(footer);

  for (CLI::App* command : {&trace, app.get_subcommand("compare")}) {
    command->preparse_callback([&request](std::size_t) { request.explain = true; });
    command->add_flag_callback(
        "--no-explain", [&request] { request.explain = false; }, "Only time or count, which is faster");
  }
}

void add_other_commands(CLI::App& app, Arguments& arguments) {
  Request& request = arguments.request;
  CLI::App& report = *app.add_subcommand("report", "Show saved profiles, and contrast them");
  report.add_option("PROFILE", request.inputs, "Files from --save")->required();
  add_json_and_files(report, arguments);
  report.add_option("--dot", arguments.dot, "Write the flow graphs that --mic saved for Graphviz")->type_name("FILE");

  CLI::App& study = *app.add_subcommand("study", "Redo a paper's experiment, and say which of its claims hold");
  study.add_option("STUDY", request.workload, "Which study")->required()->transform(one_of(names_in(studies)));
  add_one(study, "INPUT", request.inputs, "Your own matrix or graph, in place of the generated ones");
  add_list(study, "--backends,--backend", arguments.backends, "Default: openmp and the study's simt devices")
      ->transform(one_of_or_device(backend_names(), "simt:"));
  study.add_flag("--quick", arguments.quick, "Tiny inputs, to try it out; its findings mean little");
  add_measuring_options(study, arguments);

  CLI::App& bench = *app.add_subcommand("bench", "Time Heddle beside the fastest other libraries");
  bench.add_option("BENCHMARK", request.workload, "Which benchmark")
      ->required()
      ->transform(one_of(names_in(benchmarks)));
  bench.add_option("INPUT", request.inputs, "More files or generators");
  add_list(bench, "--backends,--backend", arguments.backends, "Default: openmp, and cuda if there is a GPU")
      ->transform(one_of({"serial", "openmp", "cuda"}));
  bench.add_flag_callback(
      "--only-given", [&request] { request.standard_inputs = false; }, "Leave out the standard inputs");
  add_list(bench, "--workloads,--workload", request.variants, "Only these of the benchmark's workloads");
  add_measuring_options(bench, arguments);

  const CLI::Validator workload = one_of(names_in(workload_families));
  CLI::App& generate = *app.add_subcommand("generate", "Write a generated input to a file");
  add_one(generate, "SPEC", request.inputs, "Such as stencil27:100 or road:1000")->required();
  generate
      .add_option("FILE", arguments.output, "A graph's format follows its extension; .gz, .bz2, .xz and .zst compress")
      ->required();
  generate.add_option("--workload", request.workload, "Whose generator SPEC is, where several have one of that name")
      ->transform(workload);
  add_seed(generate, request, "Default 1");

  CLI::App& list = *app.add_subcommand("list", "List workloads, variants, backends and generators");
  list.add_option("WORKLOAD", request.workload, "Only this one")->transform(workload);
}

}  // namespace

std::optional<Arguments> parse_arguments(const Names& words, Workers& workers) {
  const std::optional<WorkloadInfo> workload = named_workload(words, workers);
  Arguments arguments;
  CLI::App app("Runs irregular kernels on each backend, and shows how the backends differ.", "heddle");
  app.set_version_flag("--version", "heddle " + heddle_version);
  app.footer("In a checkout there are also './heddle build' and './heddle test'.");
  app.require_subcommand(1);
  add_run_and_compare(app, arguments, workload);
  add_program_commands(app, arguments);
  add_other_commands(app, arguments);
  try {
    if (!words.empty() && words[0].rfind('-', 0) != 0 &&
        app.get_subcommands([&](CLI::App* known) { return known->get_name() == words[0]; }).empty()) {
      throw CLI::ValidationError("there is no command '" + words[0] + "'");
    }
    // CLI11 would unpack a word such as [a,b], and the user's program must get its own as they are.
    const bool has_program = !words.empty() && (words[0] == "trace" || words[0] == "profile");
    const auto own_end = has_program ? std::find(words.begin(), words.end(), "--") : words.end();
    if (own_end != words.end()) arguments.request.inputs.assign(own_end + 1, words.end());
    app.parse(Names(std::make_reverse_iterator(own_end), words.rend()));
  } catch (const CLI::Success& answered) {
    app.exit(answered);
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + " (see --help)");
  }
  arguments.command = app.get_subcommands()[0]->get_name();
  complete_arguments(arguments, workload);
  return arguments;
}

}  // namespace heddle::perf
