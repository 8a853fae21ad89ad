// The examples' plans, which are compiled once for the library and the workloads.
#pragma once

#include "heddle/algorithms/wavefront/examples/cells.hpp"
#include "heddle/algorithms/wavefront/gauss_seidel.hpp"
#include "heddle/algorithms/wavefront/smith_waterman.hpp"
#include "heddle/algorithms/wavefront/wavefront.hpp"

namespace heddle {
namespace detail {

template <class Space, class Cell>
using PairPlan = EdgeWavefront<Space, UpLeftDiagonal, Cell, Cell>;

template <class Space, class Cell>
using RelaxationPlan = InPlaceWavefront<Space, typename Cell::Reads, RowMajorGrid<typename Cell::Value, Space>, Cell>;

/// Throws OperandError if the scoring is bad, or too large for sequences of which the shorter is so long.
void check_scoring(const LocalScoring& scoring, std::int64_t shorter);

LocalAlignmentEnd best_end_in(const HostArray<const SmithWatermanCell::Value>& last_column);

}  // namespace detail

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_PAIR_PLAN(PREFIX, Space, Cell) \
  PREFIX class EdgeWavefront<Space, detail::UpLeftDiagonal, detail::Cell, detail::Cell>;
#define HEDDLE_RELAXATION_PLAN(PREFIX, Space, Cell, Scalar) \
  PREFIX class InPlaceWavefront<Space, detail::Cell<Scalar>::Reads, RowMajorGrid<Scalar, Space>, detail::Cell<Scalar>>;
#define HEDDLE_EXAMPLE_PLANS(PREFIX, Space)                    \
  HEDDLE_PAIR_PLAN(PREFIX, Space, LcsCell)                     \
  HEDDLE_PAIR_PLAN(PREFIX, Space, EditCell)                    \
  HEDDLE_PAIR_PLAN(PREFIX, Space, SmithWatermanCell)           \
  HEDDLE_PAIR_PLAN(PREFIX, Space, WarpingCell<float>)          \
  HEDDLE_PAIR_PLAN(PREFIX, Space, WarpingCell<double>)         \
  HEDDLE_RELAXATION_PLAN(PREFIX, Space, FivePointCell, float)  \
  HEDDLE_RELAXATION_PLAN(PREFIX, Space, FivePointCell, double) \
  HEDDLE_RELAXATION_PLAN(PREFIX, Space, NinePointCell, float)  \
  HEDDLE_RELAXATION_PLAN(PREFIX, Space, NinePointCell, double)
// NOLINTEND(bugprone-macro-parentheses)

#define HEDDLE_DECLARE_PLANS(Space) HEDDLE_EXAMPLE_PLANS(extern template, Space)
HEDDLE_FOR_EACH_SPACE(HEDDLE_DECLARE_PLANS)
#undef HEDDLE_DECLARE_PLANS

}  // namespace heddle
