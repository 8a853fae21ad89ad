// The ordinary programs of the MiC study, with generated inputs.
#pragma once

#include <vector>

#include "heddle/perf/studies/lab.hpp"

namespace heddle::perf {

/// gzip, sort and the C compiler: those that are installed and ran to their end.
std::vector<Mic> characterize_ordinary_programs(Lab& lab);

}  // namespace heddle::perf
