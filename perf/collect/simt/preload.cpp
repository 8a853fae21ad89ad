// Makes the preloaded library out of the runtime and its observers: attaches them when asked to, gives a program the C
// functions to steer them, and leaves the counts in a file when the process ends.
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include <nlohmann/json.hpp>
#include <pthread.h>
#include <unistd.h>

#include "heddle/backends/simt/runtime/host.hpp"
#include "heddle/perf/collect/simt/counter.hpp"

namespace heddle::simt {
namespace {

struct Collection {
  std::string folder;  // empty if no file is wanted
  Counter counter;
  std::string taken;
};

// Null until the program uses CUDA. Never destroyed, since the counts are written after all destructors have run.
Collection* collection = nullptr;

std::string counts_as_json(const RuntimeStatus& status) {
  using Json = nlohmann::ordered_json;
  const CopyCounts& copies = collection->counter.copies();
  Json kernels = Json::array();
  for (const KernelCounts& kernel : collection->counter.kernels()) {
    kernels.push_back({{"name", kernel.name},
                       {"launches", kernel.launches},
                       {"warp_instructions", kernel.warp_instructions},
                       {"lane_instructions", kernel.lane_instructions},
                       {"global_requests", kernel.global_requests},
                       {"global_sectors", kernel.global_sectors}});
  }
  const Json counts = {
      {"device", status.device.name},
      {"ptx_architecture", status.ptx_architecture == 0 ? "none" : "sm_" + std::to_string(status.ptx_architecture)},
      {"warnings", status.warnings},
      {"copies",
       {{"to_device", copies.to_device},
        {"to_host", copies.to_host},
        {"bytes_to_device", copies.bytes_to_device},
        {"bytes_to_host", copies.bytes_to_host}}},
      {"kernels", kernels}};
  // A label may be any bytes.
  return counts.dump(-1, ' ', false, Json::error_handler_t::replace);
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
    if (!write_atomically(path, counts_as_json(status) + "\n"))
      stop("cannot write " + path + ": " + std::strerror(errno));
  });
}

void attach(bool on) { set_observers(on ? std::vector<Observer*>{&collection->counter} : std::vector<Observer*>()); }

}  // namespace

void runtime_started() {
  collection = new Collection();
  const char* folder = std::getenv("HEDDLE_SIMT_COUNTS");
  if (folder == nullptr || *folder == '\0') return;
  // Resolved now, as the program may change its directory.
  char* resolved = realpath(folder, nullptr);
  if (resolved == nullptr) stop(std::string("HEDDLE_SIMT_COUNTS is '") + folder + "': " + std::strerror(errno));
  collection->folder = resolved;
  std::free(resolved);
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
  with_runtime([](const RuntimeStatus& status) {
    collection->taken = counts_as_json(status);
    collection->counter = Counter();
    status.warnings.clear();
  });
  return collection->taken.c_str();
}

}  // namespace heddle::simt
