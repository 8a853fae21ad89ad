// f32 and f64 arithmetic. Rounding to nearest runs on the host's vector unit; other modes, .ftz and .sat go a lane at a
// time. Approximate instructions are computed in double and rounded, which is within the error that PTX allows them
// but not bit for bit what a GPU gives.
#include "heddle/backends/simt/instructions/rounding.hpp"

namespace heddle::simt {
namespace {

enum class Operation : uint32_t {
  add,
  subtract,
  multiply,
  divide,
  minimum,
  maximum,
  copy_sign,
  fused,
  absolute,
  negate,
  reciprocal,
  root,
  reciprocal_root,
  sine,
  cosine,
  logarithm,
  exponential,
  hyperbolic_tangent
};

constexpr std::pair<std::string_view, Operation> operations[] = {{"add", Operation::add},
                                                                 {"sub", Operation::subtract},
                                                                 {"mul", Operation::multiply},
                                                                 {"div", Operation::divide},
                                                                 {"min", Operation::minimum},
                                                                 {"max", Operation::maximum},
                                                                 {"copysign", Operation::copy_sign},
                                                                 {"fma", Operation::fused},
                                                                 {"mad", Operation::fused},
                                                                 {"abs", Operation::absolute},
                                                                 {"neg", Operation::negate},
                                                                 {"rcp", Operation::reciprocal},
                                                                 {"sqrt", Operation::root},
                                                                 {"rsqrt", Operation::reciprocal_root},
                                                                 {"sin", Operation::sine},
                                                                 {"cos", Operation::cosine},
                                                                 {"lg2", Operation::logarithm},
                                                                 {"ex2", Operation::exponential},
                                                                 {"tanh", Operation::hyperbolic_tangent}};

constexpr uint32_t keeps_nan = first_free_mode_bit;
constexpr uint32_t is_approximate = 2 * first_free_mode_bit;

template <class T>
T evaluate(const Instruction& instruction, T a, T b, T c) {
  const auto operation = static_cast<Operation>(instruction.target);
  switch (operation) {
    case Operation::add:
      return a + b;
    case Operation::subtract:
      return a - b;
    case Operation::multiply:
      return a * b;
    case Operation::divide:
      // The fast division multiplies by a reciprocal, which is zero for a divisor above 2^126.
      return (instruction.mode & is_approximate) != 0 && std::fabs(b) > 0x1p126 ? a * std::copysign(T{0}, b) : a / b;
    case Operation::minimum:
    case Operation::maximum:
      if ((instruction.mode & keeps_nan) != 0 && std::isunordered(a, b)) return a + b;
      return operation == Operation::minimum ? minimum(a, b) : maximum(a, b);
    case Operation::copy_sign:
      return std::copysign(b, a);
    case Operation::fused:
      return std::fma(a, b, c);
    case Operation::absolute:
      return std::fabs(a);
    case Operation::negate:
      return -a;
    case Operation::reciprocal:
      return 1 / a;
    case Operation::root:
      return std::sqrt(a);
    case Operation::reciprocal_root:
      return 1 / std::sqrt(double{a});
    case Operation::sine:
      return std::sin(double{a});
    case Operation::cosine:
      return std::cos(double{a});
    case Operation::logarithm:
      return std::log2(double{a});
    case Operation::exponential:
      return std::exp2(double{a});
    default:
      return std::tanh(double{a});
  }
}

template <class T>
uint64_t evaluate_lane(const Instruction& instruction, const uint64_t* in) {
  const bool flush = (instruction.mode & flushes) != 0;
  const auto source = [&](int index) { return flush ? flushed(from_bits<T>(in[index])) : from_bits<T>(in[index]); };
  const HostRounding host(rounding_of(instruction));
  const volatile T a = source(0), b = source(1), c = source(2);
  const volatile T rounded = evaluate<T>(instruction, a, b, c);
  const T result = flush ? flushed<T>(rounded) : rounded;
  return to_bits((instruction.mode & saturates) != 0 ? saturated(result) : result);
}

// The first guess of the f64 routines, which reads and writes only the upper word.
uint64_t evaluate_upper_word(const Instruction& instruction, const uint64_t* in) {
  const uint64_t upper[3] = {in[0] & ~low_bits(32)};
  return evaluate_lane<double>(instruction, upper) & ~low_bits(32);
}

// Double has more than twice the digits of these formats, so rounding twice does no harm. A fused result need not fit
// in a double; it is made odd if it is inexact, which keeps it on the right side of a tie.
uint64_t evaluate_small(const Instruction& instruction, const uint64_t* in) {
  const bool flush = (instruction.mode & flushes) != 0;
  uint64_t packed = 0;
  for (unsigned shift = 0; shift < instruction.type.width(); shift += 16) {
    const auto source = [&](int index) { return widen(in[index] >> shift, instruction.type, flush); };
    double result = evaluate(instruction, source(0), source(1), source(2));
    if (static_cast<Operation>(instruction.target) == Operation::fused && std::isfinite(result)) {
      const double product = source(0) * source(1);
      const double part = result - product;
      const double lost = (product - (result - part)) + (source(2) - part);
      if (lost != 0 && to_bits(result) % 2 == 0) result = std::nextafter(result, lost * INFINITY);
    }
    if ((instruction.mode & saturates) != 0) result = saturated(result);
    if ((instruction.mode & rectifies) != 0 && result <= 0) result = 0;
    packed |= narrow(result, instruction.type, Rounding::nearest, flush) << shift;
  }
  return packed;
}

template <class T>
[[gnu::always_inline]] inline void fuse(Warp& warp, const Instruction& instruction, Mask mask) {
  const Source<T> a(warp, instruction.operands[1]), b(warp, instruction.operands[2]), c(warp, instruction.operands[3]);
  assign<T>(warp, instruction.operands[0], mask, [=](int lane) { return std::fma(a[lane], b[lane], c[lane]); });
}

// A build for any x86 would otherwise call the C library for each lane of the commonest arithmetic instruction.
#if defined(__x86_64__) && !defined(__FMA__)
template <class T>
[[gnu::target("fma")]] void fuse_in_hardware(Warp& warp, const Instruction& instruction, Mask mask) {
  fuse<T>(warp, instruction, mask);
}

template <class T>
Handler fused_handler() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("fma")) return fuse_in_hardware<T>;
  return [](Warp& warp, const Instruction& instruction, Mask mask) { fuse<T>(warp, instruction, mask); };
}
#else
template <class T>
Handler fused_handler() {
  return [](Warp& warp, const Instruction& instruction, Mask mask) { fuse<T>(warp, instruction, mask); };
}
#endif

template <class T>
Handler vector_handler(Operation operation) {
  switch (operation) {
    case Operation::add:
      return vectorized<T, T, T>([](T a, T b) { return a + b; });
    case Operation::subtract:
      return vectorized<T, T, T>([](T a, T b) { return a - b; });
    case Operation::multiply:
      return vectorized<T, T, T>([](T a, T b) { return a * b; });
    case Operation::divide:
      return vectorized<T, T, T>([](T a, T b) { return a / b; });
    case Operation::minimum:
      return vectorized<T, T, T>([](T a, T b) { return minimum(a, b); });
    case Operation::maximum:
      return vectorized<T, T, T>([](T a, T b) { return maximum(a, b); });
    case Operation::fused:
      return fused_handler<T>();
    case Operation::absolute:
      return vectorized<T, T>([](T a) { return std::fabs(a); });
    case Operation::negate:
      return vectorized<T, T>([](T a) { return -a; });
    case Operation::reciprocal:
      return vectorized<T, T>([](T a) { return 1 / a; });
    case Operation::root:
      return vectorized<T, T>([](T a) { return std::sqrt(a); });
    default:
      return nullptr;
  }
}

void decode_class_test(Decoder& decoder, Type type) {
  const int test = decoder.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  decoder.require(test >= 0 && type.is_real());
  decoder.instruction.mode = test;
  decoder.lane_by_lane(predicate_type, {type}, [](const Instruction& self, const uint64_t* in) -> uint64_t {
    const int found =
        self.type.bytes == 4 ? std::fpclassify(from_bits<float>(in[0])) : std::fpclassify(from_bits<double>(in[0]));
    // PTX counts zero as normal.
    const bool answers[] = {
        found != FP_INFINITE && found != FP_NAN, found == FP_INFINITE, found != FP_NAN, found == FP_NAN,
        found == FP_NORMAL || found == FP_ZERO,  found == FP_SUBNORMAL};
    return answers[self.mode];
  });
}

}  // namespace

bool decode_real(Decoder& decoder) {
  const std::optional<Type> named = decoder.peek_type();
  if (!named || (!named->is_real() && !named->is_small_real())) return false;
  Instruction& instruction = decoder.instruction;
  const Type type = instruction.type = decoder.take_type();
  decoder.description.category = type.bytes == 8 ? Category::f64 : Category::f32;
  if (decoder.is("testp")) {
    decode_class_test(decoder, type);
    return true;
  }
  std::optional<Operation> operation;
  for (const auto& [name, meaning] : operations) {
    if (decoder.is(name)) operation = meaning;
  }
  if (!operation) return false;
  instruction.target = static_cast<uint32_t>(*operation);
  if (*operation < Operation::fused) {
    decoder.bind(type, {type, type});
  } else {
    *operation == Operation::fused ? decoder.bind(type, {type, type, type}) : decoder.bind(type, {type});
  }
  const bool approximate = decoder.take("approx");
  decoder.take("full");
  instruction.mode = take_real_modifiers(decoder) | (decoder.take("NaN") ? keeps_nan : 0) |
                     (approximate && *operation == Operation::divide ? is_approximate : 0);
  if (type.is_small_real()) {
    decoder.require(rounding_of(instruction) == Rounding::nearest);
    if (decoder.take("relu")) instruction.mode |= rectifies;
    decoder.needs_architecture(type.kind == Type::half ? 53 : 80);
    decoder.lane_by_lane(evaluate_small);
    return true;
  }
  if (instruction.mode == 0)
    instruction.run = type.bytes == 8 ? vector_handler<double>(*operation) : vector_handler<float>(*operation);
  if (instruction.run != nullptr) return true;
  const bool coarse = approximate && instruction.mode == flushes;
  decoder.lane_by_lane(type.bytes == 4 ? evaluate_lane<float> : coarse ? evaluate_upper_word : evaluate_lane<double>);
  return true;
}

}  // namespace heddle::simt
