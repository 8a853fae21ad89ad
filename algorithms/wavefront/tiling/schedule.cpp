#include "heddle/algorithms/wavefront/tiling/schedule.hpp"

#include <utility>

#include "heddle/backends/lanes.hpp"

namespace heddle::detail {

TileSchedule::TileSchedule(std::vector<TileRun> rows, TileOrder order)
    : rows_(std::move(rows)), order_(order), next_columns_(rows_.size()) {
  for (Wave wave; advance(wave); ++waves_) {
    tiles_ += wave.tiles();
    widest_ = std::max(widest_, wave.tiles());
  }
}

bool TileSchedule::advance(Wave& wave) const {
  const auto rows = static_cast<int>(rows_.size());
  do {
    ++wave.number;
    while (wave.end_row < rows && rows_[wave.end_row].first <= wave.number - wave.end_row) ++wave.end_row;
    while (wave.first_row < wave.end_row && rows_[wave.first_row].end <= wave.number - wave.first_row) ++wave.first_row;
  } while (wave.tiles() == 0 && wave.first_row < rows);
  return wave.tiles() != 0;
}

void TileSchedule::restart() {
  claimed_ = 0;
  std::transform(rows_.begin(), rows_.end(), next_columns_.begin(), [](const TileRun& run) { return run.first; });
}

void TileSchedule::serve(const void* job, int worker) {
  const Job& own = *static_cast<const Job*>(job);
  if (own.workers == 1) return own.schedule->run_alone(own);
  if (own.schedule->order_ == TileOrder::rows) return own.schedule->take_rows(own, worker);
  own.schedule->take_tiles(own, worker);
}

// Row by row, which finds the left neighbour in cache.
void TileSchedule::run_alone(const Job& job) const {
  double started = 0;
  for (int row = 0; row < static_cast<int>(rows_.size()); ++row) {
    for (int column = rows_[row].first; column < rows_[row].end; ++column) {
      if (*job.progress) (*job.progress)(started++ / static_cast<double>(tiles_));
      job.call(job.kernel, row, column, 0);
    }
  }
}

// Either way a tile's neighbours were claimed before it by threads that are running, so no wait is in vain, however few
// threads the region really has.
void TileSchedule::run_when_ready(const Job& job, int row, int column, int worker) {
  const auto wait_for = [&](int other_row, int next_column) {
    for (Patience patience; relaxed::load(&next_columns_[other_row]) < next_column;) patience.wait();
  };
  wait_for(row, column);
  if (row > 0) wait_for(row - 1, std::min(column + 1, rows_[row - 1].end));
  keep_order();
  job.call(job.kernel, row, column, worker);
  keep_order();
  relaxed::store(&next_columns_[row], column + 1);
}

void TileSchedule::take_tiles(const Job& job, int worker) {
  Wave wave;
  std::int64_t wave_end = 0;
  for (std::int64_t ticket = relaxed::add(&claimed_, 1); ticket < tiles_; ticket = relaxed::add(&claimed_, 1)) {
    for (; wave_end <= ticket; wave_end += wave.tiles()) advance(wave);
    const int row = wave.end_row - static_cast<int>(wave_end - ticket);
    if (worker == 0 && *job.progress) (*job.progress)(static_cast<double>(ticket) / static_cast<double>(tiles_));
    run_when_ready(job, row, static_cast<int>(wave.number - row), worker);
  }
}

void TileSchedule::take_rows(const Job& job, int worker) {
  // Rows end in the order in which they start. So if the threads take their first in order, each has the same rows as
  // in the last run, and may find them in its cache.
  constexpr int most_looks = 1000;
  for (int looks = 0; looks < most_looks && relaxed::load(&claimed_) < worker; ++looks) relaxed::pause();
  const auto rows = static_cast<std::int64_t>(rows_.size());
  for (std::int64_t row = relaxed::add(&claimed_, 1); row < rows; row = relaxed::add(&claimed_, 1)) {
    if (worker == 0 && *job.progress) (*job.progress)(static_cast<double>(row) / static_cast<double>(rows));
    for (int column = rows_[row].first; column < rows_[row].end; ++column)
      run_when_ready(job, static_cast<int>(row), column, worker);
  }
}

}  // namespace heddle::detail
