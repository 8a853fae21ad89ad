// Converts between double and the narrower formats. The 16-bit ones are done by arithmetic, as C++17 has no such types.
#include "heddle/backends/simt/instructions/rounding.hpp"

#include <algorithm>
#include <limits>

namespace heddle::simt {
namespace {

struct SmallFormat {
  int fraction_bits;
  int bias;
  uint64_t infinity() const { return uint64_t{2U * bias + 1} << fraction_bits; }
};

SmallFormat format_of(Type type) { return type.kind == Type::half ? SmallFormat{10, 15} : SmallFormat{7, 127}; }

constexpr uint64_t small_sign = 0x8000;
constexpr uint64_t small_nan = 0x7fff;

}  // namespace

uint32_t take_real_modifiers(Decoder& decoder) {
  const int rounding = std::max(decoder.take_one_of({"rn", "rz", "rm", "rp"}), 0);
  return rounding | (decoder.take("ftz") ? flushes : 0) | (decoder.take("sat") ? saturates : 0);
}

double round_to_integer(double value, Rounding rounding) {
  switch (rounding) {
    case Rounding::toward_zero:
      return std::trunc(value);
    case Rounding::down:
      return std::floor(value);
    case Rounding::up:
      return std::ceil(value);
    default:
      return std::rint(value);
  }
}

double widen(uint64_t bits, Type type, bool flush) {
  if (type.is_real()) {
    if (type.bytes == 8) return from_bits<double>(bits);
    return flush ? flushed(from_bits<float>(bits)) : from_bits<float>(bits);
  }
  const SmallFormat format = format_of(type);
  const uint64_t magnitude = bits & (small_sign - 1);
  const int exponent = static_cast<int>(magnitude >> format.fraction_bits);
  const uint64_t fraction = magnitude & low_bits(format.fraction_bits);
  double value = std::numeric_limits<double>::quiet_NaN();
  if (magnitude == format.infinity()) {
    value = std::numeric_limits<double>::infinity();
  } else if (magnitude < format.infinity()) {
    const uint64_t digits = exponent != 0 ? fraction | uint64_t{1} << format.fraction_bits : flush ? 0 : fraction;
    value = std::ldexp(digits, std::max(exponent, 1) - format.bias - format.fraction_bits);
  }
  return (bits & small_sign) != 0 ? -value : value;
}

uint64_t narrow(double value, Type type, Rounding rounding, bool flush) {
  if (type.is_real()) {
    if (type.bytes == 8) return to_bits(value);
    const HostRounding host(rounding);
    const volatile double wide = value;
    const volatile auto rounded = static_cast<float>(wide);
    return to_bits(flush ? flushed<float>(rounded) : rounded);
  }
  if (std::isnan(value)) return small_nan;
  const SmallFormat format = format_of(type);
  const uint64_t sign = std::signbit(value) ? small_sign : 0;
  if (std::isinf(value)) return sign | format.infinity();
  const int exponent = std::max(value == 0 ? -format.bias : std::ilogb(value), 1 - format.bias);
  const double digits = std::fabs(round_to_integer(std::ldexp(value, format.fraction_bits - exponent), rounding));
  // The leading digit adds one to the exponent field, and so does a carry out of rounding.
  const uint64_t magnitude =
      (static_cast<uint64_t>(exponent + format.bias - 1) << format.fraction_bits) + static_cast<uint64_t>(digits);
  if (flush && magnitude >> format.fraction_bits == 0) return sign;
  const bool away = rounding == Rounding::nearest || rounding == (sign != 0 ? Rounding::down : Rounding::up);
  return sign | std::min(magnitude, format.infinity() - (away ? 0 : 1));
}

}  // namespace heddle::simt
