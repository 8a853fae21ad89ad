// Profiles as JSON, for the user and between a worker and the command.
#pragma once

#include "heddle/perf/profile.hpp"
#include "heddle/perf/profile/json.hpp"

namespace heddle::perf {

HEDDLE_DECLARE_JSON(Counts)
/// Reading throws InputError if a number that stands for a block, a line or the like names none.
HEDDLE_DECLARE_JSON(Mic)
HEDDLE_DECLARE_JSON(Activity)
HEDDLE_DECLARE_JSON(Ceilings)
HEDDLE_DECLARE_JSON(CpuCounters)
HEDDLE_DECLARE_JSON(NsightKernel)
HEDDLE_DECLARE_JSON(Ranks)
HEDDLE_DECLARE_JSON(Study)
HEDDLE_DECLARE_JSON(Run)
HEDDLE_DECLARE_JSON(BenchCase)
/// Reading throws InputError for a schema newer than this release's.
HEDDLE_DECLARE_JSON(Profile)

/// Indented text with a final line end. Bytes that are not UTF-8, as a file's name may hold, become U+FFFD.
std::string to_text(const Json& json);

}  // namespace heddle::perf
