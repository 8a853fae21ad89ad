// Splits a rank's rows in two, the entries in its own columns and those in its halo, and tells the other ranks which
// elements of x it needs from them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "heddle/backends/host_threads.hpp"
#include "heddle/backends/memory.hpp"
#include "heddle/core/distributed/collective.hpp"

namespace heddle::detail {

/// A run of global columns.
struct OwnColumns {
  std::int64_t first;
  std::int64_t count;
};

/// Compressed rows without values.
struct BlockPattern {
  std::int32_t rows = 0;
  std::int32_t columns = 0;
  HostArray<std::int64_t> offsets;
  HostArray<std::int32_t> indices;
};

struct HaloPattern {
  BlockPattern own;
  /// Only the rows that have such entries. Its columns are the halo's elements, in the order in which they arrive.
  BlockPattern remote;
  std::vector<std::int32_t> coupled_rows;    ///< which those are
  std::vector<std::int64_t> remote_entries;  ///< where its entries lie among all the rank's
  std::vector<int> received_counts;
  std::vector<int> sent_counts;
  std::vector<std::int32_t> sent_columns;  ///< of the rank's own, in the order in which they leave
};

/// Collective. The offsets must be sound. Throws OperandError on every rank if a column belongs to no rank or to two.
HaloPattern split_pattern(const Communicator& ranks, const HostThreads& threads,
                          const HostArray<const std::int64_t>& offsets, const HostArray<const std::int64_t>& columns,
                          OwnColumns own);

/// Calls copy(from, to, count) for the runs of entries that lie between the remote ones, `to` counting only those.
template <class Copy>
void for_each_own_run(const HostThreads& threads, const std::vector<std::int64_t>& remote, std::int64_t entries,
                      const Copy& copy) {
  threads.run_ranges("heddle::distributed::split", entries, [&](std::int64_t begin, std::int64_t end) {
    auto next = std::lower_bound(remote.begin(), remote.end(), begin);
    for (std::int64_t from = begin; from < end; ++next) {
      const std::int64_t stop = next == remote.end() ? end : std::min(*next, end);
      copy(from, from - (next - remote.begin()), stop - from);
      if (stop == end) return;
      from = stop + 1;
    }
  });
}

}  // namespace heddle::detail
