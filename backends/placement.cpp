#include "heddle/backends/placement.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <string>

#include <sched.h>
#include <sys/resource.h>

#include "heddle/backends/host_machine.hpp"
#include "heddle/backends/host_threads.hpp"

namespace heddle::detail {
namespace {

// Socket by socket and core by core, so that a run of them shares caches and no core is split between ranks.
std::vector<int> in_order_of_cores(const cpu_set_t& set) {
  std::vector<std::array<int, 3>> places;
  for (int processor = 0; processor < CPU_SETSIZE; ++processor) {
    if (!CPU_ISSET(processor, &set)) continue;
    const std::string folder = "/sys/devices/system/cpu/cpu" + std::to_string(processor) + "/topology/";
    std::array<int, 3>& place = places.emplace_back(std::array<int, 3>{0, 0, processor});
    std::ifstream(folder + "physical_package_id") >> place[0];
    std::ifstream(folder + "core_id") >> place[1];
  }
  std::sort(places.begin(), places.end());
  std::vector<int> processors;
  processors.reserve(places.size());
  for (const auto& place : places) processors.push_back(place[2]);
  return processors;
}

// Of the calling thread. A refusal only leaves it where it was.
void confine_to(const std::vector<int>& processors) {
  cpu_set_t set;
  CPU_ZERO(&set);
  for (const int processor : processors) CPU_SET(processor, &set);
  sched_setaffinity(0, sizeof set, &set);
}

#ifdef KOKKOS_ENABLE_CUDA
int count_gpus() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess ? count : 0;
}

SeenGpu seen_gpu(int number) {
  SeenGpu gpu{number};
  cudaDeviceProp properties{};
  if (cudaGetDeviceProperties(&properties, number) == cudaSuccess)
    std::copy_n(properties.uuid.bytes, gpu.identity.size(), gpu.identity.begin());
  return gpu;
}

SeenGpu gpu_in_use() { return seen_gpu(Kokkos::Cuda().cuda_device()); }
#else
int count_gpus() { return 0; }
SeenGpu seen_gpu(int number) { return {number}; }
SeenGpu gpu_in_use() { return {}; }
#endif

bool same_gpu(const SeenGpu& one, const SeenGpu& other) {
  return one.identity == other.identity && (one.number < 0) == (other.number < 0);
}

}  // namespace

ProcessorShare share_of_processors(const std::vector<std::vector<int>>& allowed, int rank) {
  const std::vector<int>& own = allowed[rank];
  const auto sharers = std::count(allowed.begin(), allowed.end(), own);
  const auto place = std::count(allowed.begin(), allowed.begin() + rank, own);
  // Equal shares, since the slowest rank sets the pace.
  const auto each = static_cast<std::ptrdiff_t>(own.size()) / sharers;
  if (each == 0) return {own, 1};
  return {{own.begin() + place * each, own.begin() + (place + 1) * each}, static_cast<int>(each)};
}

ProcessorShare share_of_processors(const Communicator& machine) {
  cpu_set_t own;
  CPU_ZERO(&own);
  sched_getaffinity(0, sizeof own, &own);
  const std::vector<int> processors = in_order_of_cores(own);
  std::vector<std::vector<int>> allowed;
  for (const cpu_set_t& other : machine.gather_all(own))
    allowed.push_back(CPU_EQUAL(&other, &own) ? processors : std::vector<int>());
  return share_of_processors(allowed, machine.rank());
}

void bind_threads(const ProcessorShare& share) {
  const HostThreads threads;
  const int count = threads.count();
  const auto size = static_cast<int>(share.processors.size());
  if (count > size) return;
  threads.run("heddle::bind_threads", count, [&](int thread) {
    const auto first = share.processors.begin();
    confine_to({first + thread * size / count, first + (thread + 1) * size / count});
  });
}

int gpu_to_take(const std::vector<SeenGpu>& firsts, int rank, int visible) {
  const auto sees_the_same = [&](const SeenGpu& other) { return same_gpu(other, firsts[rank]); };
  return static_cast<int>(std::count_if(firsts.begin(), firsts.begin() + rank, sees_the_same) % visible);
}

std::optional<int> gpu_to_take(const Communicator& machine) {
  const int visible = count_gpus();
  const std::vector<SeenGpu> firsts = machine.gather_all(visible > 0 ? seen_gpu(0) : SeenGpu{});
  return visible > 0 ? std::optional(gpu_to_take(firsts, machine.rank(), visible)) : std::nullopt;
}

int gpu_on_machine(const std::vector<SeenGpu>& taken, int rank) {
  bool numbers_agree = true;
  for (const SeenGpu& one : taken) {
    for (const SeenGpu& other : taken) numbers_agree &= same_gpu(one, other) == (one.number == other.number);
  }
  const auto is_own = [&](const SeenGpu& other) { return same_gpu(other, taken[rank]); };
  return numbers_agree ? taken[rank].number
                       : static_cast<int>(std::find_if(taken.begin(), taken.end(), is_own) - taken.begin());
}

std::optional<int> gpu_on_machine(const Communicator& machine) {
  const SeenGpu own = gpu_in_use();
  const std::vector<SeenGpu> taken = machine.gather_all(own);
  return own.number >= 0 ? std::optional(gpu_on_machine(taken, machine.rank())) : std::nullopt;
}

std::size_t memory_per_rank(const Communicator& machine) {
  const std::size_t bytes = host_memory_bytes();
  rlimit limit{};
  const bool own_limit = getrlimit(RLIMIT_AS, &limit) == 0 && limit.rlim_cur == bytes;
  return own_limit ? bytes : bytes / machine.size();
}

}  // namespace heddle::detail
