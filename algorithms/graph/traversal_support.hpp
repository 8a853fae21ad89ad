// The traversal algorithms' checks of their operands.
#pragma once

#include <cstdint>

#include "heddle/algorithms/graph/operands.hpp"
#include "heddle/algorithms/graph/traversal.hpp"
#include "heddle/core/parallel/arcs.hpp"
#include "heddle/core/parallel/rounds.hpp"

namespace heddle::detail {

void check_source(std::int32_t source, std::int32_t vertices);

template <class Weight>
struct WeightRange {
  Weight least_positive;  ///< or infinity
  bool may_overflow;      ///< on a path through all the vertices
};

/// Throws OperandError if a weight is negative or NaN.
template <class Space, class Weight>
WeightRange<Weight> check_path_weights(const Space& space, const Array<const Weight, Space>& weights,
                                       std::int32_t vertices);

/// Throws OperandError if, in one of the rows of distances, a vertex that a path reaches has been left at infinity.
template <class Space, class Offset, class Weight>
void check_no_overflow(const Space& space, const WeightedGraph<typename Space::memory_space, Offset, Weight>& input,
                       const Weight* distances, std::int64_t rows);

/// The index-th of some places scattered over [0, size), for sampling.
KOKKOS_FORCEINLINE_FUNCTION std::int64_t scattered(std::int64_t index, std::int64_t size) {
  const auto fraction = static_cast<std::uint32_t>(static_cast<std::uint32_t>(index + 1) * 0x9E3779B9U);
  return static_cast<std::int64_t>(fraction * 0x1p-32 * static_cast<double>(size));
}

}  // namespace heddle::detail
