// The modifiers of floating-point instructions, and the conversions between formats that several families share.
#pragma once

#include <cfenv>
#include <cmath>

#include "heddle/backends/simt/instructions/lanes.hpp"

namespace heddle::simt {

enum class Rounding : uint32_t { nearest, toward_zero, down, up };

// Instruction::mode holds a Rounding in its low two bits, and these above it.
inline constexpr uint32_t flushes = 4;     // .ftz
inline constexpr uint32_t saturates = 8;   // .sat
inline constexpr uint32_t rectifies = 16;  // .relu
inline constexpr uint32_t first_free_mode_bit = 32;

inline Rounding rounding_of(const Instruction& instruction) { return static_cast<Rounding>(instruction.mode & 3); }
// Takes .rn and its kin, .ftz and .sat.
uint32_t take_real_modifiers(Decoder& decoder);

// Makes the host round another way for a while. Only volatile values are sure to be computed in that time.
class HostRounding {
 public:
  explicit HostRounding(Rounding rounding) : changed_(rounding != Rounding::nearest) {
    static constexpr int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
    if (changed_) std::fesetround(modes[static_cast<int>(rounding)]);
  }
  HostRounding(const HostRounding&) = delete;
  HostRounding& operator=(const HostRounding&) = delete;
  ~HostRounding() {
    if (changed_) std::fesetround(FE_TONEAREST);
  }

 private:
  bool changed_;
};

template <class T>
T flushed(T value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(T{0}, value) : value;
}

template <class T>
T saturated(T value) {
  return value > 1 ? 1 : value > 0 ? value : 0;
}

// The smaller of two, where a NaN loses to a number and -0 is below +0.
template <class T>
T minimum(T a, T b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}

template <class T>
T maximum(T a, T b) {
  return std::isnan(b) || a > b || (a == b && !std::signbit(a)) ? a : b;
}

double round_to_integer(double value, Rounding rounding);
// Any of the four formats, exactly. Of a packed pair, the low one.
double widen(uint64_t bits, Type type, bool flush = false);
uint64_t narrow(double value, Type type, Rounding rounding = Rounding::nearest, bool flush = false);

}  // namespace heddle::simt
