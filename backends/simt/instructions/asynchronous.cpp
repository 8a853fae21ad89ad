// Fences, hints, asynchronous copies and the barriers in shared memory that go with them, which CUB and Thrust use from
// sm_80 on. Every copy is complete when it is issued and every write is seen at once, so waiting for either is nothing.
#include <algorithm>

#include "heddle/backends/simt/decode/symbols.hpp"
#include "heddle/backends/simt/execute/fresh.hpp"
#include "heddle/backends/simt/instructions/memory_modifiers.hpp"

namespace heddle::simt {
namespace {

void do_nothing(Warp&, const Instruction&, Mask) {}

// The layout of an mbarrier's 64 bits is ours to choose.
struct MemoryBarrier {
  uint64_t expected : 20;
  uint64_t pending : 20;
  uint64_t bytes : 23;  // expected less delivered, modulo 2^23, since either may come first
  uint64_t phase : 1;

  void settle() {
    if (pending != 0 || bytes != 0) return;
    pending = expected;
    phase ^= 1;
  }
};

MemoryBarrier& barrier_at(Warp& warp, const Instruction& instruction, int lane, Space space, uint64_t address) {
  return *reinterpret_cast<MemoryBarrier*>(locate_range(warp, instruction, lane, space, Access::store, address, 8, 8));
}

enum class BarrierStep : uint32_t {
  initialize,
  expect_bytes,
  deliver_bytes,
  arrive,
  arrive_and_drop,
  arrive_expecting,
  test,
  test_parity
};

// The operands are the address, a value and the result.
void run_memory_barrier(Warp& warp, const Instruction& instruction, Mask mask) {
  const auto step = static_cast<BarrierStep>(instruction.mode);
  uint64_t digest = 0;
  for (const int lane : lanes_of(mask)) {
    MemoryBarrier& barrier =
        barrier_at(warp, instruction, lane, instruction.space, address_of(warp, instruction, lane));
    const uint64_t value = warp.read(instruction.operands[1], lane);
    const uint64_t phase = barrier.phase;
    if (step >= BarrierStep::test) {
      warp.write(instruction.operands[2], lane, phase != value % 2);
      digest = mix(digest, to_bits(barrier));
      continue;
    }
    if (step == BarrierStep::initialize) {
      barrier = {};
      barrier.expected = barrier.pending = value;
      continue;
    }
    if (step == BarrierStep::expect_bytes || step == BarrierStep::arrive_expecting) barrier.bytes += value;
    if (step == BarrierStep::deliver_bytes) barrier.bytes -= value;
    if (step == BarrierStep::arrive_and_drop) barrier.expected -= value;
    if (step >= BarrierStep::arrive) barrier.pending -= step == BarrierStep::arrive_expecting ? 1 : value;
    barrier.settle();
    warp.write(instruction.operands[2], lane, phase);
  }
  if (step >= BarrierStep::test) return note_poll(warp, instruction, mask, digest);
  ++warp.work;
}

void set_barrier_step(Decoder& decoder, BarrierStep step, std::size_t address) {
  decoder.instruction.space = decoder.take_space();
  decoder.instruction.mode = static_cast<uint32_t>(step);
  decoder.instruction.run = run_memory_barrier;
  decoder.instruction.displacement = decoder.address(decoder.argument(address));
  decoder.take("b64");
}

void decode_memory_barrier(Decoder& decoder) {
  take_ordering(decoder);
  if (decoder.take_one_of({"test_wait", "try_wait"}) >= 0) {
    const bool by_parity = decoder.take("parity");
    set_barrier_step(decoder, by_parity ? BarrierStep::test_parity : BarrierStep::test, 1);
    decoder.source(decoder.argument(2), by_parity ? b32 : b64);
    decoder.result(decoder.argument(0), predicate_type);
  } else if (const int arrival = decoder.take_one_of({"arrive", "arrive_drop"}); arrival >= 0) {
    decoder.take("noComplete");
    set_barrier_step(decoder,
                     arrival == 1                ? BarrierStep::arrive_and_drop
                     : decoder.take("expect_tx") ? BarrierStep::arrive_expecting
                                                 : BarrierStep::arrive,
                     1);
    decoder.argument_count() > 2 ? void(decoder.source(decoder.argument(2), b32)) : decoder.constant(1, b32);
    decoder.result(decoder.argument(0), b64);
  } else if (decoder.take("inval")) {
    decoder.take_space();
    decoder.take("b64");
    decoder.instruction.run = do_nothing;
  } else {
    const int step = decoder.take_one_of({"init", "expect_tx", "complete_tx"});
    decoder.require(step >= 0);
    set_barrier_step(decoder, static_cast<BarrierStep>(step), 0);
    decoder.source(decoder.argument(1), b32);
    decoder.discarded_result(b64);
  }
}

// A copy's operands are the destination, the source with its displacement, the size, and two that depend on its kind.
uint64_t displaced(const Warp& warp, const Instruction& instruction, int base, int lane) {
  return warp.read(instruction.operands[base], lane) + warp.read(instruction.operands[base + 1], lane);
}

// The fifth operand is how many of the bytes to read; the rest are zero. As a predicate it means none.
void copy_small(Warp& warp, const Instruction& instruction, Mask mask) {
  const auto bytes = static_cast<unsigned>(warp.read(instruction.operands[3], first_lane(mask)));
  uint64_t destinations[warp_size] = {}, sources[warp_size] = {};
  Mask readers = 0;
  for (const int lane : lanes_of(mask)) {
    uint64_t read = warp.read(instruction.operands[4], lane);
    if (instruction.operands[4].lane_bytes == 0) read = read != 0 ? 0 : bytes;
    if (read > bytes) fail(warp, instruction, lane, "the copy reads more bytes than it writes");
    destinations[lane] = address_of(warp, instruction, lane);
    sources[lane] = displaced(warp, instruction, 1, lane);
    std::byte* to =
        locate_range(warp, instruction, lane, Space::shared, Access::store, destinations[lane], bytes, bytes);
    std::memset(to, 0, bytes);
    note_written(warp, instruction, Space::shared, destinations[lane], bytes);
    if (read == 0) continue;
    std::memcpy(to, locate_range(warp, instruction, lane, Space::global, Access::load, sources[lane], read, bytes),
                read);
    readers |= lane_bit(lane);
  }
  ++warp.work;
  if (!warp.grid->observed) return;
  if (readers != 0) announce_request(warp, instruction, Space::global, Access::load, bytes, readers, sources);
  announce_request(warp, instruction, Space::shared, Access::store, bytes, mask, destinations);
}

constexpr unsigned bulk_unit = 16;

// Observers see a bulk copy as the coalesced requests that a warp would make for the same bytes.
void announce_bulk(Warp& warp, const Instruction& instruction, Space space, Access access, uint64_t address,
                   uint64_t bytes) {
  for (uint64_t done = 0; done < bytes; done += bulk_unit * warp_size) {
    uint64_t addresses[warp_size];
    for (int lane = 0; lane < warp_size; ++lane) addresses[lane] = address + done + bulk_unit * lane;
    announce_request(warp, instruction, space, access, bulk_unit,
                     low_bits(std::min<uint64_t>((bytes - done) / bulk_unit, warp_size)), addresses);
  }
}

// The last two operands are the barrier to tell, if the copy goes to shared memory.
void copy_bulk(Warp& warp, const Instruction& instruction, Mask mask) {
  const Space from = instruction.space == Space::shared ? Space::global : Space::shared;
  for (const int lane : lanes_of(mask)) {
    const uint64_t bytes = warp.read(instruction.operands[3], lane);
    const uint64_t destination = address_of(warp, instruction, lane);
    const uint64_t source = displaced(warp, instruction, 1, lane);
    if (bytes % bulk_unit != 0) fail(warp, instruction, lane, "the size of a bulk copy is not a multiple of 16");
    if (bytes == 0) continue;
    std::memcpy(locate_range(warp, instruction, lane, instruction.space, Access::store, destination, bytes, bulk_unit),
                locate_range(warp, instruction, lane, from, Access::load, source, bytes, bulk_unit), bytes);
    note_written(warp, instruction, instruction.space, destination, bytes);
    if (instruction.space == Space::shared) {
      MemoryBarrier& barrier =
          barrier_at(warp, instruction, lane, Space::shared, displaced(warp, instruction, 4, lane));
      barrier.bytes -= bytes;
      barrier.settle();
    }
    if (!warp.grid->observed) continue;
    announce_bulk(warp, instruction, from, Access::load, source, bytes);
    announce_bulk(warp, instruction, instruction.space, Access::store, destination, bytes);
  }
  ++warp.work;
}

void decode_copy(Decoder& decoder) {
  Instruction& instruction = decoder.instruction;
  decoder.require(decoder.take("async"));
  const bool bulk = decoder.take("bulk");
  decoder.needs_architecture(bulk ? 90 : 80);
  if (decoder.take_one_of({"commit_group", "wait_group", "wait_all"}) >= 0) {
    decoder.take("read");
    instruction.run = do_nothing;
    return;
  }
  if (decoder.take("mbarrier") && decoder.take("arrive")) {
    // Without .noinc the barrier expects one more arrival and gets it, which comes to none.
    set_barrier_step(decoder, BarrierStep::arrive, 0);
    decoder.constant(decoder.take("noinc"), b32);
    return decoder.discarded_result(b64);
  }
  instruction.space = decoder.take_space();
  const bool to_shared = instruction.space == Space::shared;
  decoder.require(to_shared ? decoder.take_space() == Space::global
                            : bulk && instruction.space == Space::global && decoder.take_space() == Space::shared);
  const std::size_t arguments = decoder.argument_count() - (take_cache_hints(decoder) ? 1 : 0);
  instruction.displacement = decoder.address(decoder.argument(0));
  decoder.constant(decoder.address(decoder.argument(1)), b64);
  decoder.source(decoder.argument(2), b32);
  decoder.description.category = Category::load;
  instruction.run = bulk ? copy_bulk : copy_small;
  if (bulk) {
    decoder.require(decoder.take(to_shared ? "mbarrier::complete_tx::bytes" : "bulk_group"));
    if (to_shared) decoder.constant(decoder.address(decoder.argument(3)), b64);
    return;
  }
  decoder.take_all_of({"ca", "cg"});
  const uint64_t bytes = decoder.argument(2).name.empty() ? decoder.argument(2).value : 0;
  decoder.require(bytes == 4 || bytes == 8 || bytes == 16);
  const ptx::Argument& read = decoder.argument(arguments > 3 ? 3 : 2);
  const std::optional<Operand> in_register = decoder.symbols.find_register(read.name);
  decoder.source(read, in_register && in_register->lane_bytes == 0 ? predicate_type : b32);
}

}  // namespace

bool decode_asynchronous(Decoder& decoder) {
  if (decoder.is("cp")) {
    decode_copy(decoder);
  } else if (decoder.is("mbarrier")) {
    decoder.description.category = Category::synchronization;
    decoder.needs_architecture(80);
    decode_memory_barrier(decoder);
  } else if (decoder.is_one_of({"membar", "fence", "nanosleep", "griddepcontrol"})) {
    decoder.description.category = Category::synchronization;
    decoder.take_all_beginning("");
    // A loop that waits on a plain load has one of these in it; if it goes on for long, others get their turn.
    decoder.instruction.run = [](Warp& warp, const Instruction&, Mask) {
      ++warp.grid->polls;
      warp.has_polled = true;
    };
  } else if (decoder.is_one_of({"prefetch", "prefetchu", "applypriority", "pmevent"})) {
    decoder.take_all_beginning("");
    decoder.instruction.run = do_nothing;
  } else if (decoder.is("createpolicy")) {
    decoder.take_all_beginning("");
    decoder.result(decoder.argument(0), b64);
    decoder.lane_by_lane([](const Instruction&, const uint64_t*) { return uint64_t{0}; });
  } else {
    return false;
  }
  return true;
}

}  // namespace heddle::simt
