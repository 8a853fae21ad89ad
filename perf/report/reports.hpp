// Profiles as text for a terminal.
#pragma once

#include <string>
#include <vector>

#include "heddle/perf/profile.hpp"

namespace heddle::perf {

/// The runs of one workload on one input: a table of the timed ones, a table of the emulated ones, and notes.
std::string run_report(const Profile& profile);

/// What the emulated runs executed, kernel by kernel; empty if there are none.
std::string counts_report(const Profile& profile);

/// What a traced program executed.
std::string trace_report(const Counts& counts);

/// The cases of one backend.
std::string bench_report(const std::vector<BenchCase>& cases);

/// A device, its threads and its bandwidth.
std::string describe_platform(const std::string& backend, const Platform& platform);

/// "yes", "NO", or why there is no verdict.
std::string verdict_of(const Run& run);

}  // namespace heddle::perf
