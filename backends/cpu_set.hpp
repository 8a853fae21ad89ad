// The processors that this process may use, and how they share the machine's caches.
#pragma once

#include <set>
#include <string>

#include "heddle/backends/host_machine.hpp"

namespace heddle::detail {

/// The CPUs that any thread of this process may run on. One thread's would not do: OpenMP binds each to a few.
std::set<int> usable_cpus();

/// The caches of some CPUs, from a folder laid out as /sys/devices/system/cpu is. The name is left empty.
HostProcessor caches_of(const std::set<int>& cpus, const std::string& folder);

}  // namespace heddle::detail
