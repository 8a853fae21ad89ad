// From the run of each rank, its share, to the one run that the profile holds.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "heddle/perf/profile.hpp"

namespace heddle::perf {

/// A share as bytes to send. Only the first few ranks keep their timelines.
std::string pack_share(Run share, int rank);
Run unpack_share(std::string_view bytes);

/// Work, bytes, threads and ceilings add up, and the run is verified if every share is. The plan's words and the counts
/// of simt are those of the rank with the most entries. An event's time is its mean over the ranks, and a rank is a
/// thread of the timeline.
Run merge_shares(const std::vector<Run>& shares);

}  // namespace heddle::perf
