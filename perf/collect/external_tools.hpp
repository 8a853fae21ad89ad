// Runs a process under Callgrind or Nsight Compute, and reads what they leave in a folder.
#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "heddle/perf/profile/activity.hpp"

namespace heddle::perf {

/// The words that put the command after them under Callgrind, which leaves its dumps and logs in the folder.
std::vector<std::string> plain_callgrind_command(const std::string& folder);

/// The same, modelling this machine's caches, from when a probe starts.
std::vector<std::string> callgrind_command(const std::string& folder);

/// Callgrind's options for the caches that a folder like /sys/devices/system/cpu/cpu0/cache describes.
std::vector<std::string> callgrind_cache_options(const std::string& caches);

/// Why Callgrind could not run the process, if its logs say.
std::optional<std::string> callgrind_trouble(const std::string& folder);

/// The same for Nsight Compute. With `labelled_only`, kernels that Heddle's recorder has not labelled are left out.
std::vector<std::string> nsight_command(const std::string& folder, bool labelled_only);
std::string nsight_log(const std::string& folder);

/// Each process's kernels, from Nsight Compute's log. Throws Error if it reports an error or cannot be understood.
std::map<std::int64_t, std::vector<NsightKernel>> read_nsight(std::istream& log);

}  // namespace heddle::perf
