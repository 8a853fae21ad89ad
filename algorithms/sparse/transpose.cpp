// A stable counting sort by column, in which each task counts and places its own run of rows.
#include "heddle/algorithms/sparse/transpose.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace heddle::detail {

template <class Offset>
Transpose<Offset>::Transpose(const HostThreads& threads, const Pattern& pattern)
    : offsets(allocate<Offset>("heddle::spmv::transpose::offsets", pattern.columns() + std::size_t{1})),
      indices(allocate<std::int32_t>("heddle::spmv::transpose::indices", pattern.entries())),
      sources(allocate<Offset>("heddle::spmv::transpose::sources", pattern.entries())) {
  // Each task has a counter for every column, and together they should not outweigh the matrix.
  const auto tasks = static_cast<int>(
      std::clamp<std::int64_t>(pattern.entries() / (pattern.columns() + 1), 1, threads.tasks_for(pattern.work())));
  const std::vector<std::int64_t> bounds = pattern.split(tasks);
  const std::int32_t* columns = pattern.indices();
  std::vector<std::vector<Offset>> cursors(tasks);
  threads.run("heddle::spmv::transpose::count", tasks, [&](int task) {
    cursors[task].resize(pattern.columns());
    const std::int64_t end = pattern.start(bounds[task + 1]);
    for (std::int64_t at = pattern.start(bounds[task]); at < end; ++at) ++cursors[task][columns[at]];
  });
  Offset total = 0;
  for (std::int32_t column = 0; column < pattern.columns(); ++column) {
    offsets[column] = total;
    for (std::vector<Offset>& own : cursors) total += std::exchange(own[column], total);
  }
  offsets[pattern.columns()] = total;
  threads.run("heddle::spmv::transpose::place", tasks, [&](int task) {
    for (std::int64_t row = bounds[task]; row < bounds[task + 1]; ++row) {
      for (std::int64_t at = pattern.start(row), end = pattern.start(row + 1); at < end; ++at) {
        const Offset place = cursors[task][columns[at]]++;
        indices[place] = static_cast<std::int32_t>(row);
        sources[place] = static_cast<Offset>(at);
      }
    }
  });
}

template struct Transpose<std::int32_t>;
template struct Transpose<std::int64_t>;

}  // namespace heddle::detail
