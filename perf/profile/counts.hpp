// What the simt backend finds: figures counted from executed PTX, and figures modelled from them. None is measured.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "heddle/perf/profile/mic.hpp"

namespace heddle::perf {

struct SourceLine {
  std::string file;
  int line = 0;
  std::string text;  ///< empty if the file could not be read
  std::uint64_t warp_instructions = 0;
  std::uint64_t lane_instructions = 0;
  std::uint64_t global_sectors = 0;
};

/// The busiest one's instructions over the mean, so 1 is even. Launches are weighted by their instructions.
struct Imbalance {
  double multiprocessors = 1;
  double blocks = 1;
  double warps = 1;
};

/// Counted, and summed over launches unless it describes one.
struct KernelDetail {
  std::uint64_t blocks = 0;
  std::uint64_t warps = 0;
  int block_threads = 0;
  int registers = 0;                 ///< a thread
  std::uint64_t shared_bytes = 0;    ///< a block
  std::uint64_t constant_bytes = 0;  ///< of constant memory that it read
  std::uint64_t f32_operations = 0;  ///< a fused multiply-add is two
  std::uint64_t f64_operations = 0;
  std::uint64_t branches = 0;
  std::uint64_t divergent_branches = 0;
  std::uint64_t load_requests = 0;  ///< to global memory
  std::uint64_t load_sectors = 0;
  std::uint64_t requested_bytes = 0;  ///< that lanes asked of global memory
  std::uint64_t atomic_lanes = 0;
  std::uint64_t atomic_conflicts = 0;  ///< lanes that wait for another of their request at the same address
  std::uint64_t shared_requests = 0;
  std::uint64_t bank_conflicts = 0;  ///< passes beyond the fewest that the requests' width allows
  std::uint64_t constant_requests = 0;
  std::uint64_t local_requests = 0;
  Imbalance imbalance;
  std::vector<SourceLine> lines;  ///< the hottest first
};

/// The time that one resource would take if nothing else held the kernel back, and its work were evenly spread.
struct Limit {
  /// DRAM, L2, L1, instructions, arithmetic, atomics, blocks or latency, which overlap; or launches or imbalance, whose
  /// time comes on top.
  std::string resource;
  double seconds = 0;
};

/// Modelled, and summed over launches. Lookups and hits are of sectors.
struct KernelModel {
  double occupancy = 0;        ///< the share of the device's room for warps that it fills
  double occupancy_limit = 0;  ///< that it would fill, given enough blocks
  std::uint64_t l1_lookups = 0;
  std::uint64_t l1_hits = 0;
  std::uint64_t l2_lookups = 0;
  std::uint64_t l2_hits = 0;
  std::uint64_t dram_read_bytes = 0;
  std::uint64_t dram_written_bytes = 0;
  double seconds = 0;  ///< launches included
  std::vector<Limit> limits;
  /// Warp-seconds spent waiting for memory, atomics, a barrier, or the dependence of instructions; queues left aside.
  std::vector<Limit> stalls;
};

struct KernelCounts {
  std::string name;
  std::uint64_t launches = 0;
  std::uint64_t warp_instructions = 0;
  std::uint64_t lane_instructions = 0;
  std::uint64_t global_requests = 0;
  std::uint64_t global_sectors = 0;
  std::optional<KernelDetail> detail{};
  std::optional<KernelModel> model{};
};

struct CopyCounts {
  std::uint64_t to_device = 0;
  std::uint64_t to_host = 0;
  std::uint64_t bytes_to_device = 0;
  std::uint64_t bytes_to_host = 0;
};

/// What the model assumed of the device, and the time that it gives the whole run. Rates are for a second.
struct DeviceModel {
  std::string product;
  std::string warp_order;
  double cache_scale = 1;
  double device_scale = 1;
  bool calibrated = false;  ///< whether its times have been compared with a card's
  int multiprocessors = 0;
  std::uint64_t l1_bytes = 0;  ///< after scaling, for a kernel without shared memory
  std::uint64_t l2_bytes = 0;
  double bandwidth = 0;  ///< that DRAM sustains
  double l2_bandwidth = 0;
  double instruction_rate = 0;  ///< of lanes
  double f32_flops = 0;
  double f64_flops = 0;
  double launch_seconds = 0;
  double copy_rate = 0;  ///< between the device and host memory that is not pinned
  std::uint64_t synchronizations = 0;
  double synchronization_seconds = 0;
  double copy_seconds = 0;         ///< between host and device
  double device_copy_seconds = 0;  ///< copies and fills within the device
  double seconds = 0;              ///< kernels, copies and synchronizations
};

struct Counts {
  std::string device;
  std::string ptx_architecture;
  std::vector<std::string> warnings;
  CopyCounts copies;
  std::vector<KernelCounts> kernels;
  std::optional<DeviceModel> model{};
  std::optional<std::vector<Mic>> mic{};  ///< as the simt library gives it; a run keeps it as its own
};

/// JSON on one line. Bytes that are not UTF-8, as a label may hold, become U+FFFD.
std::string to_line(const Counts& counts);

}  // namespace heddle::perf
