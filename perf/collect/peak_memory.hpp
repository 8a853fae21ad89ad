// How far an action raises the process's resident memory, by the kernel's own high-water mark.
#pragma once

#include <functional>
#include <optional>

namespace heddle::perf {

/// In bytes; nothing where the system does not let the mark be reset.
std::optional<double> peak_bytes_added(const std::function<void()>& action);

}  // namespace heddle::perf
