// What the tiling study keeps of each sweep.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heddle/perf/profile.hpp"
#include "heddle/perf/workloads/wavefront/loops/sweep_rows.hpp"

namespace heddle::perf {

struct TilingCase {
  std::string backend;
  std::string loop;
  std::string shape;  ///< in a word
  std::string size;   ///< ROWSxCOLUMNS
  std::vector<SweepRow> rows;

  std::string name() const { return loop + ", " + shape; }
  const SweepRow* find(const std::string& kind) const;
  /// The time of one kind of row over that of another.
  std::optional<double> ratio(const std::string& kind, const std::string& over) const;
  /// For the model's tile, straight after its calibration: the median of a few.
  std::optional<double> predicted_over_found() const;
  std::optional<double> calibration_seconds() const;
};

/// Two for a case: the times that were found over the plane, and those that were predicted.
std::vector<Chart> plane_charts(const TilingCase& swept);

/// Two for a backend: the model's tile against the others, and its prediction.
std::vector<Chart> summary_charts(const std::string& backend, const std::vector<TilingCase>& cases);

std::vector<Finding> tiling_findings(const std::vector<std::string>& backends, const std::vector<TilingCase>& cases);

}  // namespace heddle::perf
