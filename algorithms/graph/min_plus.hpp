// Floyd-Warshall on a table in rows, a block of intermediate vertices at a time.
#pragma once

#include "heddle/algorithms/graph/traversal_support.hpp"

namespace heddle::detail {

/// Floyd-Warshall's steps for the vertices in [first, last) on one tile, by one warp. With the tiles taken in the right
/// order, the row and column that a step reads do not change during it.
template <class Warp, class Weight>
KOKKOS_FORCEINLINE_FUNCTION void relax_tile(const Warp& warp, Weight* table, std::int64_t size, std::int64_t first,
                                            std::int64_t last, std::int64_t top, std::int64_t left, int side) {
  const std::int64_t bottom = smaller(top + side, size);
  const std::int64_t right = smaller(left + side, size);
  for (std::int64_t via = first; via < last; ++via) {
    const Weight* const onward = table + via * size;
    for (std::int64_t from = top; from < bottom; ++from) {
      if (from == via) continue;
      Weight* const row = table + from * size;
      const Weight lead = row[via];
      for (std::int64_t to = left + warp.lane; to < right; to += Warp::size)
        row[to] = smaller(row[to], lead + onward[to]);
    }
    warp.synchronize();
  }
}

/// The classic three launches for a block: its own tile, the others in its row and column, and the rest.
template <class Weight>
struct ClassicTiles {
  static constexpr int side = 32;
  Weight* table;
  std::int64_t size;
  int block;
  int stage;

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int tile, const Warp& warp) const {
    const auto tiles = static_cast<int>((size + side - 1) / side);
    const int row = stage == 2 ? tile / tiles : stage == 1 && tile >= tiles ? tile - tiles : block;
    const int column = stage == 2 ? tile % tiles : stage == 1 && tile < tiles ? tile : block;
    if ((row != block ? 1 : 0) + (column != block ? 1 : 0) != stage) return;
    const std::int64_t first = std::int64_t{block} * side;
    relax_tile(warp, table, size, first, smaller(first + side, size), std::int64_t{row} * side,
               std::int64_t{column} * side, side);
  }
};

/// The shape of the tuned variant's work. Operands are packed: a left one as [group of rows][via][row], and a right one
/// as [strip of columns][via][column].
template <class Space, class Weight>
struct MinPlusShape {
  using Lanes = Pack<Space, Weight>;
  static constexpr int depth = is_gpu<Space> ? 64 : 128;  ///< vertices in a block
  static constexpr int rows = is_gpu<Space> ? 8 : 4;      ///< with `packs`, as many sums as registers hold
  static constexpr int packs = is_gpu<Space> || sizeof(Weight) == 4 ? 2 : 1;
  static constexpr int pack_columns = lanes_of<Space>;
  static constexpr int columns = packs * pack_columns;
  // A piece's strips stay in a core's second-level cache.
  static constexpr int piece_rows = is_gpu<Space> ? rows : 64;
  static constexpr int piece_columns = is_gpu<Space> ? columns : 2048 / sizeof(Weight);
};

/// Copies the block's columns into `left` and its rows into `right`, padded with infinity.
template <class Space, class Weight>
struct PackBlock {
  using Shape = MinPlusShape<Space, Weight>;
  const Weight* table;
  std::int64_t size;
  std::int64_t first;
  Weight* left;
  Weight* right;

  KOKKOS_FORCEINLINE_FUNCTION Weight at(std::int64_t from, std::int64_t to) const {
    return from < size && to < size ? table[from * size + to] : unbounded<Weight>;
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t index) const {
    constexpr int rows = Shape::rows;
    constexpr int columns = Shape::columns;
    constexpr int depth = Shape::depth;
    if (left != nullptr) left[index] = at(index / (depth * rows) * rows + index % rows, first + index / rows % depth);
    if (right != nullptr)
      right[index] = at(first + index / columns % depth, index / (depth * columns) * columns + index % columns);
  }
};

/// Lowers rows [top, bottom) of the table to the min-plus product of the packed operands.
template <class Space, class Weight>
struct MinPlusProduct {
  using Shape = MinPlusShape<Space, Weight>;
  using Lanes = typename Shape::Lanes;
  Weight* table;
  std::int64_t size;
  std::int64_t top;
  std::int64_t bottom;
  const Weight* left;
  const Weight* right;

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t pieces_across() const {
    return (size + Shape::piece_columns - 1) / Shape::piece_columns;
  }
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t pieces_down() const {
    return (bottom - top + Shape::piece_rows - 1) / Shape::piece_rows;
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int piece, const Warp& warp) const {
    const auto down = static_cast<int>(pieces_down());
    const std::int64_t first_row = top + std::int64_t{piece % down} * Shape::piece_rows;
    const std::int64_t first_column = std::int64_t{piece / down} * Shape::piece_columns;
    const std::int64_t last_column = smaller(first_column + Shape::piece_columns, size);
    for (std::int64_t row = first_row; row < smaller(first_row + Shape::piece_rows, bottom); row += Shape::rows) {
      for (std::int64_t column = first_column; column < last_column; column += Shape::columns)
        multiply(row, column, warp.lane * Lanes::width);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void multiply(std::int64_t first_row, std::int64_t first_column, int lane) const {
    const Weight* leads = left + first_row * Shape::depth;
    const Weight* onward = right + first_column * Shape::depth + lane;
    Lanes least[Shape::rows][Shape::packs];
    for (int row = 0; row < Shape::rows; ++row) {
      prefetch_near(table + smaller(first_row + row, bottom - 1) * size + first_column);
      for (int pack = 0; pack < Shape::packs; ++pack) least[row][pack] = Lanes::all(unbounded<Weight>);
    }
    for (int via = 0; via < Shape::depth; ++via, leads += Shape::rows, onward += Shape::columns) {
      for (int row = 0; row < Shape::rows; ++row) {
        for (int pack = 0; pack < Shape::packs; ++pack)
          least[row][pack].lower_to_sum(Lanes::all(leads[row]), Lanes::load(onward + pack * Shape::pack_columns));
      }
    }
    for (int row = 0; row < Shape::rows; ++row) {
      for (int pack = 0; pack < Shape::packs; ++pack) {
        const std::int64_t column = first_column + pack * Shape::pack_columns + lane;
        if (first_row + row < bottom) lower(table + (first_row + row) * size + column, size - column, least[row][pack]);
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static void lower(Weight* to, std::int64_t room, Lanes least) {
    if (room >= Lanes::width) {
      least.lower_to_sum(Lanes::load(to), Lanes::all(0));
      least.store(to);
    } else {
      Weight values[Lanes::width];
      least.store(values);
      for (int lane = 0; lane < room; ++lane) to[lane] = smaller(to[lane], values[lane]);
    }
  }
};

template <class Weight>
struct CloseBlock {
  Weight* table;
  std::int64_t size;
  std::int64_t first;
  int depth;

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int, const Warp& warp) const {
    relax_tile(warp, table, size, first, smaller(first + depth, size), first, first, depth);
  }
};

/// The same steps by a GPU's block, which holds the tile in registers. A warp has every 16th row, and so its rows'
/// leads. Only a step's own row passes through memory.
template <class Space, class Weight>
struct CloseBlockInRegisters {
  static constexpr int depth = MinPlusShape<Space, Weight>::depth;
  static constexpr int lanes = Warp<Space>::size;
  static constexpr int warps = 16;
  static constexpr int rows = depth / warps;
  static constexpr int columns = depth / lanes;
  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<warps * lanes>>;
  using Team = typename Policy::member_type;

  Weight* tile;
  std::int64_t size;
  int side;

  KOKKOS_FORCEINLINE_FUNCTION Weight at(int from, int to) const {
    return from < side && to < side ? tile[from * size + to] : unbounded<Weight>;
  }

  KOKKOS_FORCEINLINE_FUNCTION void store(int from, int lane, const Weight (&row)[columns]) const {
    for (int column = 0; column < columns; ++column) {
      if (from < side && column * lanes + lane < side) tile[from * size + column * lanes + lane] = row[column];
    }
  }

  // The steps whose rows the warps hold as own[Row], and those after. Registers need constant indices.
  template <int Row>
  KOKKOS_FORCEINLINE_FUNCTION void steps_from(const Team& team, Weight (&own)[rows][columns]) const {
    const Warp<Space> warp{team.team_rank() % lanes};
    for (int via = Row * warps; via < smaller((Row + 1) * warps, side); ++via) {
      if (via % warps == team.team_rank() / lanes) store(via, warp.lane, own[Row]);
      team.team_barrier();
      Weight onward[columns];
      for (int column = 0; column < columns; ++column) onward[column] = at(via, column * lanes + warp.lane);
      for (auto& row : own) {
        const Weight lead = warp.from_lane(row[Row * warps / lanes], via % lanes);
        for (int column = 0; column < columns; ++column) row[column] = smaller(row[column], lead + onward[column]);
      }
    }
    if constexpr (Row + 1 < rows) steps_from<Row + 1>(team, own);
  }

  KOKKOS_INLINE_FUNCTION void operator()(const Team& team) const {
    const int top = team.team_rank() / lanes;
    const int lane = team.team_rank() % lanes;
    Weight own[rows][columns];
    for (int row = 0; row < rows; ++row) {
      for (int column = 0; column < columns; ++column) own[row][column] = at(row * warps + top, column * lanes + lane);
    }
    steps_from<0>(team, own);
    team.team_barrier();
    for (int row = 0; row < rows; ++row) store(row * warps + top, lane, own[row]);
  }
};

template <class Space, class Weight>
void close_block(const Space& space, Weight* table, std::int64_t size, std::int64_t first, int depth) {
  const char* const label = "heddle::apsp::close";
  if constexpr (is_gpu<Space>) {
    using Close = CloseBlockInRegisters<Space, Weight>;
    Kokkos::parallel_for(
        label, typename Close::Policy(space, 1, Close::warps * Close::lanes),
        Close{table + first * size + first, size, static_cast<int>(smaller<std::int64_t>(depth, size - first))});
  } else {
    launch_warps<WarpOf<Space>>(space, label, 1, CloseBlock<Weight>{table, size, first, depth});
  }
}

template <class Space, class Weight>
void floyd_warshall_classically(const Space& space, Weight* table, std::int64_t size) {
  const auto tiles = static_cast<int>((size + ClassicTiles<Weight>::side - 1) / ClassicTiles<Weight>::side);
  const std::string labels[] = {"heddle::apsp::classic::diagonal", "heddle::apsp::classic::cross",
                                "heddle::apsp::classic::rest"};
  for (int block = 0; block < tiles; ++block) {
    for (int stage = 0; stage < 3; ++stage) {
      launch_warps<WarpOf<Space>>(space, labels[stage],
                                  stage == 0   ? 1
                                  : stage == 1 ? 2 * tiles
                                               : tiles * tiles,
                                  ClassicTiles<Weight>{table, size, block, stage});
    }
  }
}

/// Once the block's own tile is closed, a product with it finishes the block's rows, and a product of the block's
/// columns with those rows finishes all.
template <class Space, class Weight>
void floyd_warshall(const Space& space, Weight* table, std::int64_t size) {
  using Lanes = WarpOf<Space>;
  using Device = std::conditional_t<is_gpu<Space>, Space, Kokkos::DefaultHostExecutionSpace>;
  using Shape = MinPlusShape<Device, Weight>;
  const std::int64_t packed = (size + Shape::columns - 1) / Shape::columns * Shape::columns * Shape::depth;
  const auto operands = allocate<Weight, Space>("heddle::apsp::operands", 2 * packed);
  Weight* const left = operands.data();
  Weight* const right = left + packed;
  const auto multiply = [&](std::int64_t top, std::int64_t bottom) {
    const MinPlusProduct<Device, Weight> product{table, size, top, bottom, left, right};
    launch_warps<Lanes>(space, "heddle::apsp::min_plus",
                        static_cast<int>(product.pieces_across() * product.pieces_down()), product);
  };
  for (std::int64_t first = 0; first < size; first += Shape::depth) {
    close_block(space, table, size, first, Shape::depth);
    for_each_index(space, "heddle::apsp::pack", {packed}, PackBlock<Device, Weight>{table, size, first, left, right});
    multiply(first, smaller(first + Shape::depth, size));
    for_each_index(space, "heddle::apsp::pack", {packed},
                   PackBlock<Device, Weight>{table, size, first, nullptr, right});
    multiply(0, size);
  }
  fence(space, "heddle::apsp");
}

}  // namespace heddle::detail
