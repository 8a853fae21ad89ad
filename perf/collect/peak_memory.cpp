#include "heddle/perf/collect/peak_memory.hpp"

#include <fstream>
#include <string>

#include <malloc.h>

namespace heddle::perf {
namespace {

std::optional<double> status_bytes(const std::string& key) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.rfind(key, 0) == 0) return 1024 * std::stod(line.substr(key.size()));
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> peak_bytes_added(const std::function<void()>& action) {
  malloc_trim(0);  // memory that is free but resident would be reused unseen
  const bool reset = static_cast<bool>(std::ofstream("/proc/self/clear_refs") << "5" << std::flush);
  const std::optional<double> before = status_bytes("VmRSS:");
  action();
  const std::optional<double> peak = status_bytes("VmHWM:");
  if (!reset || !before || !peak) return std::nullopt;
  return *peak - *before;
}

}  // namespace heddle::perf
