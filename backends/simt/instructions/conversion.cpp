// cvt. Conversions between integers and the everyday ones to f32 and f64 are vectorized; the others go through double,
// a lane at a time. Registers may be wider than the types: a source is truncated, and a result extended.
#include <algorithm>

#include "heddle/backends/simt/instructions/rounding.hpp"

namespace heddle::simt {
namespace {

constexpr uint32_t rounds_to_integer = first_free_mode_bit;

uint64_t largest(Type type) { return low_bits(type.width() - (type.is_signed() ? 1 : 0)); }
uint64_t smallest(Type type) { return type.is_signed() ? ~largest(type) : 0; }

uint64_t integer_to_integer(const Instruction& self, const uint64_t* in) {
  const uint64_t value = extend(in[0], self.source_type);
  if ((self.mode & saturates) == 0) return extend(value, self.type);
  if (!self.source_type.is_signed() || value >> 63 == 0) return std::min(value, largest(self.type));
  return self.type.is_signed() ? std::max(value, smallest(self.type)) : 0;
}

uint64_t real_to_integer(const Instruction& self, const uint64_t* in) {
  const Type type = self.type;
  const double value = round_to_integer(widen(in[0], self.source_type, (self.mode & flushes) != 0), rounding_of(self));
  if (std::isnan(value)) {
    return self.source_type.bytes == 8 || type.bytes == 8 ? extend(uint64_t{1} << (type.width() - 1), type) : 0;
  }
  if (value >= static_cast<double>(largest(type))) return largest(type);
  if (value <= static_cast<double>(from_bits<int64_t>(smallest(type)))) return smallest(type);
  return type.is_signed() ? static_cast<uint64_t>(static_cast<int64_t>(value)) : static_cast<uint64_t>(value);
}

uint64_t finish(const Instruction& self, double value) {
  if ((self.mode & saturates) != 0) value = saturated(value);
  if ((self.mode & rectifies) != 0 && value <= 0) value = 0;
  return narrow(value, self.type, rounding_of(self), (self.mode & flushes) != 0 && self.type.is_real());
}

uint64_t integer_to_real(const Instruction& self, const uint64_t* in) {
  const uint64_t value = extend(in[0], self.source_type);
  const bool negative = self.source_type.is_signed() && value >> 63 != 0;
  // Clang converts an unsigned value by subtracting, which makes -0 of zero when rounding down.
  if (self.type.bytes == 8 && value != 0) {
    const HostRounding host(rounding_of(self));
    const volatile uint64_t bits = value;
    const volatile double rounded =
        negative ? static_cast<double>(static_cast<int64_t>(bits)) : static_cast<double>(bits);
    return finish(self, rounded);
  }
  // Bits that a double would round away are folded into one, so that only the last rounding counts.
  uint64_t magnitude = negative ? 0 - value : value;
  if (magnitude >> 53 != 0 && (magnitude & low_bits(11)) != 0) magnitude = (magnitude & ~low_bits(11)) | 1 << 11;
  return finish(self, negative ? -static_cast<double>(magnitude) : static_cast<double>(magnitude));
}

uint64_t real_to_real(const Instruction& self, const uint64_t* in) {
  const auto convert = [&](uint64_t bits) {
    const double value = widen(bits, self.source_type, (self.mode & flushes) != 0 && self.source_type.is_real());
    return finish(self, (self.mode & rounds_to_integer) != 0 ? round_to_integer(value, rounding_of(self)) : value);
  };
  return self.elements == 2 ? convert(in[0]) << 16 | convert(in[1]) : convert(in[0]);
}

template <class To, class From>
Handler cast() {
  return vectorized<To, From>([](From value) { return static_cast<To>(value); });
}

template <class To>
Handler cast_integer(Type from) {
  Handler handler = nullptr;
  with_integer(from, [&](auto zero) { return (handler = cast<To, decltype(zero)>()) != nullptr; });
  return handler;
}

Handler vector_handler(Type to, Type from) {
  if (to.is_small_real() || from.is_small_real()) return nullptr;
  if (from.is_real()) {
    if (!to.is_real() || to.bytes == from.bytes) return nullptr;
    return to.bytes == 8 ? cast<double, float>() : cast<float, double>();
  }
  if (to.is_real()) return to.bytes == 8 ? cast_integer<double>(from) : cast_integer<float>(from);
  return to.bytes == 8 ? cast_integer<uint64_t>(from) : cast_integer<uint32_t>(from);
}

}  // namespace

bool decode_conversion(Decoder& decoder) {
  if (!decoder.is("cvt")) return false;
  Instruction& instruction = decoder.instruction;
  const Type to = instruction.type = decoder.take_type();
  const Type from = instruction.source_type = decoder.take_type();
  decoder.require(!to.is_predicate() && !from.is_predicate() && !(from.is_small_real() && from.bytes == 4));
  const int integer_rounding = decoder.take_one_of({"rni", "rzi", "rmi", "rpi"});
  instruction.mode = take_real_modifiers(decoder) | (decoder.take("relu") ? rectifies : 0) |
                     (integer_rounding < 0 ? 0 : rounds_to_integer | integer_rounding);
  instruction.elements = to.is_small_real() ? to.bytes / 2 : 1;
  decoder.description.category = to.is_integer() && from.is_integer() ? Category::integer : Category::other;
  decoder.expect_arguments(1 + instruction.elements);

  const unsigned result_bytes = decoder.result(decoder.argument(0), to, true).lane_bytes;
  const unsigned source_bytes = decoder.source(decoder.argument(1), from, true).lane_bytes;
  if (instruction.elements == 2) decoder.source(decoder.argument(2), from);
  // A 16-bit result may be going to a 32-bit register, which must then be extended; the vector form would not.
  const bool exact_sizes = result_bytes == to.bytes && source_bytes == std::max<unsigned>(from.bytes, 4);
  if (instruction.mode == 0 && exact_sizes) instruction.run = vector_handler(to, from);
  if (instruction.run != nullptr) return true;
  if (to.is_integer()) {
    decoder.lane_by_lane(from.is_integer() ? integer_to_integer : real_to_integer);
  } else {
    decoder.lane_by_lane(from.is_integer() ? integer_to_real : real_to_real);
  }
  return true;
}

}  // namespace heddle::simt
