// What a sweep of tiles finds. The tiling workload writes a line for each row, and the study reads them.
#pragma once

#include <string>

namespace heddle::perf {

struct SweepRow {
  /// plane: a point of the plane. fresh: the model's tile, straight after its calibration. calibration: only the time
  /// that this took. The others are timed in turn with each other, after the plane: model, described (the model's
  /// without a calibration), best, square (the best that is), fixed (32x32) and diagonals.
  std::string kind;
  int width = 0;
  int height = 0;
  double seconds = 0;
  double predicted_seconds = 0;
};

}  // namespace heddle::perf
