// Adds up events as they come. An aligned access of up to 32 bytes lies in one sector, so counting sectors is counting
// distinct values among 32.
#include "heddle/perf/collect/simt/counter.hpp"

#include <array>

namespace heddle::simt {

int count_sectors(Mask lanes, const std::uint64_t* addresses) {
  // A sector is compared with those before it only if its bit in a small filter is set, so that neither runs of lanes
  // in one sector nor scattered lanes cost a search.
  std::array<std::uint64_t, warp_size> seen;
  std::array<std::uint64_t, 8> filter{};
  std::uint64_t previous = UINT64_MAX;
  int count = 0;
  for (; lanes != 0; lanes &= lanes - 1) {
    const std::uint64_t sector = addresses[__builtin_ctz(lanes)] / sector_bytes;
    if (sector == previous) continue;
    previous = sector;
    const std::uint64_t hash = sector * 0x9e3779b97f4a7c15 >> 55;
    const std::uint64_t bit = std::uint64_t{1} << hash % 64;
    if ((filter[hash / 64] & bit) != 0 && std::find(seen.begin(), seen.begin() + count, sector) != seen.begin() + count)
      continue;
    filter[hash / 64] |= bit;
    seen[count++] = sector;
  }
  return count;
}

void Counter::launch_began(const LaunchEvent& launch) {
  auto position = positions_.find(launch.name);
  if (position == positions_.end()) {
    position = positions_.emplace(launch.name, kernels_.size()).first;
    kernels_.push_back({position->first});
  }
  running_ = position->second;
  ++kernels_[running_].launches;
}

void Counter::basic_block(const BasicBlockEvent& event) {
  KernelCounts& counts = kernels_[running_];
  counts.warp_instructions += event.block.size;
  counts.lane_instructions += std::uint64_t{event.block.size} * __builtin_popcount(event.lanes);
}

void Counter::memory_request(const MemoryRequest& request) {
  if (request.space != Space::global) return;
  KernelCounts& counts = kernels_[running_];
  ++counts.global_requests;
  counts.global_sectors += count_sectors(request.lanes, request.addresses);
}

void Counter::copy(const CopyEvent& event) {
  if (event.direction == CopyEvent::Direction::to_device) {
    ++copies_.to_device;
    copies_.bytes_to_device += event.bytes;
  } else if (event.direction == CopyEvent::Direction::to_host) {
    ++copies_.to_host;
    copies_.bytes_to_host += event.bytes;
  }
}

}  // namespace heddle::simt
