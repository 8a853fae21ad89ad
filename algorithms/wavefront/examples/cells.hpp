// The recurrences of the examples, as a user of wavefront.hpp would write them. Those that keep only edges are their
// own boundaries. All avoid branches, so that a CPU can work out the cells of a diagonal in its SIMD lanes.
#pragma once

#include <cstdint>
#include <limits>

#include "heddle/algorithms/wavefront/dependences.hpp"
#include "heddle/backends/kokkos_compat.hpp"

namespace heddle::detail {

using UpLeftDiagonal = Dependences<Distance<1, 0>, Distance<0, 1>, Distance<1, 1>>;

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T larger_of(T a, T b) {
  return a > b ? a : b;
}

template <class T>
KOKKOS_FORCEINLINE_FUNCTION T smaller_of(T a, T b) {
  return a < b ? a : b;
}

struct LcsCell {
  const std::uint32_t* first;
  const std::uint32_t* second;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int /*i*/, int /*j*/) const { return 0; }

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int i, int j, int up, int left, int diagonal) const {
    return larger_of(larger_of(up, left), diagonal + (first[i] == second[j] ? 1 : 0));
  }
};

struct EditCell {
  const std::uint32_t* first;
  const std::uint32_t* second;

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int i, int j) const { return larger_of(i, j) + 1; }

  KOKKOS_FORCEINLINE_FUNCTION int operator()(int i, int j, int up, int left, int diagonal) const {
    return smaller_of(smaller_of(up, left), diagonal - (first[i] == second[j] ? 1 : 0)) + 1;
  }
};

/// Gotoh's recurrence. Each row also carries its best score so far, so the last column knows the best of all.
struct SmithWatermanCell {
  struct Value {
    int score;
    int gap_across;  ///< the best score with which the cell to the right can end in a gap
    int gap_down;
    int best;
    int best_end;  ///< one past the first column with that score
  };

  const std::uint32_t* first;
  const std::uint32_t* second;
  int match;
  int mismatch;
  int gap_open;
  int gap_extend;

  // A gap's score matters only where it is positive, so 0 will do for minus infinity.
  KOKKOS_FORCEINLINE_FUNCTION Value operator()(int /*i*/, int /*j*/) const { return {}; }

  KOKKOS_FORCEINLINE_FUNCTION Value operator()(int i, int j, Value up, Value left, Value diagonal) const {
    const int paired = diagonal.score - mismatch + (first[i] == second[j] ? match + mismatch : 0);
    const int score = larger_of(larger_of(paired, 0), larger_of(left.gap_across, up.gap_down));
    return {score, larger_of(left.gap_across - gap_extend, score - gap_open),
            larger_of(up.gap_down - gap_extend, score - gap_open), larger_of(score, left.best),
            score > left.best ? j + 1 : left.best_end};
  }
};

template <class Scalar>
struct WarpingCell {
  static constexpr Scalar unreachable = std::numeric_limits<Scalar>::infinity();

  const Scalar* first;
  const Scalar* second;

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int i, int j) const { return i < 0 && j < 0 ? 0 : unreachable; }

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int i, int j, Scalar up, Scalar left, Scalar diagonal) const {
    return larger_of(first[i] - second[j], second[j] - first[i]) + smaller_of(smaller_of(up, diagonal), left);
  }
};

/// No product here is both inexact and then added to, so a fused multiply-add changes no bit. The left neighbour, which
/// comes latest, is added last.
template <class Scalar>
struct FivePointCell {
  using Value = Scalar;
  using Reads = Dependences<Distance<1, 0>, Distance<0, 1>, Distance<0, -1>, Distance<-1, 0>>;

  const Scalar* source;
  std::ptrdiff_t pitch;

  KOKKOS_FORCEINLINE_FUNCTION Scalar operand(int i, int j) const { return source[i * pitch + j]; }

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int /*i*/, int /*j*/, Scalar own_source, Scalar north, Scalar west,
                                                Scalar east, Scalar south) const {
    return (own_source + south + east + north + west) / 4;
  }
};

/// The north-east neighbour is new and the south-west one old, so rectangular tiles need a skew of one.
template <class Scalar>
struct NinePointCell {
  using Value = Scalar;
  using Reads = Dependences<Distance<1, 1>, Distance<1, 0>, Distance<1, -1>, Distance<0, 1>, Distance<0, -1>,
                            Distance<-1, 1>, Distance<-1, 0>, Distance<-1, -1>>;

  const Scalar* source;
  std::ptrdiff_t pitch;

  KOKKOS_FORCEINLINE_FUNCTION Scalar operand(int i, int j) const { return source[i * pitch + j]; }

  KOKKOS_FORCEINLINE_FUNCTION Scalar operator()(int /*i*/, int /*j*/, Scalar own_source, Scalar north_west,
                                                Scalar north, Scalar north_east, Scalar west, Scalar east,
                                                Scalar south_west, Scalar south, Scalar south_east) const {
    return (own_source + south_west + south + south_east + east + north_west + north + north_east + west) / 8;
  }
};

}  // namespace heddle::detail
