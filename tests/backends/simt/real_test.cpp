// Floating-point instructions against the host's arithmetic, in each rounding mode.
#include <cfenv>
#include <cmath>
#include <limits>

#include "heddle/tests/backends/simt/rig.hpp"

namespace heddle::simt::test {
namespace {

const std::pair<std::string, int> roundings[] = {
    {".rn", FE_TONEAREST}, {".rz", FE_TOWARDZERO}, {".rm", FE_DOWNWARD}, {".rp", FE_UPWARD}};

template <class Function>
auto rounded(int mode, Function function) {
  std::fesetround(mode);
  const volatile auto result = function();
  std::fesetround(FE_TONEAREST);
  return result;
}

template <class Integer, class T>
void check_integer_conversions(const std::string& rounding, int mode) {
  using Limits = std::numeric_limits<Integer>;
  const std::string real = concatenate(".f", 8 * sizeof(T));
  const std::string whole = concatenate(std::is_signed_v<Integer> ? ".s" : ".u", 8 * sizeof(Integer));
  // Through long double, which holds any integer exactly: a direct conversion of an unsigned zero may come out as -0.
  check("cvt" + rounding + real + whole, [=](Integer a) {
    const long double exact = a;
    return rounded(mode, [&] { return static_cast<T>(exact); });
  });
  check("cvt" + rounding + "i" + whole + real, [=](T a) -> Integer {
    if (std::isnan(a))
      return value_of<Integer>(sizeof(T) == 8 || sizeof(Integer) == 8 ? uint64_t{1} << (8 * sizeof(Integer) - 1) : 0);
    const long double value = rounded(mode, [&] { return std::nearbyint(a); });
    return value >= Limits::max()   ? Limits::max()
           : value <= Limits::min() ? Limits::min()
                                    : static_cast<Integer>(value);
  });
}

template <class T>
void check_roundings() {
  const std::string real = concatenate(".f", 8 * sizeof(T));
  for (const auto& rounding : roundings) {
    const std::string type = rounding.first + real;
    const int mode = rounding.second;
    check("add" + type, [=](T a, T b) { return rounded(mode, [&] { return a + b; }); });
    check("sub" + type, [=](T a, T b) { return rounded(mode, [&] { return a - b; }); });
    check("mul" + type, [=](T a, T b) { return rounded(mode, [&] { return a * b; }); });
    check("div" + type, [=](T a, T b) { return rounded(mode, [&] { return a / b; }); });
    check("fma" + type, [=](T a, T b, T c) { return rounded(mode, [&] { return std::fma(a, b, c); }); });
    check("rcp" + type, [=](T a) { return rounded(mode, [&] { return 1 / a; }); });
    check("sqrt" + type, [=](T a) { return rounded(mode, [&] { return std::sqrt(a); }); });
    check(concatenate("cvt", rounding.first, "i", real, real),
          [=](T a) { return rounded(mode, [&] { return std::nearbyint(a); }); });
    check_integer_conversions<int32_t, T>(rounding.first, mode);
    check_integer_conversions<uint16_t, T>(rounding.first, mode);
    check_integer_conversions<int64_t, T>(rounding.first, mode);
    check_integer_conversions<uint64_t, T>(rounding.first, mode);
  }
}

template <class T>
void check_exact_operations() {
  const std::string type = concatenate(".f", 8 * sizeof(T));
  check("abs" + type, [](T a) { return std::fabs(a); });
  check("neg" + type, [](T a) { return -a; });
  check("copysign" + type, [](T a, T b) { return std::copysign(b, a); });
  check("min" + type, [](T a, T b) {
    return a == 0 && b == 0 ? -(-a - b) : std::isnan(a) ? b : std::isnan(b) ? a : std::min(a, b);
  });
  check("max" + type, [](T a, T b) {
    return a == 0 && b == 0 ? a + b : std::isnan(a) ? b : std::isnan(b) ? a : std::max(a, b);
  });
  check("testp.finite" + type, [](T a) { return std::isfinite(a); });
  check("testp.subnormal" + type, [](T a) { return std::fpclassify(a) == FP_SUBNORMAL; });
  check("mul" + type + " d, a, 1.5;", [](T a) { return a * T(1.5); });
  const std::pair<std::string, bool (*)(T, T)> relations[] = {
      {"eq", [](T a, T b) { return a == b; }}, {"ne", [](T a, T b) { return a < b || a > b; }},
      {"lt", [](T a, T b) { return a < b; }},  {"le", [](T a, T b) { return a <= b; }},
      {"gt", [](T a, T b) { return a > b; }},  {"ge", [](T a, T b) { return a >= b; }}};
  for (const auto& relation : relations) {
    check(concatenate("setp.", relation.first, type), relation.second);
    check(concatenate("setp.", relation.first, "u", type),
          [&](T a, T b) { return std::isunordered(a, b) || relation.second(a, b); });
    check(concatenate("set.", relation.first, ".f32", type),
          [&](T a, T b) { return relation.second(a, b) ? 1.0F : 0.0F; });
  }
  check("setp.nan" + type, [](T a, T b) { return std::isunordered(a, b); });
  check("setp.num" + type, [](T a, T b) { return !std::isunordered(a, b); });
}

float without_subnormals(float value) {
  return std::fabs(value) < std::numeric_limits<float>::min() ? value * 0 : value;
}

float from_half(uint16_t bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  float magnitude = exponent == 0 ? fraction * 0x1p-24F : (1024 + fraction) * std::exp2(exponent - 25.0F);
  if (exponent == 31) magnitude = fraction == 0 ? INFINITY : NAN;
  return bits >= 0x8000 ? -magnitude : magnitude;
}

// By searching for the neighbours among all positive halves, which are in the order of their bits.
uint16_t nearest_half(long double value) {
  if (std::isnan(value)) return 0x7fff;
  const long double magnitude = std::fabs(value);
  uint16_t below = 0;
  for (uint16_t step = 0x4000; step != 0; step /= 2) {
    if (below + step < 0x7c00 && from_half(below + step) <= magnitude) below += step;
  }
  const long double middle = (from_half(below) + (below == 0x7bff ? 65536.0L : from_half(below + 1))) / 2;
  return (std::signbit(value) ? 0x8000 : 0) + below + (magnitude > middle || (magnitude == middle && below % 2 == 1));
}

}  // namespace

TEST_CASE("f32 and f64 arithmetic and conversions in each rounding mode") {
  check_roundings<float>();
  check_roundings<double>();
  for (const auto& rounding : roundings) {
    check("cvt" + rounding.first + ".f32.f64",
          [&](double a) { return rounded(rounding.second, [&] { return static_cast<float>(a); }); });
  }
  check("cvt.f64.f32", [](float a) -> double { return a; });
}

TEST_CASE("signs, comparisons and classes of reals") {
  check_exact_operations<float>();
  check_exact_operations<double>();
  check("max.NaN.f32 d, a, 1.0;", [](float a) { return a < 1 ? 1 : a; });
}

TEST_CASE("flushing and saturation") {
  check("mul.ftz.f32",
        [](float a, float b) { return without_subnormals(without_subnormals(a) * without_subnormals(b)); });
  check("setp.eq.ftz.f32", [](float a, float b) { return without_subnormals(a) == without_subnormals(b); });
  check("cvt.ftz.f64.f32", [](float a) -> double { return without_subnormals(a); });
  check("add.sat.f32", [](float a, float b) { return a + b > 0 ? std::min(a + b, 1.0F) : 0.0F; });
  check("cvt.sat.f32.f32", [](float a) { return a > 0 ? std::min(a, 1.0F) : 0.0F; });
}

TEST_CASE("approximations are within two units in the last place") {
  check(
      "ex2.approx.f32", [](float a) { return std::exp2(a); }, 2);
  check(
      "lg2.approx.f32", [](float a) { return std::log2(a); }, 2);
  check(
      "sin.approx.f32", [](float a) { return std::sin(a); }, 2);
  check(
      "cos.approx.f32", [](float a) { return std::cos(a); }, 2);
  check(
      "tanh.approx.f32", [](float a) { return std::tanh(a); }, 2);
  check(
      "rsqrt.approx.f32", [](float a) { return 1 / std::sqrt(a); }, 2);
  check(
      "rsqrt.approx.f64", [](double a) { return 1 / std::sqrt(a); }, 2);
  check(
      "rcp.approx.ftz.f32", [](float a) { return without_subnormals(1 / without_subnormals(a)); }, 1);
  check(
      "div.full.f32", [](float a, float b) { return a / b; }, 2);
  check("div.approx.f32 d, a, 0f7f000000;", [](float a) { return a * 0; });
  check("rcp.approx.ftz.f64 d, 3.0;", [](double) { return value_of<double>(0x3fd5555500000000); });
}

TEST_CASE("16-bit reals") {
  check("cvt.f32.f16", from_half);
  check("cvt.rn.f16.f32", [](float a) { return nearest_half(a); });
  check("cvt.rn.f16.f64", [](double a) { return nearest_half(a); });
  check("cvt.rn.f16x2.f32", [](float a, float b) { return uint32_t{nearest_half(a)} << 16 | nearest_half(b); });
  check("add.f16",
        [](uint16_t a, uint16_t b) { return nearest_half(static_cast<long double>(from_half(a)) + from_half(b)); });
  check("fma.rn.f16", [](uint16_t a, uint16_t b, uint16_t c) {
    return nearest_half(std::fmal(from_half(a), from_half(b), from_half(c)));
  });
  check("mul.f16x2", [](uint32_t a, uint32_t b) {
    return uint32_t{nearest_half(from_half(a >> 16) * from_half(b >> 16))} << 16 |
           nearest_half(from_half(a) * from_half(b));
  });
  check("setp.lt.f16", [](uint16_t a, uint16_t b) { return from_half(a) < from_half(b); });
  check("cvt.f32.bf16", [](uint16_t a) { return value_of<float>(uint32_t{a} << 16); });
  check("cvt.rz.bf16.f32", [](float a) -> uint16_t { return std::isnan(a) ? 0x7fff : bits_of(a) >> 16; });
}

TEST_CASE("the host's rounding mode neither reaches a kernel nor is lost") {
  std::fesetround(FE_UPWARD);
  const Words results = Rig().run("add.f32 %out, 0f3f800000, 0f00800000;");
  const int after = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK(results == Words(32, 0x3f800000));
  CHECK(after == FE_UPWARD);
}

}  // namespace heddle::simt::test
