// Makes the preloaded library out of the runtime and its observers: attaches them when asked to, gives a program the C
// functions to steer them, and leaves the counts in a file when the process ends.
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include <pthread.h>
#include <unistd.h>

#include "heddle/backends/simt/runtime/host.hpp"
#include "heddle/perf/collect/simt/counter.hpp"
#include "heddle/perf/collect/simt/model/model.hpp"
#include "heddle/perf/collect/simt/settings.hpp"

namespace heddle::simt {
namespace {

struct Collection {
  std::string folder;  // empty if no file is wanted
  std::vector<std::unique_ptr<Collector>> collectors;
  Model* model = nullptr;  // one of them, if it was asked for
  std::string taken;
};

// Null until the program uses CUDA. Never destroyed, since the counts are written after all destructors have run.
Collection* collection = nullptr;

std::string take_counts(const RuntimeStatus& status) {
  perf::Counts counts;
  counts.device = status.device.name;
  counts.ptx_architecture = status.ptx_architecture == 0 ? "none" : "sm_" + std::to_string(status.ptx_architecture);
  counts.warnings = std::exchange(status.warnings, {});
  for (const std::unique_ptr<Collector>& collector : collection->collectors) collector->report(counts);
  return perf::to_line(counts);
}

bool write_atomically(const std::string& path, const std::string& text) {
  const std::string partial = path + ".partial";
  std::FILE* file = std::fopen(partial.c_str(), "w");
  if (file == nullptr) return false;
  const bool written = std::fwrite(text.data(), 1, text.size(), file) == text.size();
  if (std::fclose(file) == 0 && written && std::rename(partial.c_str(), path.c_str()) == 0) return true;
  const int cause = errno;
  std::remove(partial.c_str());
  errno = cause;
  return false;
}

[[gnu::destructor]] void write_counts() {
  if (collection == nullptr || collection->folder.empty()) return;
  with_runtime([](const RuntimeStatus& status) {
    const std::string path = std::exchange(collection->folder, "") + "/" + std::to_string(getpid()) + ".json";
    if (!write_atomically(path, take_counts(status) + "\n")) stop("cannot write " + path + ": " + std::strerror(errno));
  });
}

// Ends the process at the start of one launch too many, so that a program which makes no more runs to its own end.
class LaunchLimit final : public Observer {
 public:
  void launch_began(const LaunchEvent&) override {
    const std::uint64_t most = settings_in_force().launches;
    if (++launches_ <= most) return;
    const std::string warning = "the program was ended after launch " + std::to_string(most) + ", as asked";
    std::fflush(nullptr);
    std::fprintf(stderr, "heddle simt: %s\n", warning.c_str());
    with_runtime([&](const RuntimeStatus& status) { status.warnings.push_back(warning); });
    write_counts();
    _exit(0);
  }

 private:
  std::uint64_t launches_ = 0;
};

void attach(bool on) {
  static auto* const limit = new LaunchLimit();
  std::vector<Observer*> observers;
  if (settings_in_force().launches != 0) observers.push_back(limit);
  for (const std::unique_ptr<Collector>& collector : collection->collectors) {
    if (on) observers.push_back(collector.get());
  }
  set_observers(std::move(observers));
}

void add_collectors(const Settings& settings) {
  std::vector<std::unique_ptr<Collector>>& collectors = collection->collectors;
  collectors.push_back(std::make_unique<Counter>());
  if (settings.mic) collectors.push_back(make_mic_observer());
  if (!settings.modelled) return;
  collectors.push_back(make_detail_counter());
  collectors.push_back(make_balance_counter());
  collectors.push_back(make_line_counter());
  auto model = std::make_unique<Model>(settings.device, settings.model);
  collection->model = model.get();
  collectors.push_back(std::move(model));
}

}  // namespace

const Device& chosen_device() { return settings_in_force().device; }

void runtime_started() {
  collection = new Collection();
  add_collectors(settings_in_force());
  const char* folder = std::getenv("HEDDLE_SIMT_COUNTS");
  if (folder == nullptr || *folder == '\0') return attach(false);
  // Resolved now, as the program may change its directory.
  char resolved[PATH_MAX];
  if (realpath(folder, resolved) == nullptr)
    stop(std::string("HEDDLE_SIMT_COUNTS is '") + folder + "': " + std::strerror(errno));
  collection->folder = resolved;
  // CUDA does not work after a fork, and a child that merely exits must not report its parent's counts again.
  pthread_atfork(nullptr, nullptr, [] { collection->folder.clear(); });
  attach(true);
}

void runtime_stopping() { write_counts(); }

extern "C" [[gnu::visibility("default")]] void heddle_simt_label(const char* label) {
  set_label(label == nullptr ? "" : label);
}

extern "C" [[gnu::visibility("default")]] void heddle_simt_counting(int on) {
  with_runtime([on](const RuntimeStatus&) { attach(on != 0); });
}

extern "C" [[gnu::visibility("default")]] const char* heddle_simt_take_counts() {
  with_runtime([](const RuntimeStatus& status) { collection->taken = take_counts(status); });
  return collection->taken.c_str();
}

extern "C" [[gnu::visibility("default")]] void heddle_simt_keep_in_l2(const void* begin, std::size_t bytes) {
  with_runtime([=](const RuntimeStatus&) {
    if (collection->model == nullptr) return;
    collection->model->keep_in_l2(reinterpret_cast<std::uintptr_t>(begin), begin == nullptr ? 0 : bytes);
  });
}

}  // namespace heddle::simt
