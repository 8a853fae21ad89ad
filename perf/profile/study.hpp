// What a study concludes from its runs, in a form that every report can show.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace heddle::perf {

struct Finding {
  std::string claim;
  std::string outcome;   ///< holds, holds in part, does not hold, or not tested
  std::string evidence;  ///< the study's own figures, in sentences
};

struct Series {
  std::string name;
  std::vector<std::optional<double>> values;  ///< one for each category
};

/// Points out one figure of a heat map.
struct Mark {
  std::string label;
  int category = 0;
  int series = 0;
};

/// A table of figures, which the page draws as a chart.
struct Chart {
  std::string title;
  std::string kind;   ///< bars, stacked, lines, or heat: a map with a row for each series
  std::string basis;  ///< measured, counted, modelled, or predicted: by a model that was calibrated on the machine
  std::string category_title;
  std::string value_title;  ///< with its unit
  bool logarithmic = false;
  std::vector<std::string> categories;
  std::vector<Series> series;
  std::optional<std::string> series_title{};  ///< of a heat map's rows
  std::optional<std::vector<Mark>> marks{};
};

struct Study {
  std::string title;
  std::vector<std::string> method;  ///< paragraphs
  std::vector<Chart> charts;
  std::vector<Finding> findings;
};

}  // namespace heddle::perf
