// Splits a rank's rows in two: the entries in its own columns, and those in its halo.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "heddle/backends/host_threads.hpp"
#include "heddle/backends/memory.hpp"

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
  HostArray<const std::int64_t> offsets;
  HostArray<const std::int32_t> indices;
};

/// SplitMatrix's pattern.
struct SplitPattern {
  BlockPattern own;
  BlockPattern halo;
  std::vector<std::int64_t> halo_columns;
  std::vector<std::int64_t> halo_entries;  ///< where the halo's entries lay among all the rank's
};

/// The offsets must be sound.
SplitPattern split_pattern(const HostThreads& threads, const HostArray<const std::int64_t>& offsets,
                           const HostArray<const std::int64_t>& columns, OwnColumns own);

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
