// The threads that share scratch memory and step together: a block on a GPU, and on a CPU one thread with its SIMD
// lanes.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "heddle/backends/devices.hpp"
#include "heddle/backends/warp.hpp"

// Says that the next loop's iterations are independent. Clang would warn wherever it then fails to vectorize.
#if defined(__clang__) || defined(__CUDACC__) || !defined(__GNUC__)
#define HEDDLE_INDEPENDENT
#elif defined(_OPENMP)
#define HEDDLE_INDEPENDENT _Pragma("omp simd")
#else
#define HEDDLE_INDEPENDENT _Pragma("GCC ivdep")
#endif

namespace heddle::detail {

struct LoneTeam {
  static constexpr int rank = 0;
  static constexpr int size = 1;

  /// True in one thread, which each() never keeps busy on a GPU.
  KOKKOS_FORCEINLINE_FUNCTION bool is_spare() const { return true; }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const {}

  /// Calls body(item) for each item in [begin, end), in any order, and for some twice. `begin` is not negative.
  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each(int begin, int end, const Body& body) const {
    // The blocks start at multiples of their size. One at each end that overlaps them is quicker than the few items
    // left.
    constexpr int lanes = lanes_of<Kokkos::DefaultHostExecutionSpace>;
    if (end - begin < lanes) {
      for (int item = begin; item < end; ++item) body(item);
      return;
    }
    if (begin % lanes != 0) {
      HEDDLE_INDEPENDENT
      for (int lane = 0; lane < lanes; ++lane) body(begin + lane);
      begin += lanes - begin % lanes;
    }
    for (int first = begin; first < end - lanes; first += lanes) {
      HEDDLE_INDEPENDENT
      for (int lane = 0; lane < lanes; ++lane) body(first + lane);
    }
    HEDDLE_INDEPENDENT
    for (int lane = 0; lane < lanes; ++lane) body(end - lanes + lane);
  }
};

/// Has a thread for each item, and a spare warp.
template <class Member>
struct BlockTeam {
  const Member& member;
  int rank;
  int size;

  KOKKOS_FORCEINLINE_FUNCTION bool is_spare() const { return rank == size - 1; }
  KOKKOS_FORCEINLINE_FUNCTION void barrier() const { member.team_barrier(); }

  template <class Body>
  KOKKOS_FORCEINLINE_FUNCTION void each(int begin, int end, const Body& body) const {
    if (rank >= begin && rank < end) body(rank);
  }
};

constexpr int most_team_items = 512;
constexpr std::size_t most_team_scratch_bytes = std::size_t{42} * 1024;  // Kokkos keeps some of a block's 48 KiB

constexpr int team_threads(int items) { return (items + 31) / 32 * 32 + 32; }

template <class Space, class Kernel>
struct TeamLaunch {
  static constexpr int most_threads = team_threads(most_team_items);
  using Policy = Kokkos::TeamPolicy<Space, Kokkos::LaunchBounds<most_threads>>;
  using Member = typename Policy::member_type;

  Kernel kernel;
  int scratch_bytes;

  KOKKOS_INLINE_FUNCTION void operator()(const Member& member) const {
    void* const scratch = member.team_shmem().get_shmem(scratch_bytes);
#ifdef __CUDA_ARCH__
    __builtin_assume(__isShared(scratch));  // or each access would ask which memory it is for
#endif
    kernel(member.league_rank(), BlockTeam<Member>{member, member.team_rank(), member.team_size()}, scratch);
  }
};

/// On a GPU, calls kernel(number, team, scratch) in each thread of `teams` teams. The scratch is aligned to 8 bytes.
template <class Space, class Kernel>
void launch_teams(const Space& space, const std::string& label, int teams, int items, std::size_t scratch_bytes,
                  const Kernel& kernel) {
  using Launch = TeamLaunch<Space, Kernel>;
  typename Launch::Policy policy(space, teams, team_threads(items));
  policy.set_scratch_size(0, Kokkos::PerTeam(scratch_bytes + 8));
  Kokkos::parallel_for(label, policy, Launch{kernel, static_cast<int>(scratch_bytes)});
}

#ifdef KOKKOS_ENABLE_CUDA
/// The described device of the space's name, or else the latest that is no newer, with the sizes and the clock that the
/// space's reports.
inline Device description_of(const Kokkos::Cuda& space) {
  const cudaDeviceProp& own = space.cuda_device_prop();
  Device device = devices.front();
  for (const Device& described : devices) {
    if (described.architecture <= 10 * own.major + own.minor) device = described;
  }
  for (const Device& described : devices) {
    if (std::string_view(own.name).find(described.product) != std::string_view::npos) device = described;
  }
  int kilohertz = 0;  // which CUDA 13 has taken out of the properties
  if (cudaDeviceGetAttribute(&kilohertz, cudaDevAttrClockRate, space.cuda_device()) == cudaSuccess && kilohertz >= 1000)
    device.clock_megahertz = kilohertz / 1000;
  device.memory_gigabytes_per_second *= static_cast<double>(own.multiProcessorCount) / device.multiprocessors;
  device.multiprocessors = own.multiProcessorCount;
  device.warps_per_multiprocessor = own.maxThreadsPerMultiProcessor / 32;
  device.shared_bytes_per_multiprocessor = static_cast<int>(own.sharedMemPerMultiprocessor);
  return device;
}
#endif

}  // namespace heddle::detail
