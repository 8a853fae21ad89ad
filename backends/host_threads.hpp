// Coarse tasks on the host's threads, for reading, generating and planning. The task is type-erased, so that all this
// code shares one Kokkos kernel and is not compiled for a GPU.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>

#include "heddle/backends/spaces.hpp"

namespace heddle::detail {

class HostThreads {
 public:
  /// All the threads of Kokkos's host space.
  HostThreads() : space_(std::in_place) {}

  /// The threads that work on behalf of `space`: its own, or the host's if it is a GPU.
  template <class Space>
  explicit HostThreads([[maybe_unused]] const Space& space) {
    if constexpr (std::is_same_v<Space, Kokkos::DefaultHostExecutionSpace>) {
      space_ = space;
    } else if constexpr (is_gpu<Space>) {
      space_.emplace();
    }
  }

  int count() const { return space_ ? space_->concurrency() : 1; }

  /// How many tasks `work` simple steps are worth: one a thread, or fewer where a thread would cost more than it saves.
  int tasks_for(std::int64_t work) const {
    constexpr std::int64_t least_work = 4096;
    return static_cast<int>(std::clamp<std::int64_t>(work / least_work, 1, count()));
  }

  /// Calls task(0) to task(tasks - 1), each thread taking an equal run. The first task's exception, if any, is
  /// rethrown.
  void run(const char* label, int tasks, const std::function<void(int)>& task) const;

  /// The same, with each task going to the next thread that is free.
  void run_greedily(const char* label, int tasks, const std::function<void(int)>& task) const;

  /// Calls task(begin, end) on equal ranges that cover [0, size).
  void run_ranges(const char* label, std::int64_t size,
                  const std::function<void(std::int64_t, std::int64_t)>& task) const;

 private:
  std::optional<Kokkos::DefaultHostExecutionSpace> space_;
};

}  // namespace heddle::detail
