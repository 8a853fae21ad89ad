// Profiles as text for a terminal of 100 columns.
#pragma once

#include <string>
#include <vector>

#include "heddle/perf/analyze/analysis.hpp"
#include "heddle/perf/profile.hpp"

namespace heddle::perf {

/// All that a profile holds. The others here are its parts.
std::string profile_report(const Profile& profile);

/// The runs of one workload on one input: a table of the timed ones, a table of the emulated ones, and notes.
std::string run_report(const Profile& profile);

/// What the emulated runs executed, kernel by kernel; empty if there are none.
std::string counts_report(const Profile& profile);

/// What the ranks of each distributed run held, sent and waited for; empty if there are none.
std::string ranks_report(const Profile& profile);

/// What a traced program executed.
std::string trace_report(const Counts& counts);

/// The figures of --mic; empty if there are none.
std::string mic_report(const Profile& profile);

/// A profiled program's regions, copies and memory.
std::string activity_report(const Activity& activity);

/// Where the time of each explained run goes, and what holds it back; empty if there are none.
std::string analysis_report(const Profile& profile, const Analysis& analysis);

/// The cases of one backend.
std::string bench_report(const std::vector<BenchCase>& cases);

std::string study_report(const Study& study);

/// A device, its threads and its ceilings.
std::string describe_platform(const std::string& backend, const Platform& platform);

/// "yes", "NO", or why there is no verdict.
std::string verdict_of(const Run& run);

/// The backend, after the saved profile that the run came from if there are several.
std::string place_of(const Run& run);

/// A kernel's label within `width` columns, less Heddle's own prefix.
std::string short_label(const std::string& label, std::size_t width);

}  // namespace heddle::perf
