// One long table, as R, pandas and pivot tables want it: a row is one figure, or one sentence.
#include <algorithm>
#include <cmath>
#include <string_view>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "heddle/perf/profile_json.hpp"
#include "heddle/perf/report/exports.hpp"
#include "heddle/perf/report/figures.hpp"
#include "heddle/perf/report/mic_exports.hpp"

namespace heddle::perf {
namespace {

constexpr const char* csv_heading =
    "run,title,workload,input,backend,variant,precision,threads,machine,source,status,"
    "part,name,within,figure,value,unit,basis,text\n";

// A spreadsheet runs a cell that starts with one of four signs, even a quoted one, unless an apostrophe comes first.
std::string csv_cell(std::string text) {
  const auto is_control = [](unsigned char c) { return (c < ' ' && c != '\n' && c != '\t') || c == 0x7F; };
  std::replace_if(text.begin(), text.end(), is_control, '?');
  const std::size_t first = text.find_first_not_of(" \t\n");
  if (first != std::string::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos)
    text.insert(0, "'");
  if (text.find_first_of(",;\"\t\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char c : text) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string csv_cells(const std::vector<std::string>& texts) {
  std::string cells;
  for (const std::string& text : texts) cells += csv_cell(text) + ",";
  return cells;
}

// The columns up to `status`, which say whose figure a row is.
struct Owner {
  std::string run{}, title{}, workload{}, input{}, backend{}, variant{}, precision{}, threads{}, machine{}, source{},
      status{};

  std::string cells() const {
    return csv_cells({run, title, workload, input, backend, variant, precision, threads, machine, source, status});
  }
};

class CsvRows {
 public:
  void start(const Owner& owner) { owner_ = owner.cells(); }

  void add(const Part& part) {
    const std::string head = head_of(part);
    for (const Figure& figure : part.figures) {
      const bool uncalibrated = figure.basis == Basis::uncalibrated;
      text_ += fmt::format("{}{},{},{},{},{}\n", head, csv_cell(figure.name), figure.value, figure.unit,
                           basis_name(uncalibrated ? Basis::modelled : figure.basis),
                           uncalibrated ? "uncalibrated" : csv_cell(part.text));
    }
  }

  void say(const Part& part, const std::string& what, const std::string& sentence, const std::string& basis = "") {
    if (!sentence.empty()) text_ += head_of(part) + csv_cells({what, "", "", basis}) + csv_cell(sentence) + "\n";
  }

  /// The JSON library turns bytes that are not UTF-8 into U+FFFD.
  std::string text() const { return Json::parse(to_text(Json(text_))).get<std::string>(); }

 private:
  std::string head_of(const Part& part) const { return owner_ + csv_cells({part.kind, part.name, part.within}); }

  std::string text_ = csv_heading;
  std::string owner_;
};

Owner owner_of(const Profile& profile, const Analysis& analysis, std::size_t index) {
  const Run& run = profile.runs[index];
  return {std::to_string(index + 1),
          analysis.runs[index].title,
          run.workload,
          fmt::format("{}", fmt::join(run.inputs, " ")),
          run.backend,
          run.variant,
          run.precision,
          run.platform.threads > 0 ? std::to_string(run.platform.threads) : "",
          run.platform.machine.value_or(""),
          run.source.value_or(""),
          status_name(run)};
}

void add_run_rows(CsvRows& rows, const Run& run, const RunAnalysis& analysis) {
  const Part whole{"run", ""};
  rows.say(whole, "device", run.platform.device);
  rows.say(whole, "chosen", run.chosen.value_or(""));
  rows.say(whole, "reason", run.failed.value_or(run.declined.value_or(run.mismatch)));
  for (const auto& [name, value] : run.options) rows.say({"option", name}, "value", value);
  for (const Part& part : parts_of(run, analysis)) {
    rows.add(part);
    if (!part.verdict) continue;
    rows.say(part, "verdict", part.verdict->cause, analysis.basis);
    rows.say(part, "evidence", part.verdict->evidence, analysis.basis);
    rows.say(part, "advice", part.verdict->advice, analysis.basis);
  }
  for (const Part& part : mic_parts(run)) rows.add(part);
}

void add_contrast_rows(CsvRows& rows, const Profile& profile, const Analysis& analysis) {
  for (const PayOff& pay_off : analysis.pay_offs) {
    rows.start(owner_of(profile, analysis, pay_off.gpu_run));
    const Basis basis = std::max(basis_of_times(profile.runs[pay_off.gpu_run]), Basis::modelled);
    Part part{"pay_off", analysis.runs[pay_off.cpu_run].title};
    part.add("repeats", pay_off.repeats, "", basis);
    rows.add(part);
    if (!pay_off.repeats) rows.say(part, "repeats", "never", "modelled");
  }
  for (const Scaling& scaling : analysis.scalings) {
    for (const ScalingPoint& point : scaling.points) {
      Owner owner{"", scaling.title};
      owner.threads = std::to_string(point.threads);
      rows.start(owner);
      Part part{"scaling", ""};
      part.add("seconds", point.seconds, "s", Basis::measured);
      part.add("speedup", point.speedup, "", Basis::measured);
      part.add("efficiency", point.efficiency, "share", Basis::measured);
      rows.add(part);
    }
  }
  rows.start({});
  for (const std::string& sentence : analysis.contrast) rows.say({"contrast", ""}, "sentence", sentence);
}

void add_case_rows(CsvRows& rows, const BenchCase& each) {
  std::vector<PeerTime> entrants{
      {"heddle", each.platform.heddle, "", each.seconds, each.plan_seconds, each.verified, each.quality}};
  entrants.insert(entrants.end(), each.peers.begin(), each.peers.end());
  for (const PeerTime& entrant : entrants) {
    const bool ours = &entrant == entrants.data();
    rows.start({"", "", each.workload, each.input, each.backend, ours ? each.variant : entrant.path, each.precision,
                std::to_string(each.platform.threads), each.platform.machine.value_or(""), "",
                entrant.verified ? "verified" : "wrong"});
    Part part{"case", entrant.name};
    part.add("seconds", entrant.seconds.median, "s", Basis::measured);
    part.add("min_seconds", entrant.seconds.min, "s", Basis::measured);
    part.add("max_seconds", entrant.seconds.max, "s", Basis::measured);
    part.add("plan_seconds", entrant.plan_seconds, "s", Basis::measured);
    part.add(each.quality_name.value_or("quality"), entrant.quality, "", Basis::counted);
    if (ours && each.bytes > 0) part.add("bytes", each.bytes, "B", Basis::modelled);
    if (ours) part.add("plan_peak_bytes", each.plan_peak_bytes, "B", Basis::measured);
    rows.add(part);
    rows.say(part, "version", entrant.version);
  }
}

void add_study_rows(CsvRows& rows, const Study& study) {
  rows.start({"", study.title});
  for (const Finding& finding : study.findings) {
    rows.say({"finding", finding.claim}, "outcome", finding.outcome);
    rows.say({"finding", finding.claim}, "evidence", finding.evidence);
  }
  for (const Chart& chart : study.charts) {
    rows.start({"", chart.title});
    for (const Series& series : chart.series) {
      for (std::size_t index = 0; index < std::min(series.values.size(), chart.categories.size()); ++index) {
        Part part{"chart", series.name, chart.categories[index]};
        part.add(chart.value_title, series.values[index], "", basis_of_chart(chart));
        rows.add(part);
      }
    }
  }
}

}  // namespace

std::string csv_report(const Profile& profile, const Analysis& analysis) {
  CsvRows rows;
  if (profile.study) add_study_rows(rows, *profile.study);
  for (std::size_t index = 0; index < profile.runs.size(); ++index) {
    rows.start(owner_of(profile, analysis, index));
    add_run_rows(rows, profile.runs[index], analysis.runs[index]);
  }
  add_contrast_rows(rows, profile, analysis);
  for (const BenchCase& each : profile.cases) add_case_rows(rows, each);
  return rows.text();
}

}  // namespace heddle::perf
