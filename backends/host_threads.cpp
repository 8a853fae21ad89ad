#include "heddle/backends/host_threads.hpp"

#include <atomic>
#include <exception>
#include <vector>

namespace heddle::detail {
namespace {

// An exception must not leave a parallel region.
void rethrow_first(const std::vector<std::exception_ptr>& errors) {
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

void attempt(const std::function<void(int)>& task, int index, std::exception_ptr& error) {
  try {
    task(index);
  } catch (...) {
    error = std::current_exception();
  }
}

}  // namespace

void HostThreads::run(const char* label, int tasks, const std::function<void(int)>& task) const {
  if (tasks <= 1 || !space_) {
    for (int index = 0; index < tasks; ++index) task(index);
    return;
  }
  std::vector<std::exception_ptr> errors(tasks);
  Kokkos::parallel_for(label,
                       Kokkos::RangePolicy<Kokkos::DefaultHostExecutionSpace>(*space_, 0, tasks).set_chunk_size(1),
                       [&](int index) { attempt(task, index, errors[index]); });
  fence(*space_, label);
  rethrow_first(errors);
}

void HostThreads::run_greedily(const char* label, int tasks, const std::function<void(int)>& task) const {
  std::vector<std::exception_ptr> errors(tasks);
  std::atomic<int> next{0};
  run(label, std::min(tasks, count()), [&](int) {
    for (int index = next++; index < tasks; index = next++) attempt(task, index, errors[index]);
  });
  rethrow_first(errors);
}

void HostThreads::run_ranges(const char* label, std::int64_t size,
                             const std::function<void(std::int64_t, std::int64_t)>& task) const {
  const int tasks = tasks_for(size);
  run(label, tasks, [&](int index) { task(size * index / tasks, size * (index + 1) / tasks); });
}

}  // namespace heddle::detail
