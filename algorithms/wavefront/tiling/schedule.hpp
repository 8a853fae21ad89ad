// The order in which tiles run. A tile needs the one to its left and the one above, so those of one anti-diagonal, a
// wavefront, can run together. A GPU has a launch for each wavefront. A CPU's threads take tiles in the same order
// within one parallel region, and each waits only for its tile's two neighbours.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "heddle/algorithms/wavefront/tile_model.hpp"
#include "heddle/backends/warp.hpp"

namespace heddle::detail {

/// The columns of tiles that one row of tiles has: at least one.
struct TileRun {
  int first;
  int end;
};

/// The tiles (row, number - row) of the rows in [first_row, end_row).
struct Wave {
  std::int64_t number = -1;
  int first_row = 0;
  int end_row = 0;

  int tiles() const { return end_row - first_row; }
};

/// Hears what share of the tiles has been started, on the thread that runs the schedule. It must not throw.
using TileProgress = std::function<void(double)>;

class TileSchedule {
 public:
  TileSchedule() = default;

  /// Neither end of a run may lie left of that of the run before: the tiles form a rectangle, a parallelogram or a
  /// band.
  explicit TileSchedule(std::vector<TileRun> rows, TileOrder order = TileOrder::free);

  std::int64_t tiles() const { return tiles_; }
  std::int64_t waves() const { return waves_; }
  int widest_wave() const { return widest_; }

  /// Moves a wave, at first a Wave{}, on to the next. Returns false after the last.
  bool advance(Wave& wave) const;

  /// Calls kernel(row, column, worker) for each tile on a CPU space, and waits. A call sees what those above it and to
  /// its left wrote. `worker` is below both the space's concurrency and widest_wave(), and no two calls have the same
  /// at once.
  template <class Space, class Kernel>
  void run(const Space& space, const std::string& label, const Kernel& kernel, const TileProgress& progress = {}) {
    Job job{this, &kernel, call_on_tile<Kernel>, &progress, std::min(space.concurrency(), widest_)};
    if (job.workers == 0) return;
    restart();
    run_on_threads(space, label, job.workers, &job, serve);
    if (job.workers > 1 || Kokkos::Profiling::profileLibraryLoaded()) fence(space, "heddle::wavefront::wait");
  }

 private:
  struct Job {
    TileSchedule* schedule;
    const void* kernel;
    void (*call)(const void* kernel, int row, int column, int worker);
    const TileProgress* progress;
    int workers;
  };

  template <class Kernel>
  static void call_on_tile(const void* kernel, int row, int column, int worker) {
    (*static_cast<const Kernel*>(kernel))(row, column, worker);
  }

  static void serve(const void* job, int worker);
  void restart();
  void run_alone(const Job& job) const;
  void take_tiles(const Job& job, int worker);
  void take_rows(const Job& job, int worker);
  void run_when_ready(const Job& job, int row, int column, int worker);

  std::vector<TileRun> rows_;
  TileOrder order_ = TileOrder::free;
  std::vector<int> next_columns_;  // for each row, its first tile that is not finished
  std::int64_t tiles_ = 0;
  std::int64_t waves_ = 0;
  int widest_ = 0;
  alignas(64) std::int64_t claimed_ = 0;
};

}  // namespace heddle::detail
