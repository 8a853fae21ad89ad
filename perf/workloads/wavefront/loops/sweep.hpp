// Times a loop over the plane of tiles, beside the model.
#pragma once

#include <vector>

#include "heddle/perf/workloads/wavefront/loops/loop.hpp"
#include "heddle/perf/workloads/wavefront/loops/sweep_rows.hpp"

namespace heddle::perf {

/// Checks each result, and throws Error for a wrong one. Under simt the times are modelled.
std::vector<SweepRow> sweep_tiles(const Request& request, Loop& loop);

}  // namespace heddle::perf
