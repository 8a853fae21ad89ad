// atom and red. Lanes take their turns in rising order, or from a random lane on when the run has a seed. The operands
// are the address, the result and up to two values.
#include <algorithm>

#include "heddle/backends/simt/execute/fresh.hpp"
#include "heddle/backends/simt/instructions/memory_modifiers.hpp"
#include "heddle/backends/simt/instructions/rounding.hpp"

namespace heddle::simt {
namespace {

enum class Operation : uint32_t {
  add,
  minimum,
  maximum,
  increment,
  decrement,
  conjunction,
  disjunction,
  exclusion,
  exchange,
  compare_and_swap
};

uint64_t add_reals(Type type, uint64_t old, uint64_t value, bool in_shared_memory) {
  if (type.bytes == 8) return to_bits(from_bits<double>(old) + from_bits<double>(value));
  if (type.is_real()) {
    // The adder for global memory flushes subnormal f32 values; shared memory's does not.
    if (in_shared_memory) return to_bits(from_bits<float>(old) + from_bits<float>(value));
    return to_bits(flushed(flushed(from_bits<float>(old)) + flushed(from_bits<float>(value))));
  }
  uint64_t sum = 0;
  for (unsigned shift = 0; shift < type.width(); shift += 16) {
    sum |= narrow(widen(old >> shift, type) + widen(value >> shift, type), type) << shift;
  }
  return sum;
}

template <class T>
T updated(const Instruction& instruction, uint64_t address, T old, T value, T replacement) {
  using Signed = std::make_signed_t<T>;
  const auto is_below = [&] {
    return instruction.type.is_signed() ? static_cast<Signed>(value) < static_cast<Signed>(old) : value < old;
  };
  switch (static_cast<Operation>(instruction.mode)) {
    case Operation::add:
      if (instruction.type.is_integer()) return old + value;
      return add_reals(instruction.type, old, value,
                       instruction.space == Space::shared || address - shared_window < window_bytes);
    case Operation::minimum:
      return is_below() ? value : old;
    case Operation::maximum:
      return is_below() ? old : value;
    case Operation::increment:
      return old >= value ? 0 : old + 1;
    case Operation::decrement:
      return old == 0 || old > value ? value : old - 1;
    case Operation::conjunction:
      return old & value;
    case Operation::disjunction:
      return old | value;
    case Operation::exclusion:
      return old ^ value;
    case Operation::exchange:
      return value;
    default:
      return old == value ? replacement : old;
  }
}

// Swaps and masks are how narrower values are written into a word, so for those only the result is suspect.
[[gnu::noinline]] void met_fresh(Warp& warp, const Instruction& instruction, int lane, uint64_t address) {
  if (!is_fresh(warp, instruction, address)) return;
  const auto operation = static_cast<Operation>(instruction.mode);
  if (operation == Operation::exchange || operation == Operation::compare_and_swap ||
      operation == Operation::conjunction) {
    return note_suspect(warp, instruction, instruction.operands[1], lane, address);
  }
  report_fresh(warp, instruction, lane, "the atomic operation builds on it");
}

template <class T>
void run_atomic(Warp& warp, const Instruction& instruction, Mask mask) {
  Located located;
  locate(warp, instruction, mask, sizeof(T), located);
  const Source<T> values(warp, instruction.operands[2]), replacements(warp, instruction.operands[3]);
  auto* results = warp.values<Stored<T>>(instruction.operands[1]);
  const Mask later = warp.grid->machine.seed == 0 ? 0 : low_bits(warp.grid->random.below(warp_size));
  uint64_t digest = 0;
  bool changed = false;
  for (const Mask part : {mask & ~later, mask & later}) {
    for (const int lane : lanes_of(part)) {
      T* target = located.at<T>(lane);
      const uint64_t address = located.address(lane);
      if (looks_fresh(target)) met_fresh(warp, instruction, lane, address);
      const T old = *target;
      const T result = *target = updated<T>(instruction, address, old, values[lane], replacements[lane]);
      if (has_fresh_word(target)) {
        note_written(warp, instruction, instruction.space, address, sizeof(T));
      }
      changed = changed || result != old;
      results[lane] = old;
      digest += mix(address, old);
    }
  }
  warp.work += changed;
  note_poll(warp, instruction, mask, digest);
}

}  // namespace

bool decode_atomic(Decoder& decoder) {
  if (!decoder.is_one_of({"atom", "red"})) return false;
  Instruction& instruction = decoder.instruction;
  instruction.access = Access::atomic;
  instruction.polls = true;
  instruction.space = decoder.take_space();
  const Type type = instruction.type = decoder.take_type();
  const int choice = decoder.take_one_of({"add", "min", "max", "inc", "dec", "and", "or", "xor", "exch", "cas"});
  const auto operation = static_cast<Operation>(choice);
  decoder.require(choice >= 0 && type.bytes >= 2 && (type.is_integer() || operation == Operation::add));
  instruction.mode = choice;
  take_ordering(decoder);
  decoder.take("noftz");
  if (type.is_real() && type.bytes == 8) decoder.needs_architecture(60);
  if (type.bytes == 2 || type.is_small_real())
    decoder.needs_architecture(type.kind == Type::bfloat ? 90 : type.bytes == 2 ? 70 : 60);

  const std::size_t address = decoder.is("atom") ? 1 : 0;
  const bool swaps = operation == Operation::compare_and_swap;
  decoder.expect_arguments(address + (swaps ? 3 : 2) + (take_cache_hints(decoder) ? 1 : 0));
  instruction.displacement = decoder.address(decoder.argument(address));
  if (decoder.is("atom")) {
    decoder.result(decoder.argument(0), type);
  } else {
    decoder.discarded_result(type);
  }
  decoder.source(decoder.argument(address + 1), type);
  decoder.source(decoder.argument(address + (swaps ? 2 : 1)), type);
  instruction.run = type.bytes == 2   ? run_atomic<uint16_t>
                    : type.bytes == 4 ? run_atomic<uint32_t>
                                      : run_atomic<uint64_t>;
  return true;
}

}  // namespace heddle::simt
