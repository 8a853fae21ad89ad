// Integer arithmetic. Whatever wraps is computed in unsigned types, since overflow is defined on a GPU and not in C++.
#include <algorithm>

#include "heddle/backends/simt/instructions/lanes.hpp"

namespace heddle::simt {
namespace {

__extension__ using Int128 = __int128;
__extension__ using Unsigned128 = unsigned __int128;

template <class T>
using Wide = std::conditional_t<sizeof(T) == 2, std::conditional_t<std::is_signed_v<T>, int32_t, uint32_t>,
                                std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>;

Int128 value_of(uint64_t bits, Type type) {
  return type.is_signed() ? Int128{static_cast<int64_t>(extend(bits, type))} : Int128{extend(bits, type)};
}

uint64_t high_product(uint64_t a, uint64_t b, Type type) {
  return static_cast<Unsigned128>(value_of(a, type)) * static_cast<Unsigned128>(value_of(b, type)) >> type.width();
}

uint64_t saturate(Int128 value) { return static_cast<uint64_t>(std::clamp<Int128>(value, INT32_MIN, INT32_MAX)); }

enum class Carrying : uint32_t { add, subtract, multiply_low, multiply_high };

// The operands are the result, three sources, the carry in and the carry out. Subtraction adds the complement, so that
// the flag is set when nothing is borrowed. PTX's manual has it the other way round, which a chain of subtractions
// cannot tell apart; but nvcc's own 128-bit division reads the flag with addc and needs it this way.
void run_with_carry(Warp& warp, const Instruction& instruction, Mask mask) {
  const auto& operands = instruction.operands;
  const uint64_t all = low_bits(instruction.type.width());
  const auto operation = static_cast<Carrying>(instruction.mode);
  for (const int lane : lanes_of(mask)) {
    uint64_t a = warp.read(operands[1], lane);
    uint64_t b = warp.read(operands[2], lane);
    if (operation == Carrying::multiply_low || operation == Carrying::multiply_high) {
      a = operation == Carrying::multiply_low ? a * b : high_product(a, b, instruction.type);
      b = warp.read(operands[3], lane);
    }
    if (operation == Carrying::subtract) b = ~b;
    const Unsigned128 total = Unsigned128{a & all} + (b & all) + warp.read(operands[4], lane);
    warp.write(operands[0], lane, static_cast<uint64_t>(total));
    warp.write(operands[5], lane, total > all);
  }
}

bool decode_with_carry(Decoder& decoder, Type type) {
  const std::string_view name = decoder.description.name;
  const std::string_view stem = name.substr(0, 3);
  Carrying operation = stem == "sub" ? Carrying::subtract : Carrying::add;
  if (stem == "mad") {
    operation = decoder.take_one_of({"lo", "hi"}) == 1 ? Carrying::multiply_high : Carrying::multiply_low;
    decoder.bind(type, {type, type, type});
  } else {
    decoder.require(stem == "add" || stem == "sub");
    decoder.bind(type, {type, type});
    decoder.constant(0, type);
  }
  name == stem ? decoder.constant(stem == "sub", predicate_type) : decoder.carry_flag(false);
  decoder.take("cc") ? decoder.carry_flag(true) : decoder.discarded_result(predicate_type);
  decoder.instruction.mode = static_cast<uint32_t>(operation);
  decoder.instruction.run = run_with_carry;
  return true;
}

bool decode_sum(Decoder& decoder, Type type) {
  const bool subtracts = decoder.is("sub");
  if (type.is_signed() && type.bytes == 4 && decoder.take("sat")) {
    decoder.instruction.mode = subtracts;
    decoder.lane_by_lane(type, {type, type}, [](const Instruction& self, const uint64_t* in) {
      return saturate(value_of(in[0], self.type) + (self.mode != 0 ? -1 : 1) * value_of(in[1], self.type));
    });
    return true;
  }
  return with_word(type, [&](auto zero) {
    using T = decltype(zero);
    if (subtracts) return compute<T, T, T>(decoder, [](T a, T b) { return a - b; });
    return compute<T, T, T>(decoder, [](T a, T b) { return a + b; });
  });
}

// Most wide products turn an index into an offset, and hosts shift 64-bit vectors much faster than they multiply them.
bool scales_index(const Decoder& decoder) {
  const ptx::Argument& factor = decoder.argument(2);
  return factor.kind == ptx::Argument::Kind::integer && factor.value <= 1024 && __builtin_popcountll(factor.value) == 1;
}

template <class T>
void widen_and_shift(Warp& warp, const Instruction& instruction, Mask mask) {
  using U = std::make_unsigned_t<Wide<T>>;
  const Source<T> values(warp, instruction.operands[1]);
  const U shift = instruction.mode;
  assign<U>(warp, instruction.operands[0], mask, [=](int lane) { return static_cast<U>(values[lane]) << shift; });
}

bool decode_product(Decoder& decoder, Type type) {
  const bool adds = decoder.is("mad");
  if (decoder.take("lo")) {
    return with_word(type, [&](auto zero) {
      using T = decltype(zero);
      if (adds) return compute<T, T, T, T>(decoder, [](T a, T b, T c) { return a * b + c; });
      return compute<T, T, T>(decoder, [](T a, T b) { return a * b; });
    });
  }
  if (type.bytes < 8 && decoder.take("wide")) {
    return with_integer(type, [&](auto zero) {
      using T = decltype(zero);
      if constexpr (sizeof(T) < 8) {
        using W = Wide<T>;
        using U = std::make_unsigned_t<W>;
        if (adds) return compute<U, T, T, U>(decoder, [](T a, T b, U c) { return static_cast<U>(W{a} * W{b}) + c; });
        if (scales_index(decoder)) {
          decoder.result(decoder.argument(0), type_of<U>());
          decoder.source(decoder.argument(1), type);
          decoder.instruction.mode = __builtin_ctzll(decoder.argument(2).value);
          decoder.instruction.run = widen_and_shift<T>;
          return true;
        }
        return compute<U, T, T>(decoder, [](T a, T b) { return static_cast<U>(W{a} * W{b}); });
      }
      return false;
    });
  }
  decoder.require(decoder.take("hi"));
  adds ? decoder.bind(type, {type, type, type}) : decoder.bind(type, {type, type});
  decoder.instruction.mode = adds && type.is_signed() && type.bytes == 4 && decoder.take("sat");
  decoder.lane_by_lane([](const Instruction& self, const uint64_t* in) {
    const uint64_t high = high_product(in[0], in[1], self.type);
    return self.mode != 0 ? saturate(value_of(high, self.type) + value_of(in[2], self.type)) : high + in[2];
  });
  return true;
}

bool decode_product_of_24_bits(Decoder& decoder, Type type) {
  decoder.is("mad24") ? decoder.bind(type, {type, type, type}) : decoder.bind(type, {type, type});
  decoder.instruction.mode = decoder.take_one_of({"lo", "hi"}) == 1 ? 16 : 0;
  decoder.lane_by_lane([](const Instruction& self, const uint64_t* in) {
    const Type narrow{self.type.kind, 3};
    return (extend(in[0], narrow) * extend(in[1], narrow) >> self.mode) + in[2];
  });
  return true;
}

// PTX leaves division by zero to the machine; all ones is what GPUs are reported to give.
template <class T, bool remainder>
void divide(Warp& warp, const Instruction& instruction, Mask mask) {
  const Source<T> dividends(warp, instruction.operands[1]);
  const Source<T> divisors(warp, instruction.operands[2]);
  auto* results = warp.values<Stored<T>>(instruction.operands[0]);
  for (const int lane : lanes_of(mask)) {
    const T a = dividends[lane];
    const T b = divisors[lane];
    if (b == 0) {
      results[lane] = ~Stored<T>{0};
    } else if (std::is_signed_v<T> && b == static_cast<T>(-1)) {
      results[lane] = remainder ? 0 : 0 - static_cast<Stored<T>>(a);
    } else {
      results[lane] = remainder ? a % b : a / b;
    }
  }
}

bool decode_ordered(Decoder& decoder, Type type) {
  return with_integer(type, [&](auto zero) {
    using T = decltype(zero);
    using U = Stored<T>;
    if (decoder.is("min")) return compute<T, T, T>(decoder, [](T a, T b) { return a < b ? a : b; });
    if (decoder.is("max")) return compute<T, T, T>(decoder, [](T a, T b) { return a > b ? a : b; });
    if constexpr (std::is_signed_v<T>) {
      if (decoder.is("abs"))
        return compute<T, T>(decoder, [](T a) { return a < 0 ? 0 - static_cast<U>(a) : static_cast<U>(a); });
    }
    decoder.bind(type, {type, type});
    decoder.instruction.run = decoder.is("rem") ? divide<T, true> : divide<T, false>;
    return !decoder.is("abs");
  });
}

// dp4a multiplies four bytes by four bytes; dp2a two halves by the low or the high two bytes.
bool decode_dot_product(Decoder& decoder, Type type) {
  Instruction& instruction = decoder.instruction;
  instruction.source_type = decoder.take_type();
  instruction.elements = decoder.is("dp4a") ? 4 : 2;
  instruction.mode = decoder.take_one_of({"lo", "hi"}) == 1 ? 16 : 0;
  decoder.needs_architecture(61);
  decoder.lane_by_lane(type, {type, type, type}, [](const Instruction& self, const uint64_t* in) {
    const Type left{self.type.kind, static_cast<uint8_t>(4 / self.elements)};
    const Type right{self.source_type.kind, 1};
    uint64_t sum = in[2];
    for (unsigned part = 0; part < self.elements; ++part) {
      sum += extend(in[0] >> part * left.width(), left) * extend(in[1] >> (self.mode + 8 * part), right);
    }
    return sum;
  });
  return true;
}

}  // namespace

bool decode_integer(Decoder& decoder) {
  const std::optional<Type> named = decoder.peek_type();
  const bool known = decoder.is_one_of({"add", "sub", "addc", "subc", "mul", "mad", "madc", "mul24", "mad24", "div",
                                        "rem", "min", "max", "abs", "neg", "sad", "dp4a", "dp2a"});
  if (!known || !named || !named->is_integer()) return false;
  const Type type = decoder.instruction.type = decoder.take_type();
  decoder.description.category = Category::integer;
  if (decoder.has("cc") || decoder.is_one_of({"addc", "subc", "madc"})) return decode_with_carry(decoder, type);
  if (decoder.is_one_of({"add", "sub"})) return decode_sum(decoder, type);
  if (decoder.is_one_of({"mul", "mad"})) return decode_product(decoder, type);
  if (decoder.is_one_of({"mul24", "mad24"})) return decode_product_of_24_bits(decoder, type);
  if (decoder.is_one_of({"dp4a", "dp2a"})) return decode_dot_product(decoder, type);
  if (decoder.is("neg")) {
    return with_word(type, [&](auto zero) {
      return compute<decltype(zero), decltype(zero)>(decoder, [](auto a) { return 0 - a; });
    });
  }
  if (!decoder.is("sad")) return decode_ordered(decoder, type);
  decoder.lane_by_lane(type, {type, type, type}, [](const Instruction& self, const uint64_t* in) {
    const Int128 difference = value_of(in[0], self.type) - value_of(in[1], self.type);
    return in[2] + static_cast<uint64_t>(difference < 0 ? -difference : difference);
  });
  return true;
}

}  // namespace heddle::simt
