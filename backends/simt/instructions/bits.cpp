// Logic, shifts and bit fields. Unlike C++, PTX defines shifts and fields of any length: they are clamped to the word.
#include <algorithm>

#include "heddle/backends/simt/instructions/lanes.hpp"

namespace heddle::simt {
namespace {

enum class Logic { conjunction, disjunction, exclusion, negation };

template <Logic logic>
void combine_predicates(Warp& warp, const Instruction& instruction, Mask mask) {
  const Mask a = warp.predicate(instruction.operands[1]);
  const Mask b = logic == Logic::negation ? all_lanes : warp.predicate(instruction.operands[2]);
  warp.set_predicate(instruction.operands[0], mask,
                     logic == Logic::conjunction   ? a & b
                     : logic == Logic::disjunction ? a | b
                                                   : a ^ b);
}

bool decode_logic(Decoder& decoder, Type type) {
  if (type.is_predicate()) {
    decoder.is("not") ? decoder.bind(type, {type}) : decoder.bind(type, {type, type});
    decoder.instruction.run = decoder.is("and")   ? combine_predicates<Logic::conjunction>
                              : decoder.is("or")  ? combine_predicates<Logic::disjunction>
                              : decoder.is("xor") ? combine_predicates<Logic::exclusion>
                                                  : combine_predicates<Logic::negation>;
    return true;
  }
  return with_word(type, [&](auto zero) {
    using T = decltype(zero);
    if (decoder.is("and")) return compute<T, T, T>(decoder, [](T a, T b) { return a & b; });
    if (decoder.is("or")) return compute<T, T, T>(decoder, [](T a, T b) { return a | b; });
    if (decoder.is("xor")) return compute<T, T, T>(decoder, [](T a, T b) { return a ^ b; });
    return compute<T, T>(decoder, [](T a) { return ~a; });
  });
}

template <class T, bool left>
T shift(T value, uint32_t count) {
  constexpr uint32_t width = 8 * sizeof(T);
  if constexpr (std::is_signed_v<T>) return value >> std::min(count, width - 1);
  const T shifted = left ? value << count % width : value >> count % width;
  return count < width ? shifted : 0;
}

// Most counts are constants, and every host can shift a vector by one count.
template <class T, bool left>
void run_shift(Warp& warp, const Instruction& instruction, Mask mask) {
  const Source<T> values(warp, instruction.operands[1]);
  const Source<uint32_t> counts(warp, instruction.operands[2]);
  const uint32_t count = counts[0];
  if (instruction.operands[2].bank == Operand::constants && count < 8 * sizeof(T)) {
    assign<T>(warp, instruction.operands[0], mask,
              [=](int lane) { return left ? values[lane] << count : values[lane] >> count; });
  } else {
    assign<T>(warp, instruction.operands[0], mask,
              [=](int lane) { return shift<T, left>(values[lane], counts[lane]); });
  }
}

bool decode_shift(Decoder& decoder, Type type) {
  decoder.bind(type, {type, b32});
  Handler& run = decoder.instruction.run;
  if (decoder.is("shl"))
    return with_word(type, [&](auto zero) { return (run = run_shift<decltype(zero), true>) != nullptr; });
  return with_integer(type, [&](auto zero) { return (run = run_shift<decltype(zero), false>) != nullptr; });
}

uint64_t funnel_shift(const Instruction& self, const uint64_t* in) {
  const bool left = (self.mode & 1) != 0;
  const uint64_t count = (self.mode & 2) != 0 ? std::min<uint64_t>(in[2], 32) : in[2] % 32;
  return (in[1] << 32 | in[0]) >> (left ? 32 - count : count);
}

uint64_t extract_field(const Instruction& self, const uint64_t* in) {
  const unsigned width = self.type.width();
  const unsigned position = in[1] & 0xff;
  const unsigned length = in[2] & 0xff;
  if (length == 0) return 0;
  const uint64_t inside = position >= width ? 0 : low_bits(std::min(length, width - position));
  const bool negative = self.type.is_signed() && (in[0] >> (std::min(position + length, width) - 1) & 1) != 0;
  return (in[0] >> position % 64 & inside) | (negative ? ~inside : 0);
}

uint64_t insert_field(const Instruction& self, const uint64_t* in) {
  const unsigned position = in[2] & 0xff;
  if (position >= self.type.width()) return in[1];
  const uint64_t field = low_bits(in[3] & 0xff) << position;
  return (in[1] & ~field) | (in[0] << position & field);
}

uint64_t find_top_bit(const Instruction& self, const uint64_t* in) {
  uint64_t value = extend(in[0], self.type);
  if (self.type.is_signed() && value >> 63 != 0) value = ~value;
  if (value == 0) return ~uint32_t{0};
  const unsigned position = 63 - __builtin_clzll(value);
  return self.mode != 0 ? self.type.width() - 1 - position : position;
}

uint64_t find_nth_bit(const Instruction&, const uint64_t* in) {
  const int64_t offset = from_bits<int32_t>(in[2]);
  int64_t remaining = std::max<int64_t>(std::abs(offset), 1);
  for (uint64_t position = in[1]; position < 32; position += offset < 0 ? -1 : 1) {
    if ((in[0] >> position & 1) != 0 && --remaining == 0) return position;
    if (offset == 0) break;
  }
  return ~uint32_t{0};
}

uint64_t reverse_bits(const Instruction& self, const uint64_t* in) {
  uint64_t value = __builtin_bswap64(in[0]);
  value = (value & 0x0f0f0f0f0f0f0f0f) << 4 | (value >> 4 & 0x0f0f0f0f0f0f0f0f);
  value = (value & 0x3333333333333333) << 2 | (value >> 2 & 0x3333333333333333);
  value = (value & 0x5555555555555555) << 1 | (value >> 1 & 0x5555555555555555);
  return value >> (64 - self.type.width());
}

// With a mode, the selector's low two bits pick one of four fixed patterns.
uint64_t permute_bytes(const Instruction& self, const uint64_t* in) {
  static constexpr uint16_t patterns[6][4] = {{0x3210, 0x4321, 0x5432, 0x6543}, {0x5670, 0x6701, 0x7012, 0x0123},
                                              {0x0000, 0x1111, 0x2222, 0x3333}, {0x3210, 0x3211, 0x3222, 0x3333},
                                              {0x0000, 0x1110, 0x2210, 0x3210}, {0x1010, 0x3232, 0x1010, 0x3232}};
  const uint64_t selector = self.mode == 0 ? in[2] : patterns[self.mode - 1][in[2] % 4];
  const uint64_t bytes = in[1] << 32 | in[0];
  uint64_t result = 0;
  for (unsigned index = 0; index < 4; ++index) {
    const unsigned choice = selector >> 4 * index & 0xf;
    const uint64_t byte = bytes >> 8 * (choice % 8) & 0xff;
    result |= (choice < 8 ? byte : byte >= 0x80 ? 0xff : 0) << 8 * index;
  }
  return result;
}

uint64_t look_up_logic(const Instruction&, const uint64_t* in) {
  uint64_t result = 0;
  for (unsigned row = 0; row < 8; ++row) {
    if ((in[3] >> row & 1) == 0) continue;
    result |= ((row & 4) != 0 ? in[0] : ~in[0]) & ((row & 2) != 0 ? in[1] : ~in[1]) & ((row & 1) != 0 ? in[2] : ~in[2]);
  }
  return result;
}

unsigned clamp_or_wrap(const Instruction& self, uint64_t count) {
  return self.mode != 0 ? std::min<uint64_t>(count, 32) : count % 32;
}

uint64_t make_mask(const Instruction& self, const uint64_t* in) {
  return low_bits(clamp_or_wrap(self, in[1])) << clamp_or_wrap(self, in[0]);
}

uint64_t extend_low_bits(const Instruction& self, const uint64_t* in) {
  const unsigned length = clamp_or_wrap(self, in[1]);
  const bool negative = self.type.is_signed() && length != 0 && (in[0] >> (length - 1) & 1) != 0;
  return negative ? in[0] | ~low_bits(length) : in[0] & low_bits(length);
}

bool decode_field(Decoder& decoder, Type type) {
  uint32_t& mode = decoder.instruction.mode;
  if (decoder.is("popc")) {
    decoder.lane_by_lane(
        b32, {type}, [](const Instruction&, const uint64_t* in) -> uint64_t { return __builtin_popcountll(in[0]); });
  } else if (decoder.is("clz")) {
    decoder.lane_by_lane(b32, {type}, [](const Instruction& self, const uint64_t* in) -> uint64_t {
      return self.type.width() - (in[0] == 0 ? 0 : 64 - __builtin_clzll(in[0]));
    });
  } else if (decoder.is("cnot")) {
    decoder.lane_by_lane(type, {type}, [](const Instruction& self, const uint64_t* in) -> uint64_t {
      return extend(in[0], self.type) == 0;
    });
  } else if (decoder.is("bfind")) {
    mode = decoder.take("shiftamt");
    decoder.lane_by_lane(b32, {type}, find_top_bit);
  } else if (decoder.is("fns")) {
    decoder.lane_by_lane(b32, {b32, b32, b32}, find_nth_bit);
  } else if (decoder.is("brev")) {
    decoder.lane_by_lane(type, {type}, reverse_bits);
  } else if (decoder.is("bfe")) {
    decoder.lane_by_lane(type, {type, b32, b32}, extract_field);
  } else if (decoder.is("bfi")) {
    decoder.lane_by_lane(type, {type, type, b32, b32}, insert_field);
  } else if (decoder.is("shf")) {
    mode = (decoder.take_one_of({"r", "l"}) == 1 ? 1 : 0) | (decoder.take_one_of({"wrap", "clamp"}) == 1 ? 2 : 0);
    decoder.lane_by_lane(b32, {b32, b32, b32}, funnel_shift);
  } else if (decoder.is("prmt")) {
    mode = 1 + decoder.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
    decoder.lane_by_lane(b32, {b32, b32, b32}, permute_bytes);
  } else if (decoder.is("lop3")) {
    decoder.lane_by_lane(b32, {b32, b32, b32, b32}, look_up_logic);
  } else {
    mode = decoder.take_one_of({"wrap", "clamp"}) == 1;
    decoder.lane_by_lane(b32, {b32, b32}, decoder.is("bmsk") ? make_mask : extend_low_bits);
  }
  return true;
}

}  // namespace

bool decode_bits(Decoder& decoder) {
  const bool is_logic = decoder.is_one_of({"and", "or", "xor", "not"});
  const bool is_shift = decoder.is_one_of({"shl", "shr"});
  if (!is_logic && !is_shift &&
      !decoder.is_one_of(
          {"popc", "clz", "cnot", "bfind", "fns", "brev", "bfe", "bfi", "shf", "prmt", "lop3", "bmsk", "szext"})) {
    return false;
  }
  const Type type = decoder.instruction.type = decoder.take_type();
  decoder.description.category = Category::integer;
  if (is_logic) return decode_logic(decoder, type);
  return type.is_integer() && (is_shift ? decode_shift(decoder, type) : decode_field(decoder, type));
}

}  // namespace heddle::simt
