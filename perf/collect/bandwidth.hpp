// The rate at which a backend reads memory, for a process that has it alone or for several that share it.
#pragma once

#include <functional>
#include <optional>

#include "heddle/perf/protocol.hpp"

namespace heddle::perf {

struct MemorySharers {
  int count = 1;  ///< the processes that read the same memory, among which the array is divided
  /// Waits for every process that measures, and tells whether all passed true.
  std::function<bool(bool)> all = [](bool own) { return own; };
};

/// This process's share, in bytes a second, while all read at once. Nothing if there is no room for the array.
std::optional<double> bandwidth_of(const Request& request, const MemorySharers& sharers = {});

}  // namespace heddle::perf
