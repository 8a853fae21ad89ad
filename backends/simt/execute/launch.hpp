// Runs one kernel launch to its end, on the calling thread. This is all that the runtime sees of the executor.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "heddle/backends/simt/events.hpp"
#include "heddle/backends/simt/memory.hpp"
#include "heddle/backends/simt/texture.hpp"

namespace heddle::simt {

// What lasts from launch to launch.
struct Machine {
  explicit Machine(const Device& described) : device(described), memory(described.memory_bytes) {}

  const Device& device;
  Memory memory;
  std::map<std::uint64_t, Texture> textures;  // by handle
  std::vector<Observer*> observers;
  std::uint64_t seed = 0;  // zero runs blocks and warps in order
  bool fresh_reads_stop = true;
  bool stray_reads_stop = true;                       // if not, a read out of bounds gives zero
  std::uint64_t heap_limit = std::uint64_t{8} << 20;  // for malloc in kernels; CUDA's default
  std::uint64_t heap_used = 0;
  std::uint64_t launches = 0;
  std::uint64_t warp_instructions = 0;
  std::function<void(const std::string&)> warn = [](const std::string&) {};
  // Called at the start of a launch and every few milliseconds after.
  std::function<void(const LaunchEvent&, std::uint64_t blocks_done)> report_progress;
};

struct LaunchRequest {
  Dimensions grid, block;
  void* const* arguments = nullptr;  // a pointer to each, as cudaLaunchKernel takes them
  std::uint64_t dynamic_shared_bytes = 0;
  std::uint64_t dynamic_shared_allowed = 0;  // from cudaFuncSetAttribute; zero for the default
  bool cooperative = false;
  std::string_view label;
};

// Raises a Fault for a launch over the device's limits, and for whatever goes wrong in the kernel.
void launch(Machine& machine, Kernel& kernel, const LaunchRequest& request);

// The count from ptxas where there is one, or else an estimate that never makes a launch fail.
int registers_per_thread(const Kernel& kernel);
int thread_limit(const Device& device, const Kernel& kernel);

}  // namespace heddle::simt
