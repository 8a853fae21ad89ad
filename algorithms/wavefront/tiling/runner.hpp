// Runs a sweep on each tile of a grid, and tells the model what the backend can do.
#pragma once

#include <string>

#include "heddle/algorithms/wavefront/tiling/choice.hpp"
#include "heddle/algorithms/wavefront/tiling/grid.hpp"
#include "heddle/backends/memory.hpp"
#include "heddle/backends/team.hpp"

namespace heddle::detail {

template <class Space>
TilingProblem tiling_problem([[maybe_unused]] const Space& space, const LoopShape& shape) {
  if constexpr (is_gpu<Space>) {
    return gpu_problem(description_of(space), shape);
  } else {
    return cpu_problem(space.concurrency(), shape);
  }
}

template <class Sweep>
struct TilesOfWave {
  Sweep sweep;
  int first_row;
  int first_column;

  template <class Team>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int number, const Team& team, void* scratch) const {
    sweep(first_row + number, first_column - number, team, scratch);
  }
};

/// The same type for every CPU space, so that a sweep is compiled once for all.
template <class Sweep>
struct TileOfThread {
  const Sweep* sweep;
  char* scratch;
  std::size_t scratch_bytes;

  void operator()(int tile_row, int tile_column, int worker) const {
    const Sweep own = *sweep;  // which the tile's stores cannot alias
    own(tile_row, tile_column, LoneTeam{}, scratch + worker * scratch_bytes);
  }
};

template <class From, class To>
struct CornerCopy {
  From from;
  To to;

  KOKKOS_INLINE_FUNCTION void operator()(int i) const {
    for (int j = 0; j < to.extent_int(1); ++j) to(i, j) = from(i, j);
  }
};

/// Fills `to` with the first rows and columns of `from`. A deep_copy of a subview would take far longer to compile.
template <class Space, class From, class To>
void copy_corner(const Space& space, const From& from, const To& to) {
  Kokkos::parallel_for("heddle::wavefront::copy_corner", Kokkos::RangePolicy<Space>(space, 0, to.extent_int(0)),
                       CornerCopy<From, To>{from, to});
}

template <class Space>
class TileRunner {
 public:
  TileRunner() = default;

  TileRunner([[maybe_unused]] const Space& space, const TileGrid& grid, TileOrder order, std::size_t scratch_bytes)
      : schedule_(grid.runs(), order), scratch_bytes_(scratch_bytes) {
    if constexpr (!is_gpu<Space>) {
      constexpr std::size_t apart = 4096;  // or a core's prefetcher takes its neighbour's lines
      scratch_bytes_ = scratch_bytes == 0 ? 0 : (scratch_bytes / apart + 2) * apart;
      scratch_ = allocate<char>("heddle::wavefront::scratch",
                                scratch_bytes_ * std::min(space.concurrency(), schedule_.widest_wave()));
    }
  }

  template <class Sweep>
  void run(const Space& space, const std::string& label, const Sweep& sweep, const TileProgress& progress) {
    if constexpr (is_gpu<Space>) {
      double started = 0;
      for (Wave wave; schedule_.advance(wave); started += wave.tiles()) {
        if (progress) progress(started / static_cast<double>(schedule_.tiles()));
        launch_teams(space, label, wave.tiles(), sweep.grid.tile.height, scratch_bytes_,
                     TilesOfWave<Sweep>{sweep, wave.first_row, static_cast<int>(wave.number - wave.first_row)});
      }
    } else {
      schedule_.run(space, label, TileOfThread<Sweep>{&sweep, scratch_.data(), scratch_bytes_}, progress);
    }
  }

 private:
  TileSchedule schedule_;
  std::size_t scratch_bytes_ = 0;
  HostArray<char> scratch_;
};

}  // namespace heddle::detail
