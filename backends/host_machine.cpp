#include "heddle/backends/host_machine.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <vector>

#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "heddle/backends/cpu_set.hpp"

namespace heddle::detail {
namespace {

// Typical of server cores; used where a container hides /sys.
constexpr std::size_t usual_core_cache = std::size_t{512} << 10;
constexpr std::size_t usual_last_cache = std::size_t{32} << 20;

constexpr int most_cpus = 8192;  // the most that Linux can be built for

std::string first_line(const std::string& path, const std::string& prefix = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.compare(0, prefix.size(), prefix) == 0) return line.substr(prefix.size());
  }
  return "";
}

std::size_t number_in(const std::string& path) { return std::strtoull(first_line(path).c_str(), nullptr, 10); }

}  // namespace

std::set<int> usable_cpus() {
  std::set<int> cpus;
  std::vector<pid_t> threads{0};
  std::error_code hidden;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", hidden))
    threads.push_back(std::stoi(task.path().filename()));
  for (const pid_t thread : threads) {
    std::array<cpu_set_t, most_cpus / CPU_SETSIZE> mask{};
    if (sched_getaffinity(thread, sizeof mask, mask.data()) != 0) continue;
    for (int cpu = 0; cpu < most_cpus; ++cpu) {
      if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.insert(cpu);
    }
  }
  return cpus;
}

// sysconf also knows cache sizes, but on AMD it adds up caches that no one core can reach.
HostProcessor caches_of(const std::set<int>& cpus, const std::string& folder) {
  const auto file = [&](int cpu, int index, const char* name) {
    return folder + "/cpu" + std::to_string(cpu) + "/cache/index" + std::to_string(index) + "/" + name;
  };
  HostProcessor processor{"", usual_core_cache, usual_last_cache, 1, 1};
  if (cpus.empty()) return processor;
  int last = 0;
  for (int index = 0;; ++index) {
    const std::size_t bytes = number_in(file(*cpus.begin(), index, "size")) << 10;
    if (bytes == 0) break;
    if (number_in(file(*cpus.begin(), index, "level")) == 2) processor.core_cache_bytes = bytes;
    processor.last_cache_bytes = bytes;
    last = index;
  }
  std::set<std::string> instances;
  for (const int cpu : cpus) instances.insert(first_line(file(cpu, last, "shared_cpu_map")));
  processor.last_caches = static_cast<int>(instances.size());
  processor.last_cache_sharers = static_cast<int>((cpus.size() - 1) / instances.size() + 1);
  return processor;
}

const HostProcessor& host_processor() {
  static const HostProcessor processor = [] {
    HostProcessor found = caches_of(usable_cpus(), "/sys/devices/system/cpu");
    found.name = first_line("/proc/cpuinfo", "model name\t: ");
    if (found.name.empty()) found.name = "CPU";
    return found;
  }();
  return processor;
}

std::size_t host_memory_bytes() {
  auto bytes = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) == 0) bytes = std::min<std::size_t>(bytes, limit.rlim_cur);
  // A batch system sets its limit on the job's group, which may be any ancestor of this process's.
  for (std::string group = first_line("/proc/self/cgroup", "0::");; group.erase(group.rfind('/'))) {
    const std::size_t allowed = number_in("/sys/fs/cgroup" + group + "/memory.max");
    if (allowed != 0) bytes = std::min(bytes, allowed);
    if (group.find('/') == std::string::npos) return bytes;
  }
}

void advise_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  constexpr std::uintptr_t huge_page = std::uintptr_t{2} << 20;
  const auto address = reinterpret_cast<std::uintptr_t>(start);
  const std::uintptr_t first = (address + huge_page - 1) / huge_page * huge_page;
  const std::uintptr_t last = (address + bytes) / huge_page * huge_page;
  if (first < last) madvise(reinterpret_cast<void*>(first), last - first, MADV_HUGEPAGE);
#endif
}

}  // namespace heddle::detail
