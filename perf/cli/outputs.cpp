#include "heddle/perf/cli/outputs.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>

#include "heddle/core/error.hpp"
#include "heddle/perf/analyze/analysis_json.hpp"
#include "heddle/perf/cli/graphviz.hpp"
#include "heddle/perf/profile_json.hpp"
#include "heddle/perf/report/exports.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

Json document_with(const Profile& profile, const Analysis& analysis) {
  Json document = profile;
  if (std::any_of(profile.runs.begin(), profile.runs.end(), [](const Run& run) { return run.explained(); }))
    document["analysis"] = analysis_json(analysis);
  return document;
}

}  // namespace

Outputs::Outputs(const Arguments& arguments, const std::vector<std::string>& inputs)
    : arguments_(arguments),
      result_(arguments.output, inputs),
      saved_(arguments.save, inputs),
      page_(arguments.report, inputs),
      csv_(arguments.csv, inputs),
      timeline_(arguments.timeline, inputs),
      dot_(arguments.dot, inputs) {
  if (!arguments.report.empty()) require_chart_library();
  const std::vector<std::pair<const char*, const StagedFile*>> files{{"--save", &saved_},        {"--output", &result_},
                                                                     {"--report", &page_},       {"--csv", &csv_},
                                                                     {"--timeline", &timeline_}, {"--dot", &dot_}};
  for (auto file = files.begin(); file != files.end(); ++file) {
    if (file->second->is_standard_output()) terminal_ = stderr;
    for (auto later = file + 1; later != files.end(); ++later) {
      if (file->second->replaces_same_file_as(*later->second))
        throw InputError(fmt::format("{} and {} name the same file", file->first, later->first));
    }
  }
}

bool Outputs::wants_profile() const {
  return !(arguments_.save + arguments_.csv + arguments_.timeline + arguments_.dot + arguments_.report).empty();
}

void Outputs::write(const Profile& profile) {
  if (!wants_profile()) return;
  const Analysis analysis = analyze(profile);
  if (!arguments_.save.empty()) saved_.save(to_text(document_with(profile, analysis)));
  if (!arguments_.csv.empty()) csv_.save(csv_report(profile, analysis));
  if (!arguments_.timeline.empty()) timeline_.save(perfetto_timeline(profile, analysis));
  if (!arguments_.dot.empty()) dot_.save(dot_report(profile, analysis));
  if (!arguments_.report.empty()) page_.save(html_report(profile, analysis, Graphviz()));
}

Json document_of(const Profile& profile) { return document_with(profile, analyze(profile)); }

void complain(const std::string& message) { fmt::print(stderr, "heddle: {}\n", printable(message)); }

int status_of(const Profile& profile) {
  std::set<std::string> troubles;
  for (const Run& run : profile.runs) {
    if (run.failed) troubles.insert(run.backend + " failed: " + *run.failed);
    if (!run.failed && !run.sound()) troubles.insert(run.backend + " " + run.variant + " is wrong: " + run.mismatch);
  }
  for (const std::string& trouble : troubles) complain(trouble);
  return troubles.empty() ? 0 : 1;
}

}  // namespace heddle::perf
