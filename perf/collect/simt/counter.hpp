// The observer behind the basic figures: for each kernel its launches, its instructions for warps and for lanes, and
// its requests to global memory with the sectors that they touch. They are counts of PTX, not of machine code.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "heddle/backends/simt/events.hpp"

namespace heddle::simt {

inline constexpr std::uint64_t sector_bytes = 32;

struct KernelCounts {
  std::string name;
  std::uint64_t launches = 0;
  std::uint64_t warp_instructions = 0;
  std::uint64_t lane_instructions = 0;  // of the lanes on the path, whether or not a predicate turns them off
  std::uint64_t global_requests = 0;    // loads, stores and atomics
  std::uint64_t global_sectors = 0;
};

struct CopyCounts {
  std::uint64_t to_device = 0, to_host = 0;
  std::uint64_t bytes_to_device = 0, bytes_to_host = 0;
};

// The distinct sectors that a request touches.
int count_sectors(Mask lanes, const std::uint64_t* addresses);

class Counter final : public Observer {
 public:
  void launch_began(const LaunchEvent& launch) override;
  void basic_block(const BasicBlockEvent& event) override;
  void memory_request(const MemoryRequest& request) override;
  void copy(const CopyEvent& event) override;

  // By name, in the order of their first launches.
  const std::vector<KernelCounts>& kernels() const { return kernels_; }
  const CopyCounts& copies() const { return copies_; }

 private:
  std::vector<KernelCounts> kernels_;
  std::map<std::string, std::size_t, std::less<>> positions_;
  std::size_t running_ = 0;
  CopyCounts copies_;
};

}  // namespace heddle::simt
