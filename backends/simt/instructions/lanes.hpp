// Makes a handler for a whole warp out of a function of one lane's values. All 32 lanes are computed, in a loop without
// branches that the compiler vectorizes, and the result is blended in under the mask; so the function must be safe on
// the junk that inactive lanes hold.
#pragma once

#include <array>
#include <cstring>
#include <type_traits>
#include <utility>

#include "heddle/backends/simt/decode/decoder.hpp"
#include "heddle/backends/simt/execute/warp.hpp"

// Before a loop in which no lane reads what another writes.
#if defined(__clang__)
#define HEDDLE_INDEPENDENT_LANES _Pragma("clang loop vectorize(assume_safety)")
#else
#define HEDDLE_INDEPENDENT_LANES _Pragma("GCC ivdep")
#endif

namespace heddle::simt {

using std::int16_t, std::int32_t, std::int64_t, std::int8_t, std::uint16_t, std::uint32_t, std::uint64_t, std::uint8_t;

template <class T>
T from_bits(uint64_t bits) {
  T value;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

template <class T>
uint64_t to_bits(T value) {
  uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  return bits;
}

constexpr uint64_t low_bits(unsigned count) { return count >= 64 ? ~uint64_t{0} : (uint64_t{1} << count) - 1; }

// The value that the low bits stand for, extended to 64 bits as the type says.
constexpr uint64_t extend(uint64_t bits, Type type) {
  const bool negative = type.is_signed() && (bits >> (type.width() - 1) & 1) != 0;
  return negative ? bits | ~low_bits(type.width()) : bits & low_bits(type.width());
}

inline constexpr std::array<Mask, warp_size> lane_bits = [] {
  std::array<Mask, warp_size> bits{};
  for (int lane = 0; lane < warp_size; ++lane) bits[lane] = lane_bit(lane);
  return bits;
}();

// All ones if the lane is in the mask. A table stands in for a shift by the lane, which SSE2 cannot vectorize.
inline Mask lane_select(Mask mask, int lane) { return (mask & lane_bits[lane]) != 0 ? all_lanes : 0; }

// lane_select for all lanes.
inline void expand(Mask mask, uint32_t* selectors) {
  for (int lane = 0; lane < warp_size; ++lane) selectors[lane] = lane_select(mask, lane);
}
void expand(Mask mask, uint64_t* selectors);

// How a register keeps a T.
template <class T>
using Stored =
    std::conditional_t<std::is_floating_point_v<T>, T, std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>>;

template <class T>
constexpr Type type_of() {
  if (std::is_same_v<T, bool>) return predicate_type;
  if (std::is_floating_point_v<T>) return {Type::real, sizeof(T)};
  return {std::is_signed_v<T> ? Type::signed_integer : Type::unsigned_integer, sizeof(T)};
}

template <class T>
class Source {
 public:
  Source(const Warp& warp, const Operand& operand) : values_(warp.values<Stored<T>>(operand)) {}
  T operator[](int lane) const { return static_cast<T>(values_[lane]); }

 private:
  const Stored<T>* values_;
};

template <>
class Source<bool> {
 public:
  Source(const Warp& warp, const Operand& operand) : mask_(warp.predicate(operand)) {}
  bool operator[](int lane) const { return (mask_ & lane_bits[lane]) != 0; }

 private:
  Mask mask_;
};

// A path keeps its mask for many instructions, so the warp remembers the last one that was expanded.
inline const uint64_t* wide_selectors(Warp& warp, Mask mask) {
  if (mask != warp.expanded_mask) expand(warp.expanded_mask = mask, warp.selectors.data());
  return warp.selectors.data();
}

void blend(Warp& warp, const Operand& result, const uint32_t* values, Mask mask);
void blend(Warp& warp, const Operand& result, const uint64_t* values, Mask mask);

// Sets an operand's active lanes to value(lane).
template <class T, class Value>
[[gnu::always_inline]] inline void assign(Warp& warp, const Operand& operand, Mask mask, Value value) {
  if constexpr (std::is_same_v<T, bool>) {
    Mask bits = 0;
#pragma GCC unroll 8
    for (int lane = 0; lane < warp_size; ++lane) bits |= lane_bits[lane] & (value(lane) ? all_lanes : 0);
    warp.set_predicate(operand, mask, bits);
  } else {
    using Bits = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;
    alignas(64) Stored<T> scratch[warp_size];
    if (operand.transient) mask = all_lanes;
    Stored<T>* results = mask == all_lanes ? warp.values<Stored<T>>(operand) : scratch;
    // A result may be a source too, but then lane for lane.
    HEDDLE_INDEPENDENT_LANES
    for (int lane = 0; lane < warp_size; ++lane) results[lane] = static_cast<Stored<T>>(static_cast<T>(value(lane)));
    if (mask != all_lanes) blend(warp, operand, reinterpret_cast<const Bits*>(scratch), mask);
  }
}

template <class Result, class... Sources, class Operation, std::size_t... index>
[[gnu::always_inline]] inline void apply(const Operation& operation, Warp& warp, const Instruction& instruction,
                                         Mask mask, std::index_sequence<index...>) {
  [&](const Source<Sources>... sources) __attribute__((always_inline)) {
    assign<Result>(warp, instruction.operands[0], mask, [&](int lane) { return operation(sources[lane]...); });
  }
  (Source<Sources>(warp, instruction.operands[index + 1])...);
}

// The operation is a lambda without captures.
template <class Result, class... Sources, class Operation>
Handler vectorized(Operation operation) {
  static_assert(std::is_empty_v<Operation>);
  static const Operation kept = operation;
  return [](Warp& warp, const Instruction& instruction, Mask mask) {
    apply<Result, Sources...>(kept, warp, instruction, mask, std::index_sequence_for<Sources...>());
  };
}

// Binds the usual operands and sets the handler. Always true, for `return compute<...>(...)`.
template <class Result, class... Sources, class Operation>
bool compute(Decoder& decoder, Operation operation) {
  decoder.bind(type_of<Result>(), {type_of<Sources>()...});
  decoder.instruction.run = vectorized<Result, Sources...>(operation);
  return true;
}

// Calls visit with a zero of the C++ type that stands for an integer type of 16 bits or more.
template <class Visitor>
bool with_integer(Type type, Visitor visit) {
  if (type.bytes == 2) return type.is_signed() ? visit(int16_t{}) : visit(uint16_t{});
  if (type.bytes == 4) return type.is_signed() ? visit(int32_t{}) : visit(uint32_t{});
  return type.bytes == 8 && (type.is_signed() ? visit(int64_t{}) : visit(uint64_t{}));
}

// For operations whose low bits depend neither on the sign nor on the bits above them.
template <class Visitor>
bool with_word(Type type, Visitor visit) {
  return type.bytes == 8 ? visit(uint64_t{}) : visit(uint32_t{});
}

template <class Visitor>
bool with_real(Type type, Visitor visit) {
  return type.bytes == 8 ? visit(double{}) : visit(float{});
}

template <class Visitor>
[[gnu::always_inline]] inline void for_each_lane(Mask mask, Visitor visit) {
  if (mask == all_lanes) {
#pragma GCC unroll 8
    for (int lane = 0; lane < warp_size; ++lane) visit(lane);
  } else {
    for (const int lane : lanes_of(mask)) visit(lane);
  }
}

}  // namespace heddle::simt
