// The middle of some measurements.
#pragma once

#include <algorithm>
#include <vector>

namespace heddle::detail {

/// Of an even number of values, the mean of the middle two. Throws std::out_of_range if there are none.
inline double median_of(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

}  // namespace heddle::detail
