// Starting and stopping: the settings in the environment, warnings, progress, and the end of the process after a fault.
#include "heddle/backends/simt/runtime/runtime.hpp"

#include <charconv>
#include <cstdio>
#include <cstdlib>

#include <link.h>
#include <unistd.h>

#include "heddle/backends/simt/binary/elf.hpp"

namespace heddle::simt {
namespace {

constexpr std::uint64_t default_progress_seconds = 10;
constexpr std::size_t most_warnings = 100;
constexpr std::size_t longest_name_in_progress = 60;

void say(const char* kind, const std::string& text) { std::fprintf(stderr, "heddle simt: %s%s\n", kind, text.c_str()); }

}  // namespace

std::string_view setting(const char* name, std::string_view otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr || *value == '\0' ? otherwise : value;
}

std::uint64_t number_setting(const char* name, std::uint64_t otherwise) {
  const std::string_view text = setting(name, "");
  if (text.empty()) return otherwise;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw Fault(concatenate(name, " is '", text, "'; it must be a whole number that is not negative"));
  }
  return number;
}

bool setting_is_second(const char* name, std::string_view first, std::string_view second) {
  const std::string_view word = setting(name, first);
  if (word != first && word != second)
    throw Fault(concatenate(name, " is '", word, "'; it must be ", first, " or ", second));
  return word == second;
}

Runtime::Runtime() : machine(chosen_device()) {
  machine.seed = number_setting("HEDDLE_SIMT_SEED", 0);
  machine.fresh_reads_stop = !setting_is_second("HEDDLE_SIMT_FRESH", "stop", "warn");
  machine.stray_reads_stop = !setting_is_second("HEDDLE_SIMT_BOUNDS", "stop", "warn");
  machine.warn = [this](const std::string& text) { warn(text); };
  progress_interval_ = std::chrono::seconds(
      std::min<std::uint64_t>(number_setting("HEDDLE_SIMT_PROGRESS", default_progress_seconds), INT32_MAX));
  if (progress_interval_.count() != 0) {
    machine.report_progress = [this](const LaunchEvent& launch, std::uint64_t done) { show_progress(launch, done); };
  }
}

Runtime& Runtime::instance() {
  static auto* const runtime = new Runtime();
  return *runtime;
}

void Runtime::start() {
  if (started_) return;
  started_ = true;
  last_progress_ = std::chrono::steady_clock::now();
  watch_for_host_access();
  runtime_started();
}

Program& Runtime::program_of(Binary& binary, const char* wanted) {
  if (binary.program) return *binary.program;
  std::vector<std::string_view> texts;
  for (const DeviceImage& image : binary.ptx) {
    if (!image.compressed) texts.push_back(up_to_null(image.contents));
  }
  if (texts.empty()) {
    throw Fault(concatenate(binary.ptx.empty() ? missing_ptx_advice : compressed_ptx_advice,
                            "\n  needed for: ", demangle(wanted)));
  }
  binary.program = std::make_unique<Program>(texts, machine.memory);
  binary.register_counts = register_counts(binary.images, binary.ptx.front().architecture);
  return *binary.program;
}

RegisteredKernel* Runtime::find_kernel(const void* host_function) {
  const auto found = kernels.find(host_function);
  if (found == kernels.end()) return nullptr;
  RegisteredKernel& registered = found->second;
  if (registered.kernel == nullptr) {
    Binary& binary = *registered.binary;
    Program& program = program_of(binary, registered.name);
    if (!program.find_routine(nullptr, registered.name) && program.modules().size() < binary.ptx.size()) {
      throw Fault(concatenate(compressed_ptx_advice, "\n  needed for: ", demangle(registered.name)));
    }
    registered.kernel = &program.kernel(registered.name);
    registered.kernel->registers = binary.register_counts[registered.name];
  }
  return &registered;
}

Allocation* Runtime::find_variable(const void* host_variable) {
  const auto found = variables.find(host_variable);
  if (found != variables.end())
    return &program_of(*found->second.binary, found->second.name).variable(found->second.name);
  // The host knows a managed variable by its real address.
  Allocation* managed = machine.memory.find(reinterpret_cast<std::uint64_t>(host_variable));
  return managed != nullptr && managed->kind == MemoryKind::managed && !managed->variable.empty() ? managed : nullptr;
}

int Runtime::ptx_architecture() const {
  int newest = 0;
  for (const Binary& binary : binaries) {
    for (const DeviceImage& image : binary.ptx) newest = std::max(newest, image.architecture);
  }
  return newest;
}

void Runtime::warn(const std::string& text) {
  if (warnings.size() > most_warnings || std::find(warnings.begin(), warnings.end(), text) != warnings.end()) return;
  warnings.push_back(warnings.size() < most_warnings ? text : "further warnings are not shown");
  if (printed_.insert(warnings.back()).second) say("warning: ", warnings.back());
}

void Runtime::show_progress(const LaunchEvent& launch, std::uint64_t blocks_done) {
  const auto now = std::chrono::steady_clock::now();
  if (now - last_progress_ < progress_interval_) return;
  last_progress_ = now;
  say("", concatenate(machine.warp_instructions / 1'000'000, " million warp instructions so far; launch ",
                      machine.launches, " has finished ", blocks_done, " of ", launch.grid.count(),
                      " blocks: ", launch.name.substr(0, longest_name_in_progress),
                      launch.name.size() > longest_name_in_progress ? "..." : ""));
}

Status& last_error() {
  thread_local Status status = success;
  return status;
}

int linked_runtime_version() {
  int version = 13;
  dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* result) {
        // Python packages put a hash between the two parts of the name.
        const std::string_view path = library->dlpi_name;
        const std::string_view name = path.substr(path.rfind('/') + 1);
        const std::size_t suffix = name.find(".so.");
        if (name.substr(0, 9) != "libcudart" || suffix == std::string_view::npos) return 0;
        std::from_chars(name.data() + suffix + 4, name.data() + name.size(), *static_cast<int*>(result));
        return 1;
      },
      &version);
  return version;
}

void with_runtime(const std::function<void(const RuntimeStatus&)>& action) {
  enter([&](Runtime& runtime) {
    action({runtime.machine.device, runtime.ptx_architecture(), runtime.warnings});
    return success;
  });
}

void set_observers(std::vector<Observer*> observers) {
  with_lock([&](Runtime& runtime) { runtime.machine.observers = std::move(observers); });
}

void set_label(std::string label) {
  with_lock([&](Runtime& runtime) { runtime.label = std::move(label); });
}

void stop(const std::string& message) {
  std::fflush(nullptr);
  say("error: ", message);
  runtime_stopping();
  std::fflush(stderr);
  // Exit handlers would call back into a runtime that is halfway through a launch.
  _exit(1);
}

}  // namespace heddle::simt
