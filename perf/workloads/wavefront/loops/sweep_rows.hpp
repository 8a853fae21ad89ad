// What a sweep of tiles finds. The tiling workload writes a line for each row, and the study reads them.
#pragma once

#include <string>

namespace heddle::perf {

struct SweepRow {
  /// fresh: a tile of the model's, timed straight after its calibration. calibration: only the time that this took.
  /// The others' times are the model's tile's, times their ratio to it: model, described (the model's without a
  /// calibration), best, square (the best that is), fixed (32x32), diagonals, and plane (a point of the plane).
  std::string kind;
  int width = 0;
  int height = 0;
  double seconds = 0;
  double predicted_seconds = 0;
};

}  // namespace heddle::perf
