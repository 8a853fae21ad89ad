#include "heddle/algorithms/sparse/distributed/halo_pattern.hpp"

#include <string>
#include <tuple>

#include "heddle/core/distributed/index_map.hpp"

namespace heddle::detail {
namespace {

class ColumnOwners {
 public:
  explicit ColumnOwners(const std::vector<OwnColumns>& all) {
    for (int rank = 0; rank < static_cast<int>(all.size()); ++rank) {
      if (all[rank].count != 0) runs_.push_back({all[rank].first, all[rank].first + all[rank].count, rank});
    }
    std::stable_sort(runs_.begin(), runs_.end(), [](const Run& a, const Run& b) { return a.first < b.first; });
    for (std::size_t run = 1; run < runs_.size(); ++run) {
      if (runs_[run].first >= runs_[run - 1].end) continue;
      throw OperandError("column " + std::to_string(runs_[run].first) + " belongs to both rank " +
                         std::to_string(runs_[run - 1].rank) + " and rank " + std::to_string(runs_[run].rank));
    }
  }

  int owner(std::int64_t column) const {
    const auto run = std::partition_point(runs_.begin(), runs_.end(), [=](const Run& at) { return at.end <= column; });
    if (run == runs_.end() || column < run->first)
      throw OperandError("column_indices holds " + std::to_string(column) + ", which is no rank's column");
    return run->rank;
  }

 private:
  struct Run {
    std::int64_t first;
    std::int64_t end;
    int rank;
  };
  std::vector<Run> runs_;
};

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

void split_rows(const HostArray<const std::int64_t>& offsets, HaloPattern& pattern) {
  const std::vector<std::int64_t>& remote = pattern.remote_entries;
  pattern.own.offsets = allocate<std::int64_t>("heddle::distributed::own_offsets", pattern.own.rows + std::size_t{1});
  pattern.own.offsets[0] = 0;
  std::vector<std::int64_t> remote_offsets{0};
  std::int64_t before = 0;
  for (std::int32_t row = 0; row < pattern.own.rows; ++row) {
    while (before < static_cast<std::int64_t>(remote.size()) && remote[before] < offsets[row + 1]) ++before;
    pattern.own.offsets[row + 1] = offsets[row + 1] - before;
    if (before == remote_offsets.back()) continue;
    remote_offsets.push_back(before);
    pattern.coupled_rows.push_back(row);
  }
  pattern.remote.rows = static_cast<std::int32_t>(pattern.coupled_rows.size());
  pattern.remote.offsets = to_array("heddle::distributed::remote_offsets", remote_offsets);
}

// Numbers the halo's elements by owner and then by column, and returns the columns that each owner is asked for.
Parcels<std::int64_t> number_halo(int ranks, const ColumnOwners& owners, const HostArray<const std::int64_t>& columns,
                                  HaloPattern& pattern) {
  const std::vector<std::int64_t>& remote = pattern.remote_entries;
  const auto indices = allocate<std::int32_t>("heddle::distributed::remote_columns", remote.size());
  IndexMap seen;
  for (std::size_t at = 0; at < remote.size(); ++at) indices[at] = seen.number_of(columns[remote[at]]);
  std::vector<std::tuple<int, std::int64_t, std::int32_t>> elements;
  elements.reserve(seen.size());
  for (const std::int64_t column : seen.indices())
    elements.emplace_back(owners.owner(column), column, static_cast<std::int32_t>(elements.size()));
  std::sort(elements.begin(), elements.end());

  Parcels<std::int64_t> wanted{{}, std::vector<int>(ranks)};
  std::vector<std::int32_t> place_of(elements.size());
  for (const auto& [owner, column, number] : elements) {
    place_of[number] = static_cast<std::int32_t>(wanted.items.size());
    wanted.items.push_back(column);
    ++wanted.counts[owner];
  }
  for (std::size_t at = 0; at < remote.size(); ++at) indices[at] = place_of[indices[at]];
  pattern.remote.columns = seen.size();
  pattern.remote.indices = indices;
  return wanted;
}

}  // namespace

HaloPattern split_pattern(const Communicator& ranks, const HostThreads& threads,
                          const HostArray<const std::int64_t>& offsets, const HostArray<const std::int64_t>& columns,
                          OwnColumns own) {
  const ColumnOwners owners(ranks.gather_all(own));  // alike on every rank, and so is its refusal
  HaloPattern pattern;
  Parcels<std::int64_t> wanted;
  together(ranks, [&] {
    pattern.own.rows = static_cast<std::int32_t>(std::max<std::size_t>(offsets.size(), 1) - 1);
    pattern.own.columns = static_cast<std::int32_t>(own.count);
    pattern.remote_entries = find_remote(threads, columns, own);
    split_rows(offsets, pattern);
    wanted = number_halo(ranks.size(), owners, columns, pattern);
    pattern.received_counts = wanted.counts;
    pattern.own.indices =
        allocate<std::int32_t>("heddle::distributed::own_columns", columns.size() - pattern.remote_entries.size());
    std::int32_t* const local = pattern.own.indices.data();
    const std::int64_t* const global = columns.data();
    for_each_own_run(threads, pattern.remote_entries, static_cast<std::int64_t>(columns.size()),
                     [=](std::int64_t from, std::int64_t to, std::int64_t count) {
                       for (std::int64_t at = 0; at < count; ++at)
                         local[to + at] = static_cast<std::int32_t>(global[from + at] - own.first);
                     });
  });
  const Parcels<std::int64_t> asked = exchange(ranks, wanted);
  together(ranks, [&] {
    pattern.sent_counts = asked.counts;
    pattern.sent_columns.reserve(asked.items.size());
    for (const std::int64_t column : asked.items)
      pattern.sent_columns.push_back(static_cast<std::int32_t>(column - own.first));
  });
  return pattern;
}

}  // namespace heddle::detail
