// Runs a doubly nested loop with uniform dependences in parallel, as wavefronts of tiles:
//
//   for (int i = 0; i < rows; ++i)
//     for (int j = 0; j < columns; ++j)
//       table(i, j) = cell(i, j, table(i - 1, j), table(i, j - 1));  // Dependences<Distance<1, 0>, Distance<0, 1>>
//
// A value is trivially copyable, and has a default constructor. The functors run on the space, and must have no effect
// but their results: they may be called more than once for a cell, and a calibration calls them with values other than
// the loop's.
//
// Repeatability: each cell gets the values that it gets in the sequential loop, whatever the backend, the tile and the
// threads. So the bits are that loop's, provided that the compiler contracts the cell's arithmetic alike in both.
#pragma once

#include <cstdint>
#include <memory>
#include <type_traits>

#include "heddle/algorithms/wavefront/dependences.hpp"
#include "heddle/algorithms/wavefront/tiling/edge_sweep.hpp"
#include "heddle/algorithms/wavefront/tiling/row_sweep.hpp"
#include "heddle/algorithms/wavefront/tiling/runner.hpp"
#include "heddle/algorithms/wavefront/tiling/staged_sweep.hpp"
#include "heddle/algorithms/wavefront/wavefront_options.hpp"

namespace heddle {

/// The loop on a two-dimensional view of any layout. It writes every cell whose reads all lie in the view, and leaves
/// the border as it is. A distance may be (0, 0) or point ahead, and then gives the value from before the sweep.
/// A cell that also reads another table at (i, j) should do so in a member operand(i, j). Its result is then passed
/// before the values, and a GPU loads those of a tile together.
template <class Space, class Reads, class Table, class Cell>
class InPlaceWavefront {
  using Value = typename Table::value_type;
  using Reach = detail::Reach<Reads>;
  static constexpr bool contiguous_rows = std::is_same_v<typename Table::array_layout, Kokkos::LayoutRight>;
  using Sweep = std::conditional_t<detail::is_gpu<Space>, detail::StagedSweep<Value, contiguous_rows, Reads, Cell>,
                                   detail::RowSweep<Value, contiguous_rows, Reads, Cell>>;
  static_assert(static_cast<int>(Table::rank) == 2 && !std::is_const_v<Value>, "the table is a writable 2-D view");
  static_assert(Kokkos::SpaceAccessibility<Space, typename Table::memory_space>::accessible,
                "the table lies where the space cannot reach it");

 public:
  /// Leaves the table as it is. Throws OperandError if the loop cannot be tiled, and Declined for a tile that is
  /// beyond the backend's limits.
  InPlaceWavefront(const Space& space, Reads, const Table& table, const Cell& cell,
                   const WavefrontOptions& options = {});

  /// One sweep. It neither allocates nor waits for a GPU.
  void apply();

  const Tiling& tiling() const { return tiling_; }

 private:
  static constexpr int border_rows = Reach::above + Reach::below;
  static constexpr int border_columns = Reach::left + Reach::right;
  using Corner = Kokkos::View<Value**, std::conditional_t<contiguous_rows, Kokkos::LayoutRight, Kokkos::LayoutLeft>,
                              typename Space::memory_space>;

  static const std::string& label() {
    static const std::string text = "heddle::wavefront::in_place";
    return text;
  }

  template <class View>
  Sweep sweep_on(const View& view, const detail::TileGrid& grid) const {
    const auto rows = static_cast<std::ptrdiff_t>(view.stride(0));
    const auto columns = static_cast<std::ptrdiff_t>(view.stride(1));
    const std::ptrdiff_t first = grid.tile_rows() == 0 ? 0 : Reach::above * rows + Reach::left * columns;
    return {grid, cell_, {view.data() + first, rows, columns}};
  }

  std::function<void()> rehearse(Corner& corner, int rows, int columns, Tile tile) const {
    if (corner.extent_int(0) < rows + border_rows || corner.extent_int(1) < columns + border_columns) {
      corner = Corner(Kokkos::view_alloc(Kokkos::WithoutInitializing, "heddle::wavefront::corner"), rows + border_rows,
                      columns + border_columns);
      detail::copy_corner(space_, table_, corner);
    }
    const detail::TileGrid grid{rows, columns, Reach::skew, 0, tile};
    const auto runner =
        std::make_shared<detail::TileRunner<Space>>(space_, grid, TileOrder::rows, Sweep::scratch_bytes(tile));
    return [this, runner, grid, corner] {
      runner->run(space_, label(), sweep_on(corner, grid), {});
      detail::fence(space_, "heddle::wavefront::calibrate");
    };
  }

  Space space_;
  Table table_;
  Cell cell_;
  detail::TileProgress progress_;
  Tiling tiling_;
  detail::TileGrid grid_;
  detail::TileRunner<Space> runner_;
};

/// The cells (rows - 1, j) and (i, columns - 1), in the space's memory. Both are empty if the loop is.
template <class Value, class Space>
struct LastCells {
  Array<const Value, Space> row;
  Array<const Value, Space> column;
};

/// The loop without its table, in memory proportional to rows + columns. boundary(i, j) gives a cell outside the loop,
/// and is asked for none further out than the distances reach. Every distance must point to an earlier cell.
template <class Space, class Reads, class Cell, class Boundary>
class EdgeWavefront {
 public:
  using Value = std::decay_t<decltype(std::declval<const Boundary&>()(0, 0))>;

  /// Throws as InPlaceWavefront's does.
  EdgeWavefront(const Space& space, Reads, std::int64_t rows, std::int64_t columns, const Cell& cell,
                const Boundary& boundary, const WavefrontOptions& options = {});

  /// Runs the loop. It neither allocates nor waits for a GPU, and the next call overwrites what it returns.
  LastCells<Value, Space> apply();

  const Tiling& tiling() const { return tiling_; }

 private:
  using Reach = detail::Reach<Reads>;
  using Sweep = detail::EdgeSweep<Value, Reads, Cell, Boundary>;

  struct Edges {
    detail::TileGrid grid;
    detail::TileRunner<Space> runner;
    Array<Value, Space> upper;
    Array<Value, Space> left;
    Array<Value, Space> last_column;
  };

  Edges edges_for(int rows, int columns, Tile tile) const {
    // A cell goes down to its readers and then right, so the tiles below the loop's left side must be there to pass it.
    const detail::TileGrid grid{rows, columns, Sweep::skew, Sweep::skew * Sweep::above, tile};
    if (grid.tile_rows() == 0) return {grid, {}, {}, {}, {}};
    const std::size_t left_rows = static_cast<std::size_t>(grid.tile_rows()) * (tile.height + Sweep::above);
    return {grid,
            {space_, grid, TileOrder::free, Sweep::scratch_bytes(tile)},
            detail::allocate<Value, Space>("heddle::wavefront::upper_edges",
                                           std::size_t{Sweep::above} * grid.shifted_columns()),
            detail::allocate<Value, Space>("heddle::wavefront::left_edges", left_rows * Sweep::behind),
            detail::allocate<Value, Space>("heddle::wavefront::last_column", rows)};
  }

  void run(Edges& edges, const detail::TileProgress& progress) const {
    static const std::string label = "heddle::wavefront::edges";
    const Sweep sweep{edges.grid,
                      cell_,
                      boundary_,
                      edges.upper.data(),
                      edges.left.data(),
                      edges.last_column.data(),
                      edges.grid.shifted_columns(),
                      static_cast<int>(columns_ - edges.grid.columns)};
    edges.runner.run(space_, label, sweep, progress);
  }

  std::function<void()> rehearse(int rows, int columns, Tile tile) const {
    const auto edges = std::make_shared<Edges>(edges_for(rows, columns, tile));
    return [this, edges] {
      run(*edges, {});
      detail::fence(space_, "heddle::wavefront::calibrate");
    };
  }

  Space space_;
  std::int64_t columns_;
  Cell cell_;
  Boundary boundary_;
  detail::TileProgress progress_;
  Tiling tiling_;
  Edges edges_;
};

/// Each of these plans, runs once, and waits.
template <class Space, class Reads, class Table, class Cell>
void wavefront_in_place(const Space& space, Reads reads, const Table& table, const Cell& cell,
                        const WavefrontOptions& options = {}) {
  InPlaceWavefront<Space, Reads, Table, Cell> plan(space, reads, table, cell, options);
  plan.apply();
  detail::fence(space, "heddle::wavefront::wait");
}

template <class Space, class Reads, class Cell, class Boundary>
auto wavefront_edges(const Space& space, Reads reads, std::int64_t rows, std::int64_t columns, const Cell& cell,
                     const Boundary& boundary, const WavefrontOptions& options = {}) {
  EdgeWavefront<Space, Reads, Cell, Boundary> plan(space, reads, rows, columns, cell, boundary, options);
  auto last = plan.apply();
  detail::fence(space, "heddle::wavefront::wait");
  return last;
}

template <class Space, class Reads, class Table, class Cell>
InPlaceWavefront<Space, Reads, Table, Cell>::InPlaceWavefront(const Space& space, Reads, const Table& table,
                                                              const Cell& cell, const WavefrontOptions& options)
    : space_(space), table_(table), cell_(cell), progress_(options.progress) {
  const detail::ScopedRegion region("heddle::wavefront::plan");
  const auto inner = [&](int side, int border) {
    return std::max<std::int64_t>(static_cast<std::int64_t>(table.extent(side)) - border, 0);
  };
  const detail::LoopShape shape{
      inner(0, border_rows), inner(1, border_columns), detail::Keeping::table, Reach::offsets(), Reach::print,
      sizeof(Value),         Sweep::scratch_bytes};
  Corner corner;
  tiling_ = detail::choose_tiling(detail::tiling_problem(space, shape), options, [&](int rows, int columns, Tile tile) {
    return rehearse(corner, rows, columns, tile);
  });
  grid_ = {static_cast<int>(shape.rows), static_cast<int>(shape.columns), Reach::skew, 0, tiling_.tile};
  runner_ = {space, grid_, TileOrder::rows, Sweep::scratch_bytes(grid_.tile)};
}

template <class Space, class Reads, class Table, class Cell>
void InPlaceWavefront<Space, Reads, Table, Cell>::apply() {
  runner_.run(space_, label(), sweep_on(table_, grid_), progress_);
}

template <class Space, class Reads, class Cell, class Boundary>
EdgeWavefront<Space, Reads, Cell, Boundary>::EdgeWavefront(const Space& space, Reads, std::int64_t rows,
                                                           std::int64_t columns, const Cell& cell,
                                                           const Boundary& boundary, const WavefrontOptions& options)
    : space_(space), columns_(columns), cell_(cell), boundary_(boundary), progress_(options.progress) {
  const detail::ScopedRegion region("heddle::wavefront::plan");
  const detail::LoopShape shape{rows,         columns,       detail::Keeping::edges, Reach::offsets(),
                                Reach::print, sizeof(Value), Sweep::scratch_bytes};
  tiling_ = detail::choose_tiling(detail::tiling_problem(space, shape), options,
                                  [this](int few_rows, int few_columns, Tile tile) -> std::function<void()> {
                                    return rehearse(few_rows, few_columns, tile);
                                  });
  edges_ = edges_for(static_cast<int>(rows), static_cast<int>(columns), tiling_.tile);
}

template <class Space, class Reads, class Cell, class Boundary>
auto EdgeWavefront<Space, Reads, Cell, Boundary>::apply() -> LastCells<Value, Space> {
  run(edges_, progress_);
  const detail::TileGrid& grid = edges_.grid;
  if (grid.tile_rows() == 0) return {};
  const std::size_t end = edges_.upper.size();
  return {Kokkos::subview(edges_.upper, std::make_pair(end - grid.columns, end)), edges_.last_column};
}

}  // namespace heddle
