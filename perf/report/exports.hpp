// Profiles as files for other programs: a browser, a spreadsheet and Perfetto. docs/reports.md describes each.
// `analysis` is the profile's own.
#pragma once

#include <functional>
#include <string>

#include "heddle/perf/analyze/analysis.hpp"

namespace heddle::perf {

/// Throws InputError, saying what to install, if this build cannot make a page. Call it before any long work.
void require_chart_library();

/// From a graph in DOT to what `dot -Tjson0` makes of it. Throws Error, whose words the page gives in its place.
using GraphLayout = std::function<std::string(const std::string&)>;

/// One HTML file that needs no other. Throws as require_chart_library does.
std::string html_report(const Profile& profile, const Analysis& analysis, const GraphLayout& lay_out);

/// The flow graph of each kernel that has MiC's figures, for Graphviz.
std::string dot_report(const Profile& profile, const Analysis& analysis);

/// A row for each figure, with its unit and its basis.
std::string csv_report(const Profile& profile, const Analysis& analysis);

/// JSON in Chrome's trace event format, with a process for each run.
std::string perfetto_timeline(const Profile& profile, const Analysis& analysis);

}  // namespace heddle::perf
