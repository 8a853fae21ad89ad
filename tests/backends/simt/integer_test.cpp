// Integer and bit instructions against the host's arithmetic, mostly done in 128 bits or a bit at a time.
#include <algorithm>
#include <cmath>
#include <limits>

#include "heddle/tests/backends/simt/rig.hpp"

namespace heddle::simt::test {
namespace {

__extension__ using Exact = __int128;
__extension__ using ExactBits = unsigned __int128;

template <class T>
std::string suffix() {
  return concatenate(std::is_signed_v<T> ? ".s" : ".u", 8 * sizeof(T));
}

template <class T>
void check_arithmetic() {
  constexpr unsigned width = 8 * sizeof(T);
  const std::string type = suffix<T>();
  check("add" + type, [](T a, T b) -> T { return Exact{a} + b; });
  check("sub" + type, [](T a, T b) -> T { return Exact{a} - b; });
  check("mul.lo" + type, [](T a, T b) -> T { return ExactBits(a) * ExactBits(b); });
  check("mul.hi" + type, [](T a, T b) -> T { return ExactBits(a) * ExactBits(b) >> width; });
  check("mad.lo" + type, [](T a, T b, T c) -> T { return ExactBits(a) * ExactBits(b) + c; });
  check("mad.hi" + type, [](T a, T b, T c) -> T { return (ExactBits(a) * ExactBits(b) >> width) + c; });
  check("div" + type, [](T a, T b) -> T { return b == 0 ? -1 : Exact{a} / b; });
  check("rem" + type, [](T a, T b) -> T { return b == 0 ? -1 : Exact{a} % b; });
  check("min" + type, [](T a, T b) -> T { return std::min(a, b); });
  check("max" + type, [](T a, T b) -> T { return std::max(a, b); });
  check("sad" + type, [](T a, T b, T c) -> T { return Exact{std::max(a, b)} - std::min(a, b) + c; });
  check("shr" + type, [](T a, Count b) -> T { return Exact{a} >> std::min(b.value, 100U); });
  check("shr" + type + " d, a, 5;", [](T a) -> T { return a >> 5; });
  check("setp.lt" + type, [](T a, T b) { return a < b; });
  check("setp.le" + type, [](T a, T b) { return a <= b; });
  check("setp.gt" + type, [](T a, T b) { return a > b; });
  check("setp.ge" + type, [](T a, T b) { return a >= b; });
  check("setp.eq" + type, [](T a, T b) { return a == b; });
  check("setp.ne" + type, [](T a, T b) { return a != b; });
  check("selp" + type, [](T a, T b, bool c) { return c ? a : b; });
  if constexpr (std::is_signed_v<T>) {
    check("abs" + type, [](T a) -> T { return a < 0 ? -Exact{a} : a; });
    check("neg" + type, [](T a) -> T { return -Exact{a}; });
  } else {
    const std::string bits = concatenate(".b", width);
    check("shl" + bits, [](T a, Count b) -> T { return ExactBits{a} << std::min(b.value, 100U); });
    check("and" + bits, [](T a, T b) -> T { return a & b; });
    check("or" + bits, [](T a, T b) -> T { return a | b; });
    check("xor" + bits, [](T a, T b) -> T { return a ^ b; });
    check("not" + bits, [](T a) -> T { return ~a; });
    check("cnot" + bits, [](T a) -> T { return a == 0; });
  }
}

template <class T, class Function>
T from_each_bit(Function bit) {
  uint64_t result = 0;
  for (unsigned position = 0; position < 8 * sizeof(T); ++position)
    result |= uint64_t{bit(position) ? 1U : 0U} << position;
  return static_cast<T>(result);
}

template <class T>
void check_fields() {
  static constexpr unsigned width = 8 * sizeof(T);
  using Signed = std::make_signed_t<T>;
  const std::string bits = concatenate(".b", width);
  const auto length_of = [](T value) {
    uint32_t length = 0;
    for (; value != 0; value /= 2) ++length;
    return length;
  };
  check("popc" + bits, [](T a) -> uint32_t { return __builtin_popcountll(a); });
  check("clz" + bits, [&](T a) { return width - length_of(a); });
  check("bfind" + suffix<T>(), [&](T a) { return length_of(a) - 1; });
  check("bfind.shiftamt" + suffix<T>(), [&](T a) { return a == 0 ? ~0U : width - length_of(a); });
  check("bfind" + suffix<Signed>(), [&](Signed a) { return length_of(a < 0 ? ~a : a) - 1; });
  check("brev" + bits, [](T a) { return from_each_bit<T>([&](unsigned bit) { return a >> (width - 1 - bit) & 1; }); });
  for (const bool is_signed : {false, true}) {
    check("bfe" + (is_signed ? suffix<Signed>() : suffix<T>()), [&](T a, Count start, Count count) {
      const unsigned length = count.value % 256;
      return from_each_bit<T>([&](unsigned bit) {
        const unsigned from = start.value % 256 + std::min(bit, length - 1);
        if (length == 0 || (!is_signed && (bit >= length || from >= width))) return false;
        return (a >> std::min(from, width - 1) & 1) != 0;
      });
    });
  }
  check("bfi" + bits, [](T a, T b, Count start, Count count) {
    const unsigned first = start.value % 256;
    return from_each_bit<T>([&](unsigned bit) {
      return (bit >= first && bit - first < count.value % 256 ? a >> (bit - first) : b >> bit) & 1;
    });
  });
}

template <class To, class From>
void check_conversion() {
  check("cvt" + suffix<To>() + suffix<From>(), [](From a) { return static_cast<To>(a); });
  check("cvt.sat" + suffix<To>() + suffix<From>(), [](From a) -> To {
    return std::clamp<Exact>(a, std::numeric_limits<To>::min(), std::numeric_limits<To>::max());
  });
}

}  // namespace

TEST_CASE("integer arithmetic in each width and signedness") {
  check_arithmetic<int16_t>();
  check_arithmetic<uint16_t>();
  check_arithmetic<int32_t>();
  check_arithmetic<uint32_t>();
  check_arithmetic<int64_t>();
  check_arithmetic<uint64_t>();
}

TEST_CASE("wide, saturating, 24-bit and packed products") {
  check("mul.wide.s16", [](int16_t a, int16_t b) { return int32_t{a} * b; });
  check("mul.wide.u16", [](uint16_t a, uint16_t b) { return uint32_t{a} * b; });
  check("mul.wide.s32", [](int32_t a, int32_t b) { return int64_t{a} * b; });
  check("mul.wide.s32 d, a, 8;", [](int32_t a) { return int64_t{a} * 8; });
  check("mul.wide.u16 d, a, 1024;", [](uint16_t a) { return uint32_t{a} * 1024; });
  check("mad.wide.u32", [](uint32_t a, uint32_t b, uint64_t c) { return uint64_t{a} * b + c; });
  check("add.sat.s32",
        [](int32_t a, int32_t b) -> int32_t { return std::clamp<int64_t>(int64_t{a} + b, INT32_MIN, INT32_MAX); });
  check("sub.sat.s32",
        [](int32_t a, int32_t b) -> int32_t { return std::clamp<int64_t>(int64_t{a} - b, INT32_MIN, INT32_MAX); });
  check("mul24.lo.s32",
        [](uint32_t a, uint32_t b) -> int32_t { return int64_t{int32_t(a << 8) / 256} * (int32_t(b << 8) / 256); });
  check("mad24.hi.u32", [](uint32_t a, uint32_t b, uint32_t c) -> uint32_t {
    return (uint64_t{a & 0xffffff} * (b & 0xffffff) >> 16) + c;
  });
  check("dp4a.s32.u32", [](uint32_t a, uint32_t b, uint32_t c) {
    for (int shift = 0; shift < 32; shift += 8) c += int8_t(a >> shift) * uint8_t(b >> shift);
    return c;
  });
  check("dp2a.hi.u32.s32", [](uint32_t a, uint32_t b, uint32_t c) {
    return c + uint16_t(a) * int8_t(b >> 16) + uint16_t(a >> 16) * int8_t(b >> 24);
  });
}

TEST_CASE("carries chain 32-bit operations into 64-bit ones") {
  const auto halves = [](const char* steps) {
    return concatenate("mov.b64 {%r2, %r3}, a; mov.b64 {%r4, %r5}, b;", steps, "mov.b64 d, {%r6, %r7};");
  };
  check(halves("add.cc.u32 %r6, %r2, %r4; addc.u32 %r7, %r3, %r5;"), [](uint64_t a, uint64_t b) { return a + b; });
  check(halves("sub.cc.u32 %r6, %r2, %r4; subc.cc.u32 %r7, %r3, %r5;"), [](uint64_t a, uint64_t b) { return a - b; });
  check(halves("mad.lo.cc.u32 %r6, %r2, %r3, %r4; madc.hi.u32 %r7, %r2, %r3, %r5;"),
        [](uint64_t a, uint64_t b) { return (a & 0xffffffff) * (a >> 32) + b; });
  check("sub.cc.u32 d, a, b; addc.u32 d, 0, 0;", [](uint32_t a, uint32_t b) -> uint32_t { return a >= b; });
  check("add.cc.u64 d, a, b; addc.u64 d, 0, 0;", [](uint64_t a, uint64_t b) -> uint64_t { return a + b < a; });
}

TEST_CASE("bit fields, funnel shifts and byte permutations") {
  check_fields<uint32_t>();
  check_fields<uint64_t>();
  check("shf.l.wrap.b32 d, a, a, b;",
        [](uint32_t a, Count b) { return a << b.value % 32 | a >> (32 - b.value % 32) % 32; });
  check("shf.r.clamp.b32", [](uint32_t a, uint32_t b, Count c) {
    return c.value == 0 ? a : c.value >= 32 ? b : a >> c.value | b << (32 - c.value);
  });
  check("prmt.b32 d, a, 0, 0x0123;", [](uint32_t a) { return __builtin_bswap32(a); });
  check("prmt.b32 d, a, b, 0xcc41;",
        [](uint32_t a, uint32_t b) -> uint32_t { return int8_t(b) * 256 | (a >> 8 & 0xff); });
  check("prmt.b32.f4e",
        [](uint32_t a, uint32_t b, uint32_t c) -> uint32_t { return (uint64_t{b} << 32 | a) >> 8 * (c % 4); });
  check("lop3.b32 d, a, b, c, 0xca;", [](uint32_t a, uint32_t b, uint32_t c) { return (a & b) | (~a & c); });
  check("bmsk.clamp.b32", [](Count a, Count b) {
    return from_each_bit<uint32_t>([&](unsigned bit) { return bit >= a.value && bit - a.value < b.value; });
  });
  check("szext.wrap.s32 d, a, 8;", [](uint32_t a) -> int32_t { return int8_t(a) * 1; });
  check("fns.b32 d, a, 0, 2;", [](uint32_t a) -> uint32_t { return __builtin_ffs(a & (a - 1)) - 1; });
  check("fns.b32 d, a, 31, -1;", [](uint32_t a) { return a == 0 ? ~0U : 31U - __builtin_clz(a); });
  check("{ .reg .b16 w, x, y, z; mov.b64 {w, x, y, z}, a; mov.b32 d, {z, x}; }",
        [](uint64_t a) -> uint32_t { return a >> 48 | (a & 0xffff0000); });
}

TEST_CASE("the parts of a word are computed on their own") {
  const auto byte = [](uint32_t word, int part) -> int { return uint8_t(word >> 8 * part); };
  const auto half = [](uint32_t word, int part) -> int { return int16_t(word >> 16 * part); };
  const auto halves = [](int low, int high) { return uint32_t(high) << 16 | uint16_t(low); };
  check("vabsdiff4.u32.u32.u32.add", [=](uint32_t a, uint32_t b, uint32_t c) {
    for (int part = 0; part < 4; ++part) c += std::abs(byte(a, part) - byte(b, part));
    return c;
  });
  check("vsub2.s32.s32.s32.sat", [=](uint32_t a, uint32_t b, uint32_t) {
    const auto clamped = [=](int part) { return std::clamp(half(a, part) - half(b, part), -32768, 32767); };
    return halves(clamped(0), clamped(1));
  });
  check("vavrg2.s32.s32.s32", [=](uint32_t a, uint32_t b, uint32_t) {
    const auto mean = [=](int part) { return int(std::lround((half(a, part) + half(b, part)) / 2.0)); };
    return halves(mean(0), mean(1));
  });
  check("vadd4.u32.u32.u32.sat d.b1, a.b3270, b, c;", [=](uint32_t, uint32_t b, uint32_t c) {
    return (c & 0xffff00ff) | std::min(255, byte(b, 3) + byte(b, 1)) << 8;
  });
  check("vset2.s32.s32.ge",
        [=](uint32_t a, uint32_t b, uint32_t) { return halves(half(a, 0) >= half(b, 0), half(a, 1) >= half(b, 1)); });
  check("add.u16x2", [=](uint32_t a, uint32_t b) { return halves(half(a, 0) + half(b, 0), half(a, 1) + half(b, 1)); });
  check("min.s16x2.relu", [=](uint32_t a, uint32_t b) {
    return halves(std::max(0, std::min(half(a, 0), half(b, 0))), std::max(0, std::min(half(a, 1), half(b, 1))));
  });
  check("max.s32.relu", [](int32_t a, int32_t b) { return std::max({a, b, 0}); });
}

TEST_CASE("predicates combine") {
  check("and.pred", [](bool a, bool b) { return a && b; });
  check("or.pred", [](bool a, bool b) { return a || b; });
  check("xor.pred", [](bool a, bool b) { return a != b; });
  check("not.pred", [](bool a) { return !a; });
  check("mov.pred d, -1;", [](bool) { return true; });
  check("setp.hi.and.u32 d, a, b, !c;", [](uint32_t a, uint32_t b, bool c) { return a > b && !c; });
  check("setp.lt.or.s32 %p1|d, a, b, c;", [](int32_t a, int32_t b, bool c) { return a >= b || c; });
  check("set.le.u32.s64", [](int64_t a, int64_t b) { return a <= b ? ~0U : 0U; });
  check("slct.u64.s32", [](uint64_t a, uint64_t b, int32_t c) { return c >= 0 ? a : b; });
}

TEST_CASE("conversions between integers truncate, extend or saturate") {
  check_conversion<int64_t, int32_t>();
  check_conversion<uint64_t, int16_t>();
  check_conversion<int64_t, uint32_t>();
  check_conversion<uint32_t, int64_t>();
  check_conversion<int32_t, uint64_t>();
  check_conversion<int32_t, int16_t>();
  check_conversion<uint16_t, int32_t>();
  check_conversion<int16_t, uint64_t>();
  // Registers wider than the types
  check("cvt.s32.s8", [](uint32_t a) -> int32_t { return int8_t(a) * 1; });
  check("cvt.s16.u32", [](uint32_t a) -> int32_t { return int16_t(a); });
  check("cvt.s64.s32", [](uint64_t a) -> int64_t { return int32_t(a); });
}

}  // namespace heddle::simt::test
