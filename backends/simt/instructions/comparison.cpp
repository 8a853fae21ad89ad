// setp and set. The plain form of setp, which is nearly every one, has a handler for each type and relation. The rest
// (a second result, a third operand, .ftz, 16-bit reals) ask which of four outcomes holds, and look that up in a mask.
#include "heddle/backends/simt/instructions/rounding.hpp"

namespace heddle::simt {
namespace {

constexpr uint32_t less = 1, equal = 2, greater = 4, unordered = 8;

constexpr std::pair<std::string_view, uint32_t> relations[] = {{"eq", equal},
                                                               {"ne", less | greater},
                                                               {"lt", less},
                                                               {"le", less | equal},
                                                               {"gt", greater},
                                                               {"ge", greater | equal},
                                                               {"lo", less},
                                                               {"ls", less | equal},
                                                               {"hi", greater},
                                                               {"hs", greater | equal},
                                                               {"equ", equal | unordered},
                                                               {"neu", less | greater | unordered},
                                                               {"ltu", less | unordered},
                                                               {"leu", less | equal | unordered},
                                                               {"gtu", greater | unordered},
                                                               {"geu", greater | equal | unordered},
                                                               {"num", less | equal | greater},
                                                               {"nan", unordered}};

enum Combination : uint32_t { alone, conjunction, disjunction, exclusion };

// Instruction::target holds the outcomes that make it true; `elements` the combination.
bool holds(const Instruction& instruction, uint64_t a, uint64_t b) {
  const Type type = instruction.source_type;
  const auto outcome = [](auto x, auto y) { return x < y ? less : x > y ? greater : x == y ? equal : unordered; };
  const bool flush = (instruction.mode & flushes) != 0;
  const uint32_t found = !type.is_integer() ? outcome(widen(a, type, flush), widen(b, type, flush))
                         : type.is_signed()
                             ? outcome(from_bits<int64_t>(extend(a, type)), from_bits<int64_t>(extend(b, type)))
                             : outcome(extend(a, type), extend(b, type));
  return (found & instruction.target) != 0;
}

bool combine(const Instruction& instruction, bool value, bool other) {
  const bool results[] = {value, value && other, value || other, value != other};
  return results[instruction.elements];
}

bool is_pair(Type type) { return type.is_small_real() && type.bytes == 4; }

// The operands are two results and three sources.
void run_general_setp(Warp& warp, const Instruction& instruction, Mask mask) {
  const auto& operands = instruction.operands;
  for (const int lane : lanes_of(mask)) {
    const uint64_t a = warp.read(operands[2], lane);
    const uint64_t b = warp.read(operands[3], lane);
    const bool other = instruction.elements != alone && warp.read(operands[4], lane) != 0;
    const bool first = holds(instruction, a, b);
    const bool second = is_pair(instruction.source_type) ? holds(instruction, a >> 16, b >> 16) : !first;
    warp.write(operands[0], lane, combine(instruction, first, other));
    warp.write(operands[1], lane, combine(instruction, second, other));
  }
}

uint64_t evaluate_set(const Instruction& instruction, const uint64_t* in) {
  const uint64_t truth = instruction.type.is_integer() ? ~uint64_t{0} : narrow(1, instruction.type);
  const auto result = [&](unsigned shift) {
    return combine(instruction, holds(instruction, in[0] >> shift, in[1] >> shift), in[2] != 0) ? truth : 0;
  };
  return is_pair(instruction.source_type) ? (result(0) & 0xffff) | result(16) << 16 : result(0);
}

enum class Test { below, at_most, same, apart, ordered };

// The other relations are these with the sources swapped or the result inverted (Instruction::mode).
template <class T, Test test>
void run_setp(Warp& warp, const Instruction& instruction, Mask mask) {
  const Source<T> a(warp, instruction.operands[1]), b(warp, instruction.operands[2]);
  assign<bool>(warp, instruction.operands[0], mask, [=](int lane) {
    if constexpr (test == Test::below) return a[lane] < b[lane];
    if constexpr (test == Test::at_most) return a[lane] <= b[lane];
    if constexpr (test == Test::same) return a[lane] == b[lane];
    if constexpr (test == Test::apart) return std::islessgreater(a[lane], b[lane]);
    if constexpr (test == Test::ordered) return !std::isunordered(a[lane], b[lane]);
  });
  *warp.values<Mask>(instruction.operands[0]) ^= mask & instruction.mode;
}

template <class T>
bool choose_setp(Instruction& instruction) {
  uint32_t outcomes = instruction.target;
  const uint32_t possible = less | equal | greater | (std::is_integral_v<T> ? 0 : unordered);
  const bool inverts = std::is_integral_v<T> ? __builtin_popcount(outcomes) == 2 : (outcomes & unordered) != 0;
  if (inverts) outcomes = possible & ~outcomes;
  instruction.mode = inverts ? all_lanes : 0;
  if ((outcomes & (less | greater)) == greater) {
    std::swap(instruction.operands[1], instruction.operands[2]);
    outcomes ^= less | greater;
  }
  if (outcomes == less) instruction.run = run_setp<T, Test::below>;
  if (outcomes == equal) instruction.run = run_setp<T, Test::same>;
  if constexpr (std::is_floating_point_v<T>) {
    if (outcomes == (less | equal)) instruction.run = run_setp<T, Test::at_most>;
    if (outcomes == (less | greater)) instruction.run = run_setp<T, Test::apart>;
    if (outcomes == (less | equal | greater)) instruction.run = run_setp<T, Test::ordered>;
  }
  return instruction.run != nullptr;
}

}  // namespace

bool decode_comparison(Decoder& decoder) {
  if (!decoder.is_one_of({"setp", "set"})) return false;
  Instruction& instruction = decoder.instruction;
  instruction.type = decoder.is("set") ? decoder.take_type() : predicate_type;
  const Type type = instruction.source_type = decoder.take_type();
  for (const auto& [name, outcomes] : relations) {
    if (instruction.target == 0 && decoder.take(name)) instruction.target = outcomes;
  }
  decoder.require(instruction.target != 0 && !type.is_predicate());
  instruction.elements = 1 + decoder.take_one_of({"and", "or", "xor"});
  instruction.mode = decoder.take("ftz") ? flushes : 0;
  decoder.description.category = type.is_integer() ? Category::integer
                                 : type.bytes == 8 ? Category::f64
                                                   : Category::f32;
  decoder.expect_arguments(instruction.elements == alone ? 3 : 4);

  const bool plain = decoder.is("setp") && instruction.elements == alone && instruction.mode == 0 &&
                     !type.is_small_real() && decoder.argument(0).kind != ptx::Argument::Kind::pair;
  if (plain) {
    decoder.bind(predicate_type, {type, type});
    const auto choose = [&](auto zero) { return choose_setp<decltype(zero)>(instruction); };
    return type.is_real() ? with_real(type, choose) : with_integer(type, choose);
  }
  if (decoder.is("set")) {
    decoder.require(!instruction.type.is_predicate());
    decoder.result(decoder.argument(0), instruction.type);
    decoder.lane_by_lane(evaluate_set);
  } else {
    decoder.result_pair(decoder.argument(0), predicate_type, predicate_type);
    instruction.run = run_general_setp;
  }
  decoder.source(decoder.argument(1), type);
  decoder.source(decoder.argument(2), type);
  if (instruction.elements != alone) decoder.source(decoder.argument(3), predicate_type);
  return true;
}

}  // namespace heddle::simt
