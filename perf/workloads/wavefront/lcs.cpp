// The lcs workload: the longest common subsequence of two sequences.
#include "heddle/perf/workloads/wavefront/pairs/comparison.hpp"

namespace heddle::perf {

Workload lcs_workload() { return comparison_workload(Measure::lcs, "lcs", "longest common subsequence"); }

}  // namespace heddle::perf
