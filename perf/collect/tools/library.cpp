// libheddle_tools.so, which Kokkos loads into a user's program. Each process keeps its ledger in a file of its own in
// the command's folder, mapped into memory, so nothing remains to be written when it ends, however it ends.
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "heddle/perf/collect/stamp.hpp"
#include "heddle/perf/collect/tools/recorder.hpp"

namespace heddle::perf {

// These three are as Kokkos_Profiling_C_Interface.h lays them out.
struct SpaceHandle {
  char name[64];
};
struct ToolSettings {
  bool requires_global_fencing;
};
struct ToolActions {
  void (*fence)(std::uint32_t);
  void (*padding[31])();
};

namespace {

// Never destroyed: Kokkos may be finalized by a static destructor.
struct Session {
  Ledger& ledger;
  Recorder recorder;
};

struct ToolState {
  std::mutex starting;
  std::atomic<bool> started{false};
  Session* session = nullptr;
  std::uint64_t interface_version = 0;
  Ledger::Word kokkos_version{};
  void (*fence)(std::uint32_t) = nullptr;
  bool marks_kernels = false;
} tool;

// The space is claimed first, since a full disk would otherwise kill the program at some later event.
Ledger* map_new_ledger(const std::string& folder) {
  std::string path = folder + "/ledger-XXXXXX";
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) return nullptr;
  const int trouble = posix_fallocate(file, 0, sizeof(Ledger));
  void* const memory =
      trouble != 0 ? MAP_FAILED : mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
  const int cause = trouble != 0 ? trouble : errno;
  ::close(file);
  errno = cause;
  if (memory == MAP_FAILED) return nullptr;
  return static_cast<Ledger*>(std::memset(memory, 0, sizeof(Ledger)));  // no event is to wait for a page
}

std::int64_t mpi_rank() {
  for (const char* name : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "SLURM_PROCID"}) {
    if (const char* const rank = std::getenv(name)) return std::atoll(rank);
  }
  return -1;
}

RecorderOptions options_for(const std::string& counters, const std::string& folder) {
  const auto wait = [] {
    if (tool.fence != nullptr) tool.fence(0);
  };
  if (counters == "nsight") return {wait, nullptr, true};
  tool.marks_kernels = counters == "mic";
  if (tool.marks_kernels) return {wait, nullptr};
  return {wait, counters == "callgrind" ? callgrind_probe(folder) : perf_event_probe()};
}

Session* start_session() {
  const char* const folder = std::getenv(folder_variable);
  if (folder == nullptr) {
    std::fputs("heddle: libheddle_tools.so records only under `heddle profile -- PROGRAM`\n", stderr);
    return nullptr;
  }
  Ledger* const ledger = map_new_ledger(folder);
  if (ledger == nullptr) {
    std::fprintf(stderr, "heddle: process %d on %s is not profiled, as it cannot write in %s: %s\n", getpid(),
                 machine_name().c_str(), folder, std::strerror(errno));
    return nullptr;
  }
  ledger->process = getpid();
  ledger->rank = mpi_rank();
  ledger->interface_version = tool.interface_version;
  ledger->kokkos_version = tool.kokkos_version;
  set_word(ledger->machine, machine_name().c_str());
  if (void* const threads = dlsym(RTLD_DEFAULT, "omp_get_max_threads"))
    ledger->threads = reinterpret_cast<int (*)()>(threads)();
  const char* const counters = std::getenv(counters_variable);
  return new Session{*ledger, {*ledger, options_for(counters == nullptr ? "" : counters, folder)}};
}

// Null if this process cannot be recorded.
Session* session() {
  if (!tool.started.load(std::memory_order_acquire)) {
    const std::lock_guard lock(tool.starting);
    if (!tool.started) tool.session = start_session();
    tool.started = true;
  }
  return tool.session;
}

void on_begin(EventKind kind, const char* label, std::uint32_t device, std::uint64_t* handle) {
  Session* const active = session();
  *handle = active == nullptr ? 0 : active->recorder.begin_kernel(kind, label, device);
  if (tool.marks_kernels) mark_kernel(label);
}

void on_end(std::uint64_t handle) {
  if (Session* const active = session()) active->recorder.end(handle);
}

void on_kernel_end(std::uint64_t handle) {
  if (tool.marks_kernels) mark_kernel(nullptr);
  on_end(handle);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

void kokkosp_init_library(int, std::uint64_t interface_version, std::uint32_t, void*) {
  tool.interface_version = interface_version;
  // A child of fork must not write in its parent's ledger. It gets one of its own if it uses Kokkos.
  pthread_atfork(nullptr, nullptr, [] {
    tool.session = nullptr;
    tool.started = false;
  });
  session();
}

void kokkosp_finalize_library() {
  if (tool.session == nullptr) return;
  tool.session->recorder.stop();
  tool.session->ledger.finished = 1;
}

// Kokkos would fence every execution space twice for each kernel. The recorder asks for a fence only on a GPU.
void kokkosp_request_tool_settings(std::uint32_t, ToolSettings* settings) { settings->requires_global_fencing = false; }
void kokkosp_provide_tool_programming_interface(std::uint32_t, ToolActions actions) { tool.fence = actions.fence; }

void kokkosp_declare_metadata(const char* key, const char* value) {
  if (std::strcmp(key, "Kokkos Version") != 0) return;
  set_word(tool.kokkos_version, value);
  if (tool.session != nullptr) tool.session->ledger.kokkos_version = tool.kokkos_version;
}

void kokkosp_begin_parallel_for(const char* label, std::uint32_t device, std::uint64_t* handle) {
  on_begin(EventKind::parallel_for, label, device, handle);
}
void kokkosp_begin_parallel_reduce(const char* label, std::uint32_t device, std::uint64_t* handle) {
  on_begin(EventKind::reduce, label, device, handle);
}
void kokkosp_begin_parallel_scan(const char* label, std::uint32_t device, std::uint64_t* handle) {
  on_begin(EventKind::scan, label, device, handle);
}
void kokkosp_begin_fence(const char* label, std::uint32_t device, std::uint64_t* handle) {
  Session* const active = session();
  *handle = active == nullptr ? 0 : active->recorder.begin_fence(label, device);
}
void kokkosp_end_parallel_for(std::uint64_t handle) { on_kernel_end(handle); }
void kokkosp_end_parallel_reduce(std::uint64_t handle) { on_kernel_end(handle); }
void kokkosp_end_parallel_scan(std::uint64_t handle) { on_kernel_end(handle); }
void kokkosp_end_fence(std::uint64_t handle) { on_end(handle); }

void kokkosp_push_profile_region(const char* label) {
  if (Session* const active = session()) active->recorder.push_region(label);
}
void kokkosp_pop_profile_region() {
  if (Session* const active = session()) active->recorder.pop_region();
}

void kokkosp_begin_deep_copy(SpaceHandle to, const char* to_label, const void* target, SpaceHandle from,
                             const char* from_label, const void* source, std::uint64_t bytes) {
  if (Session* const active = session())
    active->recorder.begin_copy({to.name, to_label, target}, {from.name, from_label, source}, bytes);
}
void kokkosp_end_deep_copy() {
  if (Session* const active = session()) active->recorder.end_copy();
}

void kokkosp_allocate_data(SpaceHandle space, const char*, const void*, std::uint64_t bytes) {
  if (Session* const active = session()) active->recorder.allocate(space.name, bytes);
}
void kokkosp_deallocate_data(SpaceHandle space, const char*, const void*, std::uint64_t bytes) {
  if (Session* const active = session()) active->recorder.deallocate(space.name, bytes);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace heddle::perf
