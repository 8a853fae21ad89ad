// The baseline that tiles are measured against: a launch for each anti-diagonal of cells. It has the same cells, and on
// a CPU the same SIMD lanes.
#pragma once

#include <algorithm>

#include "heddle/algorithms/wavefront/examples/plans.hpp"

namespace heddle::perf {

/// The rows [begin, end) of a diagonal, in pieces of a warp or of a thread's share.
struct DiagonalRows {
  int begin;
  int end;
  int piece_rows;

  template <class Space>
  DiagonalRows(const Space& space, int first, int past, int least_rows)
      : begin(first),
        end(past),
        piece_rows(detail::is_gpu<Space> ? detail::Warp<Space>::size
                                         : std::max((past - first) / space.concurrency() + 1, least_rows)) {}

  int pieces() const { return std::max(end - begin - 1, 0) / piece_rows + 1; }
  KOKKOS_FORCEINLINE_FUNCTION int first_of(int piece) const { return begin + piece * piece_rows; }
  KOKKOS_FORCEINLINE_FUNCTION int past_of(int piece) const { return detail::smaller_of(end, first_of(piece + 1)); }
};

/// The cells with i + j = sum, and the boundary's two. Each of the three diagonals that are kept starts at row -1.
template <class Cell, class Value>
struct PairDiagonal {
  static constexpr int least_rows = 8192;  // fewer take less time than a parallel region
  Cell cell;
  DiagonalRows share;
  detail::Planes<Value> now, last, before;
  Value* last_column;
  int sum, rows, columns;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int i) const {
    now.set(i, cell(i, sum - i, last.get(i - 1), last.get(i), before.get(i - 1)));
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int piece, const Warp& warp) const {
    const int first = share.first_of(piece) + warp.lane;
    if constexpr (Warp::size == 1) {
      detail::LoneTeam{}.each(first, share.past_of(piece), PairDiagonal(*this));
    } else {
      if (first < share.end) (*this)(first);
    }
    if (first != share.begin) return;
    if (sum + 1 < columns) now.set(-1, cell(-1, sum + 1));
    if (sum + 1 < rows) now.set(sum + 1, cell(sum + 1, -1));
    if (sum + 1 >= columns) last_column[first] = now.get(first);
  }
};

template <class Space, class Cell, class Value>
void run_pair_diagonals(const Space& space, const Cell& cell, int columns, const Array<Value, Space>& three_diagonals,
                        const Array<Value, Space>& last_column) {
  using Diagonal = PairDiagonal<Cell, Value>;
  using Planes = detail::Planes<Value>;
  static const std::string label = "heddle::wavefront::diagonal";
  const auto rows = static_cast<int>(last_column.size());
  const auto diagonal = [&](int sum) {
    auto* const words = reinterpret_cast<typename Planes::Word*>(three_diagonals.data() + (sum + 6) % 3 * (rows + 1L));
    return Planes{words + 1, rows + 1};
  };
  for (int sum = -2; sum < rows + columns - 1 && rows > 0 && columns > 0; ++sum) {
    const DiagonalRows share(space, std::max(sum - columns + 1, 0), std::min(sum + 1, rows), Diagonal::least_rows);
    const Diagonal kernel{cell, share, diagonal(sum), diagonal(sum - 1), diagonal(sum - 2), last_column.data(),
                          sum,  rows,  columns};
    detail::launch_warps<detail::WarpOf<Space>>(space, label, share.pieces(), kernel);
  }
}

template <class Cell, class Reads = typename Cell::Reads>
struct GridDiagonal;

/// The inner cells with (skew + 1) * i + j = sum.
template <class Cell, class... Distances>
struct GridDiagonal<Cell, Dependences<Distances...>> {
  static constexpr int slope = detail::Reach<Dependences<Distances...>>::skew + 1;
  static constexpr int least_rows = 256;  // each has cache lines of its own
  Cell cell;
  DiagonalRows share;
  typename Cell::Value* grid;
  std::ptrdiff_t pitch;
  int sum;

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int piece, const Warp& warp) const {
    for (int i = share.first_of(piece) + warp.lane; i < share.past_of(piece); i += Warp::size) {
      const int j = sum - slope * i;
      auto* const own = grid + i * pitch + j;
      detail::compute_cell(*own, cell, i, j, own[-Distances::rows * pitch - Distances::columns]...);
    }
  }
};

template <class Space, class Cell, class Grid>
void run_grid_diagonals(const Space& space, const Cell& cell, const Grid& grid) {
  using Diagonal = GridDiagonal<Cell>;
  static const std::string label = "heddle::wavefront::diagonal";
  constexpr int slope = Diagonal::slope;
  const int last_row = grid.extent_int(0) - 2;
  const int last_column = grid.extent_int(1) - 2;
  for (int sum = slope + 1; sum <= slope * last_row + last_column && last_row > 0 && last_column > 0; ++sum) {
    const DiagonalRows share(space, std::max((sum - last_column + slope - 1) / slope, 1),
                             std::min((sum - 1) / slope, last_row) + 1, Diagonal::least_rows);
    detail::launch_warps<detail::WarpOf<Space>>(space, label, share.pieces(),
                                                Diagonal{cell, share, grid.data(), grid.extent_int(1), sum});
  }
}

}  // namespace heddle::perf
