// Counts what a worker's kernels execute under the simt library, by their Kokkos labels.
#pragma once

#include <functional>

#include "heddle/perf/profile.hpp"

namespace heddle::perf {

/// Stops the counting, so that loading and planning run at full speed and stay out of the counts. Throws Error if the
/// simt library is not loaded.
void pause_counting();

Counts count_kernels(const std::function<void()>& action);

}  // namespace heddle::perf
