// The edit workload: the fewest insertions, deletions and substitutions that turn one sequence into another.
#include "heddle/perf/workloads/wavefront/pairs/comparison.hpp"

namespace heddle::perf {

Workload edit_workload() { return comparison_workload(Measure::edit, "edit", "edit (Levenshtein) distance"); }

}  // namespace heddle::perf
