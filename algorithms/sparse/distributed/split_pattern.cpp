#include "heddle/algorithms/sparse/distributed/split_pattern.hpp"

#include "heddle/core/distributed/index_map.hpp"

namespace heddle::detail {
namespace {

std::vector<std::int64_t> find_remote(const HostThreads& threads, const HostArray<const std::int64_t>& columns,
                                      OwnColumns own) {
  const auto entries = static_cast<std::int64_t>(columns.size());
  const int tasks = threads.tasks_for(entries);
  std::vector<std::vector<std::int64_t>> found(tasks);
  threads.run("heddle::distributed::find_halo", tasks, [&](int task) {
    const std::int64_t* const column = columns.data();
    const std::int64_t low = own.first;
    const std::int64_t high = own.first + own.count;
    for (std::int64_t at = entries * task / tasks, end = entries * (task + 1) / tasks; at < end; ++at) {
      if (column[at] < low || column[at] >= high) found[task].push_back(at);
    }
  });
  for (int task = 1; task < tasks; ++task) found[0].insert(found[0].end(), found[task].begin(), found[task].end());
  return std::move(found[0]);
}

}  // namespace

SplitPattern split_pattern(const HostThreads& threads, const HostArray<const std::int64_t>& offsets,
                           const HostArray<const std::int64_t>& columns, OwnColumns own) {
  SplitPattern split;
  const std::vector<std::int64_t>& remote = split.halo_entries = find_remote(threads, columns, own);
  const auto rows = static_cast<std::int32_t>(std::max<std::size_t>(offsets.size(), 1) - 1);
  const auto own_offsets = allocate<std::int64_t>("heddle::distributed::own_offsets", rows + std::size_t{1});
  const auto halo_offsets = allocate<std::int64_t>("heddle::distributed::halo_offsets", rows + std::size_t{1});
  own_offsets[0] = halo_offsets[0] = 0;
  std::int64_t before = 0;
  for (std::int32_t row = 0; row < rows; ++row) {
    while (before < static_cast<std::int64_t>(remote.size()) && remote[before] < offsets[row + 1]) ++before;
    own_offsets[row + 1] = offsets[row + 1] - before;
    halo_offsets[row + 1] = before;
  }

  const auto own_indices = allocate<std::int32_t>("heddle::distributed::own_columns", columns.size() - remote.size());
  std::int32_t* const local = own_indices.data();
  const std::int64_t* const global = columns.data();
  for_each_own_run(threads, remote, static_cast<std::int64_t>(columns.size()),
                   [=](std::int64_t from, std::int64_t to, std::int64_t count) {
                     for (std::int64_t at = 0; at < count; ++at)
                       local[to + at] = static_cast<std::int32_t>(global[from + at] - own.first);
                   });
  const auto halo_indices = allocate<std::int32_t>("heddle::distributed::halo_columns", remote.size());
  split.halo_columns = number_in_order(
      remote.size(), [&](std::size_t at) { return global[remote[at]]; }, halo_indices.data());
  split.own = {rows, static_cast<std::int32_t>(own.count), own_offsets, own_indices};
  split.halo = {rows, static_cast<std::int32_t>(split.halo_columns.size()), halo_offsets, halo_indices};
  return split;
}

}  // namespace heddle::detail
