// The tiling study's charts and findings.
#include <algorithm>
#include <cmath>
#include <functional>
#include <set>

#include <fmt/format.h>

#include "heddle/perf/studies/outcome.hpp"
#include "heddle/perf/studies/tiling_results.hpp"

namespace heddle::perf {
namespace {

const char* sweep_basis(const std::string& backend) { return is_emulated(backend) ? "modelled" : "measured"; }

std::vector<int> sides_in(const TilingCase& swept, int SweepRow::*side) {
  std::set<int> sides;
  for (const SweepRow& row : swept.rows) {
    if (row.kind == "plane") sides.insert(row.*side);
  }
  return {sides.begin(), sides.end()};
}

int nearest_side(const std::vector<int>& sides, int side) {
  const auto distance = [&](int other) { return std::abs(std::log(1.0 * other / side)); };
  return static_cast<int>(
      std::min_element(sides.begin(), sides.end(), [&](int a, int b) { return distance(a) < distance(b); }) -
      sides.begin());
}

using CaseFigure = std::function<std::optional<double>(const TilingCase&)>;

// The claim holds on a backend if the figure lies in [least, most] for every case.
Finding bounded_finding(const std::string& claim, const std::string& figures, const std::vector<std::string>& backends,
                        const std::vector<TilingCase>& cases, const CaseFigure& figure_of, double least, double most) {
  std::vector<std::pair<std::string, Test>> tests;
  for (const std::string& backend : backends) {
    std::vector<std::pair<double, std::string>> found;
    for (const TilingCase& swept : cases) {
      const std::optional<double> value = swept.backend == backend ? figure_of(swept) : std::nullopt;
      if (value) found.emplace_back(*value, swept.name());
    }
    if (found.empty()) continue;
    std::sort(found.begin(), found.end());
    const auto within = static_cast<std::size_t>(std::count_if(
        found.begin(), found.end(), [&](const auto& each) { return each.first >= least && each.first <= most; }));
    tests.emplace_back(
        backend, Test{within == found.size(),
                      fmt::format("{} of {} loops, from {:.2f} ({}) to {:.2f} ({})", within, found.size(),
                                  found.front().first, found.front().second, found.back().first, found.back().second)});
  }
  return finding_from(claim, figures, tests);
}

}  // namespace

std::vector<Chart> plane_charts(const TilingCase& swept) {
  const std::vector<int> widths = sides_in(swept, &SweepRow::width);
  const std::vector<int> heights = sides_in(swept, &SweepRow::height);
  if (widths.empty()) return {};
  Chart found{"", "heat", sweep_basis(swept.backend), "tile width", "time, ms", true, {}, {}, "tile height"};
  for (const int width : widths) found.categories.push_back(std::to_string(width));
  for (const int height : heights)
    found.series.push_back({std::to_string(height), std::vector<std::optional<double>>(widths.size())});
  std::vector<Mark>& marks = found.marks.emplace();
  for (const auto& [kind, label] : {std::pair{"model", "nearest the model's choice"}, {"best", "the sweep's best"}}) {
    if (const SweepRow* const row = swept.find(kind)) {
      marks.push_back({fmt::format("{}, {}x{}", label, row->width, row->height), nearest_side(widths, row->width),
                       nearest_side(heights, row->height)});
    }
  }

  Chart predicted = found;
  if (!is_emulated(swept.backend)) predicted.basis = "predicted";
  const std::string where = fmt::format("{} {} on {}", swept.loop, swept.size, swept.backend);
  found.title = where + (is_emulated(swept.backend) ? ", by the emulator's model" : ", measured");
  predicted.title = where + ", as the tile model predicts";
  for (const SweepRow& row : swept.rows) {
    if (row.kind != "plane") continue;
    const int column = nearest_side(widths, row.width);
    const int series = nearest_side(heights, row.height);
    found.series[series].values[column] = 1e3 * row.seconds;
    predicted.series[series].values[column] = 1e3 * row.predicted_seconds;
  }
  return {found, predicted};
}

std::vector<Chart> summary_charts(const std::string& backend, const std::vector<TilingCase>& cases) {
  const std::vector<std::pair<std::string, std::string>> rivals{{"best", "sweep's best"},
                                                                {"described", "uncalibrated"},
                                                                {"square", "best square"},
                                                                {"fixed", "32x32"},
                                                                {"diagonals", "diagonals"}};
  Chart others{"Other tilings against the model's on " + backend,
               "bars",
               sweep_basis(backend),
               "loop",
               "time over the model's tile's",
               true,
               {},
               {}};
  Chart times{"The model's tile on " + backend,
              "bars",
              sweep_basis(backend),
              "loop",
              is_emulated(backend) ? "predicted time over the emulator's" : "predicted time over measured",
              false,
              {},
              {{"prediction", {}}}};
  for (const auto& rival : rivals) others.series.push_back({rival.second, {}});
  for (const TilingCase& swept : cases) {
    if (swept.backend != backend) continue;
    others.categories.push_back(swept.name());
    for (std::size_t rival = 0; rival < rivals.size(); ++rival)
      others.series[rival].values.push_back(swept.ratio(rivals[rival].first, "model"));
    const SweepRow* const chosen = swept.find("model");
    times.categories.push_back(swept.name() + (chosen ? fmt::format(": {}x{}", chosen->width, chosen->height) : ""));
    times.series[0].values.push_back(swept.predicted_over_found());
  }
  return {others, times};
}

std::vector<Finding> tiling_findings(const std::vector<std::string>& backends, const std::vector<TilingCase>& cases) {
  const auto over = [](const char* kind, const char* other) {
    return [=](const TilingCase& swept) { return swept.ratio(kind, other); };
  };
  const auto finding = [&](const char* claim, const char* figures, const CaseFigure& figure_of, double least,
                           double most) {
    return bounded_finding(claim, figures, backends, cases, figure_of, least, most);
  };
  return {finding("The model's tile runs within 5% of the best that a sweep finds.", "Its time over the best's",
                  over("model", "best"), 0, 1.05),
          finding("The model predicts its tile's time within 15%.", "The prediction over that time",
                  &TilingCase::predicted_over_found, 0.85, 1.15),
          finding("A calibration takes under half a second.", "The longest's seconds", &TilingCase::calibration_seconds,
                  0, 0.5),
          finding("The model's tile beats untiled diagonals.", "Their time over its, which must pass 1.05",
                  over("diagonals", "model"), 1.05, HUGE_VAL),
          finding("The model's tile beats a fixed tile of 32x32.", "That tile's time over its, which must pass 1.05",
                  over("fixed", "model"), 1.05, HUGE_VAL),
          finding("The model's tile beats the best square tile.", "That tile's time over its, which must pass 1.05",
                  over("square", "model"), 1.05, HUGE_VAL)};
}

}  // namespace heddle::perf
