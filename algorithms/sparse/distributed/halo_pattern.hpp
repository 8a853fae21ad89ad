// Tells the other ranks which elements of x a rank needs from them, and numbers its halo as they will arrive.
#pragma once

#include <cstdint>
#include <vector>

#include "heddle/algorithms/sparse/distributed/split_pattern.hpp"
#include "heddle/core/distributed/collective.hpp"

namespace heddle::detail {

struct HaloPattern {
  /// Only the rows that have entries. Its columns are the halo's elements, in the order in which they arrive.
  BlockPattern remote;
  std::vector<std::int32_t> coupled_rows;  ///< which those rows are
  std::vector<int> received_counts;
  std::vector<int> sent_counts;
  std::vector<std::int32_t> sent_columns;  ///< of the rank's own, in the order in which they leave
};

/// Collective. `halo` must be sound, and `columns` has the global number of each of its columns. Throws OperandError on
/// every rank if a column belongs to no rank or to two, or one in a rank's halo is its own.
HaloPattern plan_halo(const Communicator& ranks, const BlockPattern& halo, const HostArray<const std::int64_t>& columns,
                      OwnColumns own);

}  // namespace heddle::detail
