// MiC's part of the page and of the CSV file.
#pragma once

#include "heddle/perf/profile/json.hpp"
#include "heddle/perf/report/exports.hpp"
#include "heddle/perf/report/figures.hpp"

namespace heddle::perf {

/// For each run, its main kernels, cut down to what the page draws; null for a run without MiC's figures.
std::vector<Json> mic_page_data(const Profile& profile, const GraphLayout& lay_out);

/// Of the kinds mic, branch, loop and access.
std::vector<Part> mic_parts(const Run& run);

}  // namespace heddle::perf
