// Descriptions of the GPUs that Heddle models, and how many blocks of a kernel fit on one of their multiprocessors.
// The figures come from vendor listings and published microbenchmarks; none was measured by Heddle.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>

namespace heddle {

struct Device {
  std::string_view name;     // as in --backend simt:NAME
  std::string_view product;  // as the vendor calls it
  int architecture = 0;      // 70 for sm_70
  int multiprocessors = 0;
  int blocks_per_multiprocessor = 0;
  int clock_megahertz = 0;

  std::int64_t memory_bytes = 0;
  int memory_bus_bits = 0;
  double memory_gigabytes_per_second = 0;
  int l2_bytes = 0;
  int l1_and_shared_bytes = 0;
  bool l1_caches_global_loads = true;

  int shared_bytes_per_multiprocessor = 0;
  int shared_bytes_per_block_on_request = 0;
  int shared_bytes_reserved_per_block = 0;

  double f32_teraflops = 0;
  double f64_teraflops = 0;

  // Zero where no source gives a figure.
  int l1_latency_cycles = 0;
  int l2_latency_cycles = 0;
  int memory_latency_cycles = 0;

  int warps_per_multiprocessor = 64;
  int registers_per_multiprocessor = 65536;
  int threads_per_block = 1024;
  int shared_bytes_per_block = 48 * 1024;
  int constant_bytes = 64 * 1024;
};

namespace detail {

constexpr Device describe_k40() {
  Device device{"k40", "Tesla K40"};
  device.architecture = 35;
  device.multiprocessors = 15;
  device.blocks_per_multiprocessor = 16;
  device.clock_megahertz = 745;
  device.memory_bytes = std::int64_t{12} << 30;
  device.memory_bus_bits = 384;
  device.memory_gigabytes_per_second = 288;
  device.l2_bytes = 1536 * 1024;
  device.l1_and_shared_bytes = 64 * 1024;
  device.l1_caches_global_loads = false;
  device.shared_bytes_per_multiprocessor = 48 * 1024;
  device.shared_bytes_per_block_on_request = 48 * 1024;
  device.f32_teraflops = 4.3;
  device.f64_teraflops = 1.4;
  return device;
}

constexpr Device describe_v100() {
  Device device{"v100", "Tesla V100"};
  device.architecture = 70;
  device.multiprocessors = 80;
  device.blocks_per_multiprocessor = 32;
  device.clock_megahertz = 1530;
  device.memory_bytes = std::int64_t{16} << 30;
  device.memory_bus_bits = 4096;
  device.memory_gigabytes_per_second = 898;
  device.l2_bytes = 6 * 1024 * 1024;
  device.l1_and_shared_bytes = 128 * 1024;
  device.shared_bytes_per_multiprocessor = 96 * 1024;
  device.shared_bytes_per_block_on_request = 96 * 1024;
  device.f32_teraflops = 15.7;
  device.f64_teraflops = 7.8;
  device.l1_latency_cycles = 30;
  device.l2_latency_cycles = 215;
  device.memory_latency_cycles = 430;
  return device;
}

constexpr Device describe_h100() {
  Device device{"h100", "H100 SXM"};
  device.architecture = 90;
  device.multiprocessors = 132;
  device.blocks_per_multiprocessor = 32;
  device.clock_megahertz = 1980;
  device.memory_bytes = std::int64_t{80} << 30;
  device.memory_bus_bits = 5120;
  device.memory_gigabytes_per_second = 3352;
  device.l2_bytes = 50 * 1024 * 1024;
  device.l1_and_shared_bytes = 256 * 1024;
  device.shared_bytes_per_multiprocessor = 228 * 1024;
  device.shared_bytes_per_block_on_request = 227 * 1024;
  device.shared_bytes_reserved_per_block = 1024;
  device.f32_teraflops = 66.9;
  device.f64_teraflops = 33.5;
  device.l1_latency_cycles = 40;
  device.l2_latency_cycles = 260;
  device.memory_latency_cycles = 570;
  return device;
}

}  // namespace detail

inline constexpr std::array<Device, 3> devices{detail::describe_k40(), detail::describe_v100(),
                                               detail::describe_h100()};

// Null for a name that is not one of `devices`.
constexpr const Device* find_device(std::string_view name) {
  for (const Device& device : devices) {
    if (device.name == name) return &device;
  }
  return nullptr;
}

// Registers are handed out 256 at a time to a warp, and warps four at a time.
constexpr int warps_that_registers_allow(const Device& device, int registers_per_thread) {
  const int per_warp = (std::max(registers_per_thread, 1) + 7) / 8 * 256;
  return device.registers_per_multiprocessor / per_warp / 4 * 4;
}

// The blocks that one multiprocessor holds at once; zero if not even one fits.
constexpr int resident_blocks(const Device& device, int threads, int registers_per_thread, std::int64_t shared_bytes) {
  if (threads < 1 || threads > device.threads_per_block) return 0;
  if (shared_bytes < 0 || shared_bytes > device.shared_bytes_per_block_on_request) return 0;
  const int warps = std::min(device.warps_per_multiprocessor, warps_that_registers_allow(device, registers_per_thread));
  const int blocks = std::min(device.blocks_per_multiprocessor, warps / ((threads + 31) / 32));
  const int unit = device.architecture >= 80 ? 128 : 256;
  const int shared = (static_cast<int>(shared_bytes) + device.shared_bytes_reserved_per_block + unit - 1) / unit * unit;
  return shared == 0 ? blocks : std::min(blocks, device.shared_bytes_per_multiprocessor / shared);
}

}  // namespace heddle
