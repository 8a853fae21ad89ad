// Instructions in which lanes exchange values or wait for each other: shuffles, votes, matches, reductions and
// barriers. The executor does the waiting (see execute/waiting.cpp); a handler here runs once every member has offered
// its value.
#include <algorithm>

#include "heddle/backends/simt/execute/paths.hpp"
#include "heddle/backends/simt/instructions/memory_modifiers.hpp"

namespace heddle::simt {
namespace {

enum Slot { member_mask, offer, result, second_result, distance, segment };

uint32_t variant_of(const Instruction& instruction) { return instruction.mode & ~without_members; }
Mask members_of(const Warp& warp, int lane) { return warp.members[lane] & warp.live; }

enum class Shuffle { up, down, butterfly, indexed };

// What a lane gets from one that takes no part is undefined; it is made conspicuous.
template <Shuffle kind>
void shuffle(Warp& warp, const Instruction& instruction, Mask mask) {
  const Source<uint32_t> distances(warp, instruction.operands[distance]), segments(warp, instruction.operands[segment]);
  uint32_t* results = warp.values<uint32_t>(instruction.operands[result]);
  Mask in_range = 0;
  alignas(64) int sources[warp_size];
  for (int lane = 0; lane < warp_size; ++lane) {
    const int step = distances[lane] % warp_size;
    const int fixed = segments[lane] >> 8 & 31;
    const int bound = (lane & fixed) | (segments[lane] & 31 & ~fixed);
    const int wanted = kind == Shuffle::up          ? lane - step
                       : kind == Shuffle::down      ? lane + step
                       : kind == Shuffle::butterfly ? lane ^ step
                                                    : (lane & fixed) | (step & ~fixed);
    // In arithmetic, because GCC makes a branch of a comparison here and then cannot vectorize.
    const int beyond = (kind == Shuffle::up ? wanted - bound : bound - wanted) >> 31;
    sources[lane] = (wanted & ~beyond) | (lane & beyond);
    in_range |= lane_bits[lane] & ~beyond;
  }
  for_each_lane(mask, [&](int lane) { results[lane] = warp.offered[sources[lane]]; });
  if (mask != all_lanes) {
    for (const int lane : lanes_of(mask)) {
      if ((members_of(warp, lane) & lane_bit(sources[lane])) == 0) results[lane] = fresh_word;
    }
  }
  warp.set_predicate(instruction.operands[second_result], mask, in_range);
}

Mask lanes_offering(const Warp& warp, uint64_t value) {
  Mask lanes = 0;
  for (int lane = 0; lane < warp_size; ++lane) lanes |= warp.offered[lane] == value ? lane_bits[lane] : 0;
  return lanes;
}

void vote(Warp& warp, const Instruction& instruction, Mask mask) {
  const Mask ayes = lanes_offering(warp, 1);
  for (const int lane : lanes_of(mask)) {
    const Mask members = members_of(warp, lane);
    const Mask ballot = ayes & members;
    const Mask outcomes[] = {ballot, ballot == members, ballot != 0, ballot == members || ballot == 0};
    warp.write(instruction.operands[result], lane, outcomes[variant_of(instruction)]);
  }
}

void match(Warp& warp, const Instruction& instruction, Mask mask) {
  for (const int lane : lanes_of(mask)) {
    const Mask members = members_of(warp, lane);
    const Mask alike = lanes_offering(warp, warp.offered[lane]) & members;
    warp.write(instruction.operands[result], lane, variant_of(instruction) == 0 || alike == members ? alike : 0);
    warp.write(instruction.operands[second_result], lane, alike == members);
  }
}

void reduce(Warp& warp, const Instruction& instruction, Mask mask) {
  Mask reduced = 0;
  int64_t total = 0;
  for (const int lane : lanes_of(mask)) {
    const Mask members = members_of(warp, lane);
    if (members != reduced) {
      total = extend(warp.offered[first_lane(members)], instruction.type);
      for (const int member : lanes_of(members & (members - 1))) {
        const int64_t value = extend(warp.offered[member], instruction.type);
        const int64_t outcomes[] = {total + value, std::min(total, value), std::max(total, value),
                                    total & value, total | value,          total ^ value};
        total = outcomes[variant_of(instruction)];
      }
      reduced = members;
    }
    warp.write(instruction.operands[result], lane, total);
  }
}

void elect(Warp& warp, const Instruction& instruction, Mask mask) {
  for (const int lane : lanes_of(mask)) {
    const int leader = first_lane(members_of(warp, lane));
    warp.write(instruction.operands[result], lane, leader);
    warp.write(instruction.operands[second_result], lane, lane == leader);
  }
}

void only_wait(Warp&, const Instruction&, Mask) {}

// The member mask is the last of `arguments` + 1, in the forms that have one.
void begin_collective(Decoder& decoder, Handler handler, std::size_t arguments, int variant) {
  decoder.require(variant >= 0);
  Instruction& instruction = decoder.instruction;
  instruction.control = Control::collective;
  instruction.run = handler;
  const bool has_members = decoder.take("sync");
  instruction.mode = variant | (has_members ? 0 : without_members);
  decoder.expect_arguments(arguments + (has_members ? 1 : 0));
  if (has_members) {
    decoder.source(decoder.argument(arguments), b32);
  } else {
    decoder.constant(0, b32);
  }
}

void decode_shuffle(Decoder& decoder) {
  static constexpr Handler handlers[] = {shuffle<Shuffle::up>, shuffle<Shuffle::down>, shuffle<Shuffle::butterfly>,
                                         shuffle<Shuffle::indexed>};
  const int kind = decoder.take_one_of({"up", "down", "bfly", "idx"});
  decoder.require(kind >= 0 && decoder.take_type().bytes == 4);
  begin_collective(decoder, handlers[kind], 4, kind);
  decoder.source(decoder.argument(1), b32);
  decoder.result_pair(decoder.argument(0), b32, predicate_type);
  decoder.source(decoder.argument(2), b32);
  decoder.source(decoder.argument(3), b32);
}

void decode_barrier(Decoder& decoder) {
  Instruction& instruction = decoder.instruction;
  instruction.control = Control::barrier;
  decoder.take("cta");
  const bool reduces = decoder.take("red");
  const int kind = reduces ? decoder.take_one_of({"popc", "and", "or"}) : decoder.take_one_of({"sync", "arrive"});
  decoder.require(kind >= 0);
  instruction.mode = (kind + (reduces ? static_cast<int>(BarrierKind::count) : 0)) |
                     (decoder.take("aligned") || decoder.is("bar") ? aligned_barrier : 0);
  const std::size_t number = reduces ? 1 : 0;
  const std::size_t without_count = reduces ? 3 : 1;
  decoder.source(decoder.argument(number), b32);
  if (decoder.argument_count() == without_count) {
    decoder.constant(0, b32);
  } else {
    decoder.expect_arguments(without_count + 1);
    decoder.source(decoder.argument(number + 1), b32);
  }
  if (!reduces) return decoder.constant(0, predicate_type);
  decoder.source(decoder.argument(decoder.argument_count() - 1), predicate_type);
  decoder.result(decoder.argument(0), decoder.take_type());
}

}  // namespace

bool decode_collective(Decoder& decoder) {
  Instruction& instruction = decoder.instruction;
  if (decoder.is("shfl")) {
    decode_shuffle(decoder);
  } else if (decoder.is("vote")) {
    begin_collective(decoder, vote, 2, decoder.take_one_of({"ballot", "all", "any", "uni"}));
    decoder.source(decoder.argument(1), predicate_type);
    decoder.result(decoder.argument(0), decoder.take_type());
  } else if (decoder.is("match")) {
    begin_collective(decoder, match, 2, decoder.take_one_of({"any", "all"}));
    decoder.source(decoder.argument(1), decoder.take_type());
    decoder.result_pair(decoder.argument(0), b32, predicate_type);
    decoder.needs_architecture(70);
  } else if (decoder.is("redux")) {
    instruction.type = decoder.take_type();
    decoder.require(instruction.type.is_integer() && instruction.type.bytes == 4);
    begin_collective(decoder, reduce, 2, decoder.take_one_of({"add", "min", "max", "and", "or", "xor"}));
    decoder.source(decoder.argument(1), b32);
    decoder.result(decoder.argument(0), b32);
    decoder.needs_architecture(80);
  } else if (decoder.is("elect")) {
    begin_collective(decoder, elect, 1, 0);
    decoder.constant(0, b32);
    decoder.result_pair(decoder.argument(0), b32, predicate_type);
    decoder.needs_architecture(90);
  } else if (decoder.is("bar") && decoder.take("warp")) {
    begin_collective(decoder, only_wait, 0, 0);
    decoder.constant(0, b32);
  } else if (decoder.is_one_of({"bar", "barrier"})) {
    decode_barrier(decoder);
  } else if (decoder.is("activemask")) {
    decoder.require(decoder.take_type().bytes == 4);
    decoder.bind(b32, {});
    instruction.run = [](Warp& warp, const Instruction& self, Mask mask) {
      assign<Mask>(warp, self.operands[0], mask, [mask](int) { return mask; });
    };
  } else {
    return false;
  }
  return true;
}

}  // namespace heddle::simt
