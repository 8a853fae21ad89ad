// A run's figures in one flat form. The CSV file and the page both read it, so they agree on each value and its basis.
#pragma once

#include <string>
#include <vector>

#include "heddle/perf/analyze/analysis.hpp"

namespace heddle::perf {

/// An uncalibrated figure is a modelled GPU time, or follows from one, and its model has not met the hardware.
enum class Basis { measured, counted, modelled, uncalibrated };

struct Figure {
  std::string name;
  double value;
  const char* unit;
  Basis basis;
};

/// The run itself, or one thing in it.
struct Part {
  std::string kind;  ///< run, kernel, region, fence, copy, memory, line or rank
  std::string name;
  std::string within{};  ///< a line's kernel, or the region round a region or a fence
  std::string text{};    ///< a line's source, or a copy's direction
  std::optional<Verdict> verdict{};
  std::vector<Figure> figures{};

  /// Leaves out what is absent or not finite, as a ratio over zero is.
  void add(std::string figure, std::optional<double> value, const char* unit, Basis basis);
};

/// The run comes first, and kernels are in the order of their times, the longest first.
std::vector<Part> parts_of(const Run& run, const RunAnalysis& analysis);

Basis basis_of_times(const Run& run);

/// A study does not say whether its model has met hardware, so it is taken not to have.
Basis basis_of_chart(const Chart& chart);

const char* basis_name(Basis basis);

/// verified, wrong, unchecked, declined or failed.
const char* status_name(const Run& run);

}  // namespace heddle::perf
