// What the command tells the distributed worker that it becomes, through the environment.
#pragma once

namespace heddle::perf {

/// How many ranks the launcher has started.
inline constexpr const char* launched_variable = "HEDDLE_LAUNCHED_RANKS";

/// "PID DESCRIPTOR": the child in which the command carries on once the worker has closed that descriptor. The worker
/// then waits for it, and ends with its status.
inline constexpr const char* successor_variable = "HEDDLE_SUCCESSOR";

}  // namespace heddle::perf
