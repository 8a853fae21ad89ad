// cudaDeviceProp and cudaDeviceGetAttribute, from one list of the structure's fields in order, each with the number of
// its attribute. CUDA 12 added fields at the end and CUDA 13 dropped some from the middle. The compute capability is
// the one that the program was compiled for, whichever device is described: Kokkos refuses to start on any other.
#include <cstring>

#include "heddle/backends/simt/runtime/runtime.hpp"

namespace heddle::simt {
namespace {

struct Field {
  enum Kind { integer, size, dropped_in_13 };
  int attribute;  // zero for none
  std::int64_t value;
  Kind kind = integer;
  int count = 1;
};

constexpr std::size_t name_bytes = 256;
constexpr std::size_t first_field_offset = 284;  // after the name and the two identifiers
constexpr int last_known_attribute = 147;

std::vector<Field> fields_of(Runtime& runtime, int version) {
  const Device& device = runtime.machine.device;
  const int architecture = runtime.ptx_architecture() != 0 ? runtime.ptx_architecture() : device.architecture;
  const auto memory_kilohertz =
      static_cast<std::int64_t>(device.memory_gigabytes_per_second * 1e6 * 8 / device.memory_bus_bits / 2);
  std::vector<Field> fields = {
      {0, device.memory_bytes, Field::size},
      {8, device.shared_bytes_per_block, Field::size},
      {12, device.registers_per_multiprocessor},  // for a block
      {10, warp_size},
      {11, INT32_MAX, Field::size},  // pitch
      {1, device.threads_per_block},
      {2, device.threads_per_block},  // along x, y and z
      {3, device.threads_per_block},
      {4, 64},
      {5, INT32_MAX},  // blocks along x, y and z
      {6, 65535},
      {7, 65535},
      {13, device.clock_megahertz * 1000, Field::dropped_in_13},
      {9, device.constant_bytes, Field::size},
      {75, architecture / 10},
      {76, architecture % 10},
      {14, 512, Field::size},  // alignments of textures
      {51, 32, Field::size},
      {15, 1, Field::dropped_in_13},  // copies overlap kernels
      {16, device.multiprocessors},
      {17, 0, Field::dropped_in_13},  // kernels time out
      {18, 0},                        // integrated
      {19, 1},                        // maps host memory
      {20, 0, Field::dropped_in_13},  // compute mode
      {21, 65536},                    // the largest textures, as a K40 has them: in one dimension
      {0, 0},
      {69, 1 << 27, Field::dropped_in_13},
      {22, 65536},  // in two
      {23, 65536},
      {0, 0, Field::integer, 2},
      {70, 65000},
      {71, 65000},
      {72, 1048544},
      {0, 0, Field::integer, 2},
      {24, 4096},  // in three
      {25, 4096},
      {26, 4096},
      {0, 0, Field::integer, 4},
      {42, 16384},  // in layers
      {43, 2048},
      {27, 16384},
      {28, 16384},
      {29, 2048},
      {0, 0, Field::integer, 2},  // cubemaps, of which there are none
      {55, 65536},                // surfaces in one, two and three dimensions
      {56, 65536},
      {57, 32768},
      {58, 4096},
      {59, 4096},
      {60, 2048},
      {61, 16384},  // in layers
      {62, 2048},
      {63, 16384},
      {64, 16384},
      {65, 2048},
      {0, 0, Field::integer, 3},
      {30, 512, Field::size},     // alignment of surfaces
      {31, 1},                    // concurrent kernels
      {32, 1},                    // error correction
      {0, 0, Field::integer, 4},  // place on the bus; Windows driver
      {40, 2},                    // copy engines
      {41, 1},                    // unified addressing
      {36, memory_kilohertz, Field::dropped_in_13},
      {37, device.memory_bus_bits},
      {38, device.l2_bytes},
      {108, 0},  // persisting part of L2
      {39, device.warps_per_multiprocessor * warp_size},
      {78, 1},  // stream priorities
      {79, device.l1_caches_global_loads ? 1 : 0},
      {80, 1},  // L1 caches local memory
      {81, device.shared_bytes_per_multiprocessor, Field::size},
      {82, device.registers_per_multiprocessor},
      {83, 1},                    // managed memory
      {0, 0, Field::integer, 3},  // several GPUs on a board; atomics shared with the host
      {87, static_cast<int>(device.f32_teraflops / device.f64_teraflops + 0.25), Field::dropped_in_13},
      {88, 0},                                  // reaches pageable memory
      {89, device.architecture >= 60 ? 1 : 0},  // shares managed memory with a running host
      {90, device.architecture >= 60 ? 1 : 0},  // preemption
      {91, 1},                                  // registered memory keeps its address
      {95, 1},                                  // cooperative launch
      {96, 0, Field::dropped_in_13},
      {97, device.shared_bytes_per_block_on_request, Field::size},
      {0, 0, Field::integer, 2},  // shares the host's page tables
      {106, device.blocks_per_multiprocessor},
      {109, 0},  // access policy window
      {111, device.shared_bytes_reserved_per_block, Field::size},
  };
  if (version >= 12) {
    fields.push_back({99, 1});                     // registers host memory
    fields.push_back({0, 0, Field::integer, 75});  // features that the emulator lacks, and reserved space
  }
  return fields;
}

Status write_properties(std::byte* destination, int device, int version) {
  return enter([&](Runtime& runtime) {
    if (destination == nullptr) return invalid_value;
    if (device != 0) return invalid_device;
    std::vector<char> bytes(first_field_offset);
    concatenate(runtime.machine.device.product, " (emulated)").copy(bytes.data(), name_bytes - 1);
    for (const Field& field : fields_of(runtime, version)) {
      if (field.kind == Field::dropped_in_13 && version >= 13) continue;
      const std::size_t size = field.kind == Field::size ? sizeof(std::size_t) : sizeof(int);
      const std::size_t offset = round_up(bytes.size(), size);
      bytes.resize(offset + size * field.count);
      std::memcpy(&bytes[offset], &field.value, size);
    }
    std::memcpy(destination, bytes.data(), bytes.size());
    return success;
  });
}

}  // namespace

std::optional<int> device_attribute(Runtime& runtime, int attribute) {
  if (attribute < 1 || attribute > last_known_attribute) return std::nullopt;
  for (const Field& field : fields_of(runtime, 12)) {
    if (field.attribute == attribute) return static_cast<int>(field.value);
  }
  return 0;  // the rest are features that the emulator lacks
}

// CUDA 11 and 13 use this name for different layouts, and CUDA 12 the next.
HEDDLE_ENTRY Status cudaGetDeviceProperties(std::byte* properties, int device) {
  return write_properties(properties, device, linked_runtime_version() >= 13 ? 13 : 11);
}

HEDDLE_ENTRY Status cudaGetDeviceProperties_v2(std::byte* properties, int device) {
  return write_properties(properties, device, 12);
}

HEDDLE_ENTRY Status cudaDeviceGetAttribute(int* value, int attribute, int device) {
  return enter([&](Runtime& runtime) {
    if (device != 0) return invalid_device;
    const std::optional<int> found = device_attribute(runtime, attribute);
    return found ? answer(value, *found) : invalid_value;
  });
}

}  // namespace heddle::simt
