// PageRank's iteration, for the vertices that one process holds: all of them, or its part of a distributed graph.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "heddle/algorithms/graph/rank_progress.hpp"
#include "heddle/core/parallel/loops.hpp"

namespace heddle::detail {

struct RankSums {
  double change;
  double rank;  ///< of the sinks, or at the end of all
  KOKKOS_FORCEINLINE_FUNCTION RankSums operator+(const RankSums& other) const {
    return {change + other.change, rank + other.rank};
  }
};

// A term is `group` vertices, whose loop a CPU runs in SIMD lanes. A sink's share is its rank.
template <class Offset, class Scalar, int group>
struct UpdateShares {
  const Offset* offsets;
  std::int64_t vertices;
  const Scalar* sums;
  const Scalar* shares;
  Scalar* next_shares;  ///< holds the shares before `shares`
  Scalar base;
  Scalar damping;
  Scalar momentum;  ///< 0 for a plain step

  KOKKOS_FORCEINLINE_FUNCTION RankSums operator()(std::int64_t term) const {
    constexpr int lanes = group == 1 ? 1 : 8;
    const std::int64_t first = term * group;
    const auto count = static_cast<int>(smaller<std::int64_t>(group, vertices - first));
    Scalar changes[group];
    Scalar sunk[group];
    Scalar results[group];
    for (int index = 0; index < count; ++index) {
      const std::int64_t vertex = first + index;
      const auto degree = static_cast<std::int32_t>(offsets[vertex + 1] - offsets[vertex]);
      const auto parts = static_cast<Scalar>(larger(degree, 1));
      const Scalar plain = (base + damping * sums[vertex]) / parts;
      changes[index] = std::fabs(plain - shares[vertex]) * parts;
      results[index] = plain + momentum * (plain - next_shares[vertex]);
      sunk[index] = results[index] * static_cast<Scalar>(degree == 0);
    }
    for (int index = 0; index < count; ++index) next_shares[first + index] = results[index];
    for (int index = count; index < group; ++index) changes[index] = sunk[index] = 0;
    for (int half = group / 2; half >= lanes; half /= 2) {
      for (int index = 0; index < half; ++index) changes[index] += changes[index + half];
      for (int index = 0; index < half; ++index) sunk[index] += sunk[index + half];
    }
    RankSums total{};
    for (int lane = 0; lane < lanes; ++lane) total = total + RankSums{changes[lane], sunk[lane]};
    return total;
  }
};

template <class Offset, class Scalar>
struct EqualShares {
  const Offset* offsets;
  Scalar rank;
  Scalar* shares;
  Scalar* earlier_shares;

  KOKKOS_FORCEINLINE_FUNCTION RankSums operator()(std::int64_t vertex) const {
    const Offset degree = offsets[vertex + 1] - offsets[vertex];
    shares[vertex] = earlier_shares[vertex] = rank / static_cast<Scalar>(larger<Offset>(degree, 1));
    return {0, rank * static_cast<Scalar>(degree == 0)};
  }
};

template <class Scalar>
struct SumToRank {
  Scalar* ranks;
  Scalar base;
  Scalar damping;

  KOKKOS_FORCEINLINE_FUNCTION RankSums operator()(std::int64_t vertex) const {
    ranks[vertex] = base + damping * ranks[vertex];
    return {0, ranks[vertex]};
  }
};

template <class Offset, class Scalar>
struct RankedVertices {
  std::int64_t count;
  std::int64_t in_all;    ///< with those of other processes
  const Offset* offsets;  ///< whose differences are the out-degrees
  Scalar* shares;         ///< room for twice `count`
  Scalar* ranks;
};

/// Leaves the ranks queued on `space`, and returns their sum. sum_shares(shares, sums) adds up the shares of each
/// vertex's in-neighbours, and combine(totals) gives the totals of all processes.
template <class Space, class Offset, class Scalar, class SumShares, class Combine>
double iterate_ranks(const Space& space, Reducer<Space, RankSums>& reducer, const RankedVertices<Offset, Scalar>& own,
                     const PageRankOptions& options, RankProgress& progress, const SumShares& sum_shares,
                     const Combine& combine) {
  constexpr int group = is_gpu<Space> ? 1 : 256;
  const auto equal = static_cast<Scalar>(1.0 / own.in_all);
  const auto damping = static_cast<Scalar>(options.damping);
  Scalar* const sums = own.ranks;
  Scalar* shares = own.shares;
  Scalar* other = shares + own.count;
  if (options.iterations == 0) {
    fill(space, "heddle::pagerank::start", sums, own.count, equal);
    return 1;
  }
  RankSums totals = combine(reducer.sum(space, "heddle::pagerank::start", own.count,
                                        EqualShares<Offset, Scalar>{own.offsets, equal, shares, other}));
  Scalar base = 0;
  do {
    sum_shares(shares, sums);
    base = static_cast<Scalar>((1 - options.damping + options.damping * totals.rank) / own.in_all);
    const UpdateShares<Offset, Scalar, group> update{
        own.offsets, own.count, sums, shares, other, base, damping, static_cast<Scalar>(progress.momentum())};
    totals = combine(reducer.reduce(space, "heddle::pagerank::update", {(own.count + group - 1) / group, group},
                                    RankSums{}, update, Plus{}));
    trade(shares, other);
  } while (progress.record(totals.change));
  const SumToRank<Scalar> finish{sums, base, damping};
  return combine(reducer.sum(space, "heddle::pagerank::finish", own.count, finish)).rank;
}

/// Rounding in a hub's long sum shows as rank gained or lost, or as a change that will not fall.
inline bool f32_is_too_coarse(const RankProgress& progress, double total, const PageRankOptions& options) {
  constexpr double most_leak = 16 * std::numeric_limits<float>::epsilon();
  return progress.stalled() || std::fabs(total - 1) * (1 - options.damping) > most_leak;
}

struct NarrowRank {
  const double* wide;
  float* ranks;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t vertex) const {
    ranks[vertex] = static_cast<float>(wide[vertex]);
  }
};

}  // namespace heddle::detail
