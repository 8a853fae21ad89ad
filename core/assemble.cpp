// Two stable counting sorts: first into buckets of neighbouring rows, few enough for each thread to write them all at
// once, then by row within each bucket, which fits in cache. Rows are then sorted and their repeats summed in place.
#include "heddle/core/assemble.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace heddle::detail {
namespace {

constexpr int most_buckets = 512;

using Batches = std::vector<std::vector<Triplet>>;
using Entry = std::pair<std::int32_t, double>;

struct Buckets {
  int shift = 0;  // a row's bucket is row >> shift
  std::vector<std::int64_t> starts;
  HostArray<std::int32_t> rows;
  HostArray<std::int32_t> columns;
  HostArray<double> values;

  int count() const { return static_cast<int>(starts.size()) - 1; }
};

Buckets fill_buckets(const HostThreads& threads, std::int32_t rows, Batches batches, Mirror mirror) {
  Buckets buckets;
  while ((rows >> buckets.shift) >= most_buckets) ++buckets.shift;
  const int shift = buckets.shift;
  const int count = (rows >> shift) + 1;
  const int tasks = threads.count();
  const auto for_each_entry = [&](int task, auto visit) {
    for (std::size_t batch = batches.size() * task / tasks; batch < batches.size() * (task + 1) / tasks; ++batch) {
      for (const Triplet& entry : batches[batch]) {
        visit(entry.row, entry.column, entry.value);
        if (mirror != Mirror::none && entry.row != entry.column) {
          visit(entry.column, entry.row, mirror == Mirror::negated ? -entry.value : entry.value);
        }
      }
    }
  };

  std::vector<std::vector<std::int64_t>> cursors(tasks, std::vector<std::int64_t>(count));
  threads.run("heddle::assemble::count", tasks, [&](int task) {
    std::int64_t* sizes = cursors[task].data();
    for_each_entry(task, [=](std::int32_t row, std::int32_t, double) { ++sizes[row >> shift]; });
  });
  std::int64_t total = 0;
  for (int bucket = 0; bucket < count; ++bucket) {
    buckets.starts.push_back(total);
    for (auto& cursor : cursors) total += std::exchange(cursor[bucket], total);
  }
  buckets.starts.push_back(total);

  buckets.rows = allocate<std::int32_t>("heddle::assemble::rows", total);
  buckets.columns = allocate<std::int32_t>("heddle::matrix::column_indices", total);
  buckets.values = allocate<double>("heddle::matrix::values", total);
  threads.run("heddle::assemble::scatter", tasks, [&](int task) {
    std::int64_t* cursor = cursors[task].data();
    for_each_entry(task, [&](std::int32_t row, std::int32_t column, double value) {
      const std::int64_t at = cursor[row >> shift]++;
      buckets.rows[at] = row;
      buckets.columns[at] = column;
      buckets.values[at] = value;
    });
  });
  return buckets;
}

void sort_row(Entry* begin, Entry* end) {
  const auto by_column = [](const Entry& a, const Entry& b) { return a.first < b.first; };
  if (std::is_sorted(begin, end, by_column)) return;
  constexpr int longest_for_insertion = 24;  // std::stable_sort allocates, which outweighs a short row
  if (end - begin > longest_for_insertion) {
    std::stable_sort(begin, end, by_column);
    return;
  }
  for (Entry* next = begin + 1; next < end; ++next) {
    std::rotate(std::upper_bound(begin, next, *next, by_column), next, next + 1);
  }
}

// Leaves the bucket's finished rows at its start, and each row's length in lengths[row].
void finish_bucket(const Buckets& buckets, int bucket, std::int32_t rows, bool once, std::int64_t* lengths) {
  const std::int64_t first_row = std::int64_t{bucket} << buckets.shift;
  const std::int64_t row_count = std::min(rows - first_row, std::int64_t{1} << buckets.shift);
  const std::int64_t begin = buckets.starts[bucket];
  const std::int64_t end = buckets.starts[bucket + 1];

  std::vector<std::int64_t> cursor(row_count + 1);
  for (std::int64_t at = begin; at < end; ++at) ++cursor[buckets.rows[at] - first_row + 1];
  std::partial_sum(cursor.begin(), cursor.end(), cursor.begin());
  std::vector<Entry> entries(end - begin);
  for (std::int64_t at = begin; at < end; ++at) {
    entries[cursor[buckets.rows[at] - first_row]++] = {buckets.columns[at], buckets.values[at]};
  }

  std::int64_t out = begin;
  Entry* entry = entries.data();
  for (std::int64_t row = 0; row < row_count; ++row) {
    Entry* const row_end = entries.data() + cursor[row];
    sort_row(entry, row_end);
    const std::int64_t row_start = out;
    for (; entry < row_end; ++entry) {
      if (out > row_start && buckets.columns[out - 1] == entry->first) {
        if (!once) buckets.values[out - 1] += entry->second;
      } else {
        buckets.columns[out] = entry->first;
        buckets.values[out++] = entry->second;
      }
    }
    lengths[first_row + row] = out - row_start;
  }
}

}  // namespace

HostMatrix assemble(std::int32_t rows, std::int32_t columns, Batches batches, Mirror mirror, bool once) {
  const HostThreads threads;
  Buckets buckets = fill_buckets(threads, rows, std::exchange(batches, {}), mirror);
  const HostArray<std::int64_t> offsets = allocate<std::int64_t>("heddle::matrix::row_offsets", rows + std::size_t{1});
  offsets[0] = 0;
  threads.run_greedily("heddle::assemble::sort", buckets.count(),
                       [&](int bucket) { finish_bucket(buckets, bucket, rows, once, offsets.data() + 1); });
  buckets.rows = {};
  std::partial_sum(offsets.data(), offsets.data() + rows + 1, offsets.data());
  if (offsets[rows] == buckets.starts.back()) return {rows, columns, offsets, buckets.columns, buckets.values};

  const HostArray<std::int32_t> indices = allocate<std::int32_t>("heddle::matrix::column_indices", offsets[rows]);
  const HostArray<double> values = allocate<double>("heddle::matrix::values", offsets[rows]);
  threads.run("heddle::assemble::close_gaps", buckets.count(), [&](int bucket) {
    const std::int64_t to = offsets[std::int64_t{bucket} << buckets.shift];
    const std::int64_t size = offsets[std::min<std::int64_t>(rows, std::int64_t{bucket + 1} << buckets.shift)] - to;
    std::copy_n(buckets.columns.data() + buckets.starts[bucket], size, indices.data() + to);
    std::copy_n(buckets.values.data() + buckets.starts[bucket], size, values.data() + to);
  });
  return {rows, columns, offsets, indices, values};
}

}  // namespace heddle::detail
