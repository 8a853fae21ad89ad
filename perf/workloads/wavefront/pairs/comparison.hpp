// The lcs and edit workloads, which differ only in what they measure.
#pragma once

#include "heddle/perf/workloads/wavefront/pairs/verify.hpp"
#include "heddle/perf/workloads/workload.hpp"

namespace heddle::perf {

Workload comparison_workload(Measure measure, const std::string& name, const std::string& summary);

}  // namespace heddle::perf
