#include "heddle/backends/host_machine.hpp"

#include <algorithm>
#include <bitset>
#include <cctype>
#include <cstdint>
#include <cstdlib>
#include <fstream>

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

namespace heddle::detail {
namespace {

// Typical of server cores; used where a container hides /sys.
constexpr std::size_t usual_core_cache = std::size_t{512} << 10;
constexpr std::size_t usual_last_cache = std::size_t{32} << 20;

std::string first_line(const std::string& path, const std::string& prefix = "") {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.compare(0, prefix.size(), prefix) == 0) return line.substr(prefix.size());
  }
  return "";
}

std::size_t number_in(const std::string& path) { return std::strtoull(first_line(path).c_str(), nullptr, 10); }

int bits_in(const std::string& hexadecimal) {
  std::size_t bits = 0;
  for (const char digit : hexadecimal) {
    if (std::isxdigit(digit) != 0) bits += std::bitset<4>(std::stoul(std::string(1, digit), nullptr, 16)).count();
  }
  return static_cast<int>(bits);
}

// sysconf also knows cache sizes, but on AMD it adds up caches that no one core can reach.
HostProcessor read_processor() {
  const int online = std::max(1, static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN)));
  HostProcessor processor{first_line("/proc/cpuinfo", "model name\t: "), usual_core_cache, usual_last_cache, online, 1};
  if (processor.name.empty()) processor.name = "CPU";
  for (int index = 0;; ++index) {
    const std::string cache = "/sys/devices/system/cpu/cpu0/cache/index" + std::to_string(index) + "/";
    const std::size_t bytes = number_in(cache + "size") << 10;
    if (bytes == 0) break;
    if (number_in(cache + "level") == 2) processor.core_cache_bytes = bytes;
    processor.last_cache_bytes = bytes;
    processor.last_cache_sharers = std::max(1, bits_in(first_line(cache + "shared_cpu_map")));
  }
  processor.last_caches = std::max(1, online / processor.last_cache_sharers);
  return processor;
}

}  // namespace

const HostProcessor& host_processor() {
  static const HostProcessor processor = read_processor();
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
