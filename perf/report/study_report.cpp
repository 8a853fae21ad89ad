#include <cmath>

#include "heddle/perf/report/reports.hpp"
#include "heddle/perf/report/table.hpp"

namespace heddle::perf {
namespace {

std::string value_text(const Series& series, std::size_t category) {
  const std::optional<double> value = category < series.values.size() ? series.values[category] : std::nullopt;
  if (!value) return "-";
  const double size = std::abs(*value);
  if (size >= 1e7 || (size != 0 && size < 0.1)) return fmt::format("{:.3g}", *value);
  return *value == std::floor(*value) ? fmt::format("{:.0f}", *value) : figure(*value);
}

// A heat map's marks get a sign each, which a line below the table explains.
std::string chart_table(const Chart& chart) {
  const std::string signs = "*+#";
  std::vector<Mark> marks = chart.marks.value_or(std::vector<Mark>{});
  marks.resize(std::min(marks.size(), signs.size()));
  std::vector<std::string> headings{chart.category_title + (chart.series_title ? " \\ " + *chart.series_title : "")};
  for (const Series& series : chart.series) headings.push_back(series.name);
  Table table(headings, 1);
  for (std::size_t category = 0; category < chart.categories.size(); ++category) {
    std::vector<std::string> cells{chart.categories[category]};
    for (const Series& series : chart.series) {
      std::string cell;
      for (std::size_t mark = 0; mark < marks.size(); ++mark) {
        if (marks[mark].category == static_cast<int>(category) && marks[mark].series == &series - chart.series.data())
          cell += signs[mark];
      }
      cells.push_back(cell + value_text(series, category));
    }
    table.add(cells);
  }
  std::string text = wrapped(fmt::format("{}: {} ({})", chart.title, chart.value_title, chart.basis)) + table.text();
  for (std::size_t mark = 0; mark < marks.size(); ++mark)
    text += wrapped(fmt::format("{} {}", signs[mark], marks[mark].label));
  return text;
}

}  // namespace

std::string study_report(const Study& study) {
  std::string text = wrapped(study.title);
  for (const std::string& paragraph : study.method) text += "\n" + wrapped(paragraph);
  for (const Chart& chart : study.charts) text += "\n" + chart_table(chart);
  for (const Finding& finding : study.findings)
    text +=
        "\n" + wrapped(fmt::format("[{}] {}", finding.outcome, finding.claim)) + "  " + hanging(finding.evidence, 2);
  return text;
}

}  // namespace heddle::perf
