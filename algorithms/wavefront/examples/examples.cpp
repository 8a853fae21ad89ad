#include <array>
#include <limits>
#include <memory>

#include "heddle/algorithms/wavefront/classic.hpp"
#include "heddle/algorithms/wavefront/dtw.hpp"
#include "heddle/algorithms/wavefront/examples/plans.hpp"
#include "heddle/core/error.hpp"
#include "heddle/core/parallel/loops.hpp"

namespace heddle {
namespace detail {
namespace {

template <class Memory>
struct Widening {
  SequenceIn<Memory> from;
  std::uint32_t* to;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(int index) const { to[index] = from[index]; }
};

// A copy with symbols as wide as the cells, so that both fill the same SIMD lanes.
template <class Space>
Array<std::uint32_t, Space> widened(const Space& space, const Sequence<Space>& sequence) {
  if (sequence.size > most_symbols) {
    throw OperandError("a sequence has " + std::to_string(sequence.size) + " symbols, and at most " +
                       std::to_string(most_symbols) + " can be compared");
  }
  auto symbols = allocate<std::uint32_t, Space>("heddle::wavefront::symbols", sequence.size);
  Kokkos::parallel_for("heddle::wavefront::widen", Kokkos::RangePolicy<Space>(space, 0, symbols.size()),
                       Widening<typename Space::memory_space>{sequence, symbols.data()});
  if constexpr (!is_gpu<Space>) fence(space, "heddle::wavefront::widen");
  return symbols;
}

template <class Cell, class Space, class Series, class... Settings>
auto last_column_of(const Space& space, const Series& first, const Series& second, const WavefrontOptions& options,
                    Settings... settings) {
  const Cell cell{first.data(), second.data(), settings...};
  return wavefront_edges(space, UpLeftDiagonal{}, first.size(), second.size(), cell, cell, options).column;
}

template <class Space, class Column, class Value>
Value last_of(const Space& space, const Column& column, Value if_empty) {
  return column.size() == 0 ? if_empty : read_back(space, column.data() + column.size() - 1);
}

template <class Cell, class Space>
ClassicPlan plan_score(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                       const WavefrontOptions& options, std::int64_t if_empty) {
  const std::array symbols{widened(space, first), widened(space, second)};
  const Cell cell{symbols[0].data(), symbols[1].data()};
  const auto plan =
      std::make_shared<PairPlan<Space, Cell>>(space, UpLeftDiagonal{}, first.size, second.size, cell, cell, options);
  return [space, symbols, plan, if_empty] {
    const ScopedRegion region("heddle::classic_score");
    return last_of(space, plan->apply().column, if_empty);
  };
}

template <class Cell, class Space, class Grid, class Source>
void sweep_grid(const Space& space, const Grid& grid, const Source& source, const GaussSeidelOptions& options) {
  const Cell cell{source.data(), static_cast<std::ptrdiff_t>(source.stride(0))};
  RelaxationPlan<Space, Cell> plan(space, {}, grid, cell, options.wavefront);
  for (int sweep = 0; sweep < options.sweeps; ++sweep) plan.apply();
  fence(space, "heddle::gauss_seidel::wait");
}

}  // namespace

void check_scoring(const LocalScoring& scoring, std::int64_t shorter) {
  constexpr int most = 1'000'000;
  for (const int score : {scoring.match, scoring.mismatch, scoring.gap_open, scoring.gap_extend}) {
    if (score < 0 || score > most) {
      throw OperandError("a match's gain and each penalty must be from 0 to " + std::to_string(most) + ", not " +
                         std::to_string(score));
    }
  }
  if (scoring.match * shorter > std::numeric_limits<int>::max()) {
    throw OperandError(std::to_string(shorter) + " matches of " + std::to_string(scoring.match) +
                       " each would pass the largest score, 2147483647");
  }
}

LocalAlignmentEnd best_end_in(const HostArray<const SmithWatermanCell::Value>& last_column) {
  LocalAlignmentEnd best;
  for (std::int64_t row = 0; row < static_cast<std::int64_t>(last_column.size()); ++row) {
    if (last_column[row].best > best.score) best = {last_column[row].best, row + 1, last_column[row].best_end};
  }
  return best;
}

template <class Space, class Scalar>
Scalar warp_series(const Space& space, const Array<const Scalar, Space>& first,
                   const Array<const Scalar, Space>& second, const WavefrontOptions& options) {
  const ScopedRegion region("heddle::dtw_distance");
  const Scalar if_empty = first.size() == second.size() ? 0 : WarpingCell<Scalar>::unreachable;
  return last_of(space, last_column_of<WarpingCell<Scalar>>(space, first, second, options), if_empty);
}

template <class Space, class Scalar>
void relax_grid(const Space& space, const RowMajorGrid<Scalar, Space>& grid,
                const RowMajorGrid<const Scalar, Space>& source, const GaussSeidelOptions& options) {
  const ScopedRegion region("heddle::gauss_seidel");
  const auto shape = [](const auto& view) {
    return std::to_string(view.extent(0)) + " x " + std::to_string(view.extent(1));
  };
  if (shape(grid) != shape(source))
    throw OperandError("the grid is " + shape(grid) + ", but the source is " + shape(source));
  if (options.sweeps < 0) throw OperandError("cannot make " + std::to_string(options.sweeps) + " sweeps");
  if (options.points == 5) return sweep_grid<FivePointCell<Scalar>>(space, grid, source, options);
  if (options.points == 9) return sweep_grid<NinePointCell<Scalar>>(space, grid, source, options);
  throw OperandError("a stencil has 5 or 9 points, not " + std::to_string(options.points));
}

}  // namespace detail

template <class Space>
ClassicPlan plan_classic_lcs(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                             const WavefrontOptions& options) {
  return detail::plan_score<detail::LcsCell>(space, first, second, options, 0);
}

template <class Space>
ClassicPlan plan_classic_edit(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                              const WavefrontOptions& options) {
  return detail::plan_score<detail::EditCell>(space, first, second, options, first.size + second.size);
}

template <class Space>
LocalAlignmentEnd smith_waterman(const Space& space, const Sequence<Space>& first, const Sequence<Space>& second,
                                 const LocalScoring& scoring, const WavefrontOptions& options) {
  using namespace detail;
  const ScopedRegion region("heddle::smith_waterman");
  check_scoring(scoring, std::min(first.size, second.size));
  const auto column =
      last_column_of<SmithWatermanCell>(space, widened(space, first), widened(space, second), options, scoring.match,
                                        scoring.mismatch, scoring.gap_open, scoring.gap_extend);
  return best_end_in(to_host(space, column));
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define HEDDLE_INSTANTIATE_SCALAR(Space, Scalar)                                                                  \
  template Scalar detail::warp_series<Space, Scalar>(const Space&, const Array<const Scalar, Space>&,             \
                                                     const Array<const Scalar, Space>&, const WavefrontOptions&); \
  template void detail::relax_grid<Space, Scalar>(const Space&, const RowMajorGrid<Scalar, Space>&,               \
                                                  const RowMajorGrid<const Scalar, Space>&,                       \
                                                  const GaussSeidelOptions&);
#define HEDDLE_INSTANTIATE(Space)                                                                                \
  HEDDLE_EXAMPLE_PLANS(template, Space)                                                                          \
  HEDDLE_INSTANTIATE_SCALAR(Space, float)                                                                        \
  HEDDLE_INSTANTIATE_SCALAR(Space, double)                                                                       \
  template ClassicPlan plan_classic_lcs<Space>(const Space&, const Sequence<Space>&, const Sequence<Space>&,     \
                                               const WavefrontOptions&);                                         \
  template ClassicPlan plan_classic_edit<Space>(const Space&, const Sequence<Space>&, const Sequence<Space>&,    \
                                                const WavefrontOptions&);                                        \
  template LocalAlignmentEnd smith_waterman<Space>(const Space&, const Sequence<Space>&, const Sequence<Space>&, \
                                                   const LocalScoring&, const WavefrontOptions&);
// NOLINTEND(bugprone-macro-parentheses)
HEDDLE_FOR_EACH_SPACE(HEDDLE_INSTANTIATE)
#undef HEDDLE_INSTANTIATE
#undef HEDDLE_INSTANTIATE_SCALAR

}  // namespace heddle
