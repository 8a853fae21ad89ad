// The look-ups and checks behind access.hpp, and the messages for accesses that fail them.
#include "heddle/backends/simt/execute/access.hpp"

#include "heddle/backends/simt/fault.hpp"
#include "heddle/backends/simt/instructions/lanes.hpp"

namespace heddle::simt {
namespace {

Region stack_region(Warp& warp, Space space, std::uint64_t window) {
  const Frame& frame = *warp.frame;
  return {space, window, frame.local_base + frame.function->frame_bytes, warp.local(0), warp.local_stride};
}

Region parameter_region(Warp& warp, std::uint64_t window) {
  Grid& grid = *warp.grid;
  return {Space::parameter, window, grid.kernel.parameter_bytes, reinterpret_cast<std::byte*>(grid.parameters.data())};
}

Region shared_region(Warp& warp, std::uint64_t address, std::uint64_t window) {
  const Grid& grid = *warp.grid;
  const std::uint64_t stride = address / shared_stride;
  Region region{Space::shared, window + stride * shared_stride};
  if (stride == 0) {
    region.begin += reserved_shared.offset;
    region.size = reserved_shared.size;
    region.written_offset = grid.reserved_shared_offset;
  } else if (stride == 1) {
    region.size = grid.shape.dynamic_shared_bytes;
    region.written_offset = grid.dynamic_shared_offset;
  } else if (stride - first_static_stride < grid.kernel.shared_variables.size()) {
    const Extent storage = grid.kernel.shared_variables[stride - first_static_stride].storage;
    region.begin += storage.offset;
    region.size = storage.size;
    region.written_offset = storage.offset;
  }
  region.host = reinterpret_cast<std::byte*>(warp.block->shared_memory.data()) + region.written_offset;
  region.written = &warp.block->written;
  return region;
}

inline Region allocated_region(Warp& warp, const Instruction& instruction, std::uint64_t address) {
  Allocation* allocation = instruction.last_allocation;
  if (allocation == nullptr || address - allocation->begin >= allocation->size) {
    allocation = instruction.last_allocation = warp.grid->machine.memory.find(address);
    if (allocation == nullptr) return {};
  }
  return {allocation->kind == MemoryKind::constant ? Space::constant : Space::global,
          allocation->begin,
          allocation->size,
          allocation->host,
          0,
          allocation->kind == MemoryKind::device ? &allocation->written : nullptr};
}

[[gnu::always_inline]] inline Region find_region(Warp& warp, const Instruction& instruction, Space space,
                                                 std::uint64_t address) {
  switch (space) {
    case Space::shared:
      return shared_region(warp, address, 0);
    case Space::local:
      return stack_region(warp, Space::local, 0);
    case Space::parameter:
      return instruction.in_frame || warp.frame->caller != nullptr ? stack_region(warp, Space::parameter, 0)
                                                                   : parameter_region(warp, 0);
    case Space::generic:
      if (address - shared_window < window_bytes) return shared_region(warp, address - shared_window, shared_window);
      if (address - local_window < window_bytes) return stack_region(warp, Space::local, local_window);
      if (address - parameter_window < window_bytes) return parameter_region(warp, parameter_window);
      [[fallthrough]];
    default:
      return allocated_region(warp, instruction, address);
  }
}

bool is_read_only(const Region& region) {
  return region.space == Space::constant || (region.space == Space::parameter && region.lane_stride == 0);
}

std::string describe_shared(const Warp& warp, std::uint64_t address) {
  const Grid& grid = *warp.grid;
  const std::uint64_t stride = (address + shared_stride / 2) / shared_stride;
  const auto offset = static_cast<std::int64_t>(address - stride * shared_stride);
  if (stride == 1) {
    return concatenate("at offset ", offset, " of the ", grid.shape.dynamic_shared_bytes,
                       " bytes of dynamic shared memory");
  }
  if (stride - first_static_stride >= grid.kernel.shared_variables.size()) return "in no shared variable";
  const SharedVariable& variable = grid.kernel.shared_variables[stride - first_static_stride];
  return concatenate("at offset ", offset - variable.storage.offset, " of the shared variable ",
                     demangle(variable.name), " (", variable.storage.size, " bytes)");
}

std::string describe_access(Warp& warp, const char* problem, Access access, const Region& region, std::uint64_t address,
                            std::uint64_t bytes) {
  std::string where;
  if (region.space == Space::shared) {
    where = describe_shared(warp, address % window_bytes);
  } else if (region.space == Space::local || region.space == Space::parameter) {
    where = concatenate("at offset ", static_cast<std::int64_t>(address - region.begin), " of the thread's ",
                        region.size, " bytes of ", name_of(region.space), " memory");
  } else {
    where = warp.grid->machine.memory.describe(address);
  }
  const char* verb = access == Access::load ? "read" : access == Access::store ? "write" : "atomic";
  return concatenate(problem, " ", verb, " of ", bytes, " bytes at ", hexadecimal(address), ", ", where);
}

// A GPU lets a read just beyond an array pass, and many stencils make one and then discard it.
[[gnu::cold]] std::byte* stray_read(Warp& warp, const Instruction& instruction, int lane, const Region& region,
                                    std::uint64_t address, std::uint64_t bytes) {
  static Line zeros{};
  const Machine& machine = warp.grid->machine;
  if (machine.stray_reads_stop || warp.grid->kernel.reported_reads.insert(&instruction).second) {
    const std::string message = explain(warp, *warp.frame->function, instruction, lane,
                                        describe_access(warp, "out-of-bounds", Access::load, region, address, bytes));
    if (machine.stray_reads_stop)
      throw Fault(message + "\n  If that is harmless, HEDDLE_SIMT_BOUNDS=warn lets such reads give zero.");
    machine.warn(message);
  }
  return reinterpret_cast<std::byte*>(&zeros);
}

std::byte* check(Warp& warp, const Instruction& instruction, int lane, Access access, const Region& region,
                 std::uint64_t address, std::uint64_t bytes, std::uint64_t alignment) {
  const std::uint64_t offset = address - region.begin;
  const char* problem = nullptr;
  if (offset >= region.size || bytes > region.size - offset) {
    if (instruction.access == Access::load) return stray_read(warp, instruction, lane, region, address, bytes);
    problem = "out-of-bounds";
  } else if (address % alignment != 0) {
    problem = "misaligned";
  } else if (access != Access::load && is_read_only(region)) {
    problem = "read-only memory allows no";
  }
  if (problem != nullptr) fail(warp, instruction, lane, describe_access(warp, problem, access, region, address, bytes));
  return region.host + offset + lane * region.lane_stride;
}

void account(Warp& warp, const Instruction& instruction, Space space, unsigned bytes, Mask lanes, Located& located) {
  if (!instruction.polls && (space == Space::global || space == Space::shared)) ++warp.work;
  if (!warp.grid->observed) return;
  if (!located.scattered) {
    const std::uint64_t begin = located.begin;
    for (int lane = 0; lane < warp_size; ++lane) located.addresses[lane] = begin + located.offsets[lane];
  }
  announce_request(warp, instruction, space, instruction.access, bytes, lanes, located.addresses);
}

[[gnu::noinline]] void locate_each(Warp& warp, const Instruction& instruction, Mask lanes, unsigned bytes,
                                   Located& located) {
  Mask by_space[static_cast<int>(Space::registers)] = {};
  located = {};
  located.scattered = true;
  for (const int lane : lanes_of(lanes)) {
    const std::uint64_t address = located.addresses[lane] = address_of(warp, instruction, lane);
    const Region region = find_region(warp, instruction, instruction.space, address);
    located.offsets[lane] = reinterpret_cast<std::uintptr_t>(
        check(warp, instruction, lane, instruction.access, region, address, bytes, bytes));
    by_space[static_cast<int>(region.space)] |= lane_bit(lane);
  }
  for (const Space space : {Space::global, Space::shared, Space::local, Space::constant}) {
    const Mask part = by_space[static_cast<int>(space)];
    if (part != 0) account(warp, instruction, space, bytes, part, located);
  }
}

// Sets the offsets, and returns whether those of all active lanes are aligned and from zero to `last`.
template <class Address>
bool find_offsets(const Address* bases, std::uint64_t shift, const std::uint64_t* active, std::uint64_t last,
                  unsigned bytes, std::uint64_t* offsets) {
  std::uint64_t any_bits = 0;
  std::uint64_t room_bits = 0;
  HEDDLE_INDEPENDENT_LANES
  for (int lane = 0; lane < warp_size; ++lane) {
    const std::uint64_t offset = offsets[lane] = static_cast<Address>(bases[lane] + shift) & active[lane];
    any_bits |= offset;
    room_bits |= last - offset;
  }
  return (any_bits | room_bits) >> 63 == 0 && (any_bits & (bytes - 1)) == 0;
}

}  // namespace

Region region_at(Warp& warp, const Instruction& instruction, Space space, std::uint64_t address) {
  return find_region(warp, instruction, space, address);
}

void announce_request(Warp& warp, const Instruction& instruction, Space space, Access access, unsigned bytes,
                      Mask lanes, const std::uint64_t* addresses) {
  if (space == Space::parameter) return;
  std::uint64_t within[warp_size];
  if (space == Space::shared || space == Space::local) {
    for (int lane = 0; lane < warp_size; ++lane) within[lane] = addresses[lane] % window_bytes;
    addresses = within;
  }
  Footprint footprint;
  const Function& function = *warp.frame->function;
  const MemoryRequest request{warp.place, function, instruction, space, access, bytes, lanes, addresses, footprint};
  for (Observer* observer : warp.grid->machine.observers) observer->memory_request(request);
}

void locate(Warp& warp, const Instruction& instruction, Mask lanes, unsigned bytes, Located& located) {
  const Region region =
      find_region(warp, instruction, instruction.space, address_of(warp, instruction, first_lane(lanes)));
  const Operand& base = instruction.operands[0];
  const std::uint64_t shift =
      instruction.displacement + (instruction.in_frame ? warp.frame->local_base : 0) - region.begin;
  const std::uint64_t last = region.size - bytes;
  const std::uint64_t* active = wide_selectors(warp, lanes);
  const bool fits = base.lane_bytes == 8
                        ? find_offsets(warp.values<std::uint64_t>(base), shift, active, last, bytes, located.offsets)
                        : find_offsets(warp.values<std::uint32_t>(base), shift, active, last, bytes, located.offsets);
  if (!fits || (region.begin & (bytes - 1)) != 0 || (instruction.access != Access::load && is_read_only(region))) {
    return locate_each(warp, instruction, lanes, bytes, located);
  }
  located.host = reinterpret_cast<std::uintptr_t>(region.host);
  located.begin = region.begin;
  if (region.lane_stride != 0) {
    located.scattered = true;
    for (unsigned lane = 0; lane < warp_size; ++lane) {
      located.addresses[lane] = region.begin + located.offsets[lane];
      located.offsets[lane] += lane * region.lane_stride;
    }
  }
  account(warp, instruction, region.space, bytes, lanes, located);
}

std::byte* locate_range(Warp& warp, const Instruction& instruction, int lane, Space space, Access access,
                        std::uint64_t address, std::uint64_t bytes, std::uint64_t alignment) {
  return check(warp, instruction, lane, access, find_region(warp, instruction, space, address), address, bytes,
               alignment);
}

}  // namespace heddle::simt
