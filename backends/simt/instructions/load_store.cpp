// ld and st. Their operands are the address and then the values. One thread runs at a time and memory is never stale,
// so orderings, scopes and cache hints change nothing, except that they mark a load as one that may be polling.
#include "heddle/backends/simt/decode/symbols.hpp"
#include "heddle/backends/simt/execute/fresh.hpp"
#include "heddle/backends/simt/instructions/memory_modifiers.hpp"

namespace heddle::simt {
namespace {

// From about here, a straight run over all 32 costs less than a loop whose end the host cannot predict.
constexpr int lanes_worth_reading_all = 16;

template <class Register>
bool has_fresh_lane(const Register* values) {
  const auto* words = reinterpret_cast<const uint32_t*>(values);
  uint32_t found = 0;
  for (unsigned word = 0; word < warp_size * sizeof(Register) / 4; ++word) found |= words[word] == fresh_word ? ~0U : 0;
  return found != 0;
}

template <class T>
[[gnu::noinline]] void find_suspects(Warp& warp, const Instruction& instruction, Mask mask, const Located& located) {
  for (unsigned element = 0; element < instruction.elements; ++element) {
    for (const int lane : lanes_of(mask)) {
      const uint64_t address = located.address(lane) + element * sizeof(T);
      if (looks_fresh(located.at<T>(lane) + element) && is_fresh(warp, instruction, address)) {
        note_suspect(warp, instruction, instruction.operands[1 + element], lane, address);
      }
    }
  }
}

[[gnu::noinline]] void note_polling_load(Warp& warp, const Instruction& instruction, Mask mask,
                                         const Located& located) {
  uint64_t digest = 0;
  for (const int lane : lanes_of(mask)) {
    digest = mix(digest, located.address(lane));
    for (unsigned element = 0; element < instruction.elements; ++element) {
      digest = mix(digest, warp.read(instruction.operands[1 + element], lane));
    }
  }
  note_poll(warp, instruction, mask, digest);
}

template <class T, class Register>
void load(Warp& warp, const Instruction& instruction, Mask mask) {
  Located located;
  locate(warp, instruction, mask, sizeof(T) * instruction.elements, located);
  const bool worth_all = !located.scattered && count_lanes(mask) >= lanes_worth_reading_all;
  bool fresh = false;
  for (unsigned element = 0; element < instruction.elements; ++element) {
    const Operand& result = instruction.operands[1 + element];
    Register* results = warp.values<Register>(result);
    const std::uintptr_t host = located.host + element * sizeof(T);
    const auto read = [&](int lane) {
      const std::uintptr_t place = host + located.offsets[lane];
      // Lanes that each walk along their own row are too many streams for the host to notice.
      __builtin_prefetch(reinterpret_cast<const void*>(place + sizeof(Line)));
      results[lane] =
          *reinterpret_cast<const T*>(place);  // NOLINT(bugprone-signed-char-misuse): ld.s8 extends the sign
      return reinterpret_cast<const T*>(place);
    };
    if (sizeof(T) >= 4 && (mask == all_lanes || (worth_all && result.transient))) {
      for_each_lane(all_lanes, read);
      fresh |= has_fresh_lane(results);
    } else {
      for (const int lane : lanes_of(mask)) fresh |= looks_fresh(read(lane));
    }
  }
  if (fresh) find_suspects<T>(warp, instruction, mask, located);
  if (instruction.polls) note_polling_load(warp, instruction, mask, located);
}

// A kernel's parameter by name: the same for all lanes, and checked when it was decoded.
template <class T, class Register>
void load_parameter(Warp& warp, const Instruction& instruction, Mask mask) {
  const std::byte* parameter = reinterpret_cast<std::byte*>(warp.grid->parameters.data()) + instruction.displacement;
  for (unsigned element = 0; element < instruction.elements; ++element) {
    const Register value = reinterpret_cast<const T*>(parameter)[element];  // NOLINT(bugprone-signed-char-misuse)
    assign<Register>(warp, instruction.operands[1 + element], mask, [value](int) { return value; });
  }
}

template <class T, class Register>
void store(Warp& warp, const Instruction& instruction, Mask mask) {
  Located located;
  locate(warp, instruction, mask, sizeof(T) * instruction.elements, located);
  bool fresh = false;
  for (unsigned element = 0; element < instruction.elements; ++element) {
    const Register* values = warp.values<Register>(instruction.operands[1 + element]);
    for_each_lane(mask, [&](int lane) {
      T* destination = located.at<T>(lane) + element;
      *destination = static_cast<T>(values[lane]);
      fresh |= has_fresh_word(destination);
    });
  }
  if (!fresh) return;
  for (const int lane : lanes_of(mask)) {
    note_written(warp, instruction, instruction.space, located.address(lane), sizeof(T) * instruction.elements);
  }
}

template <class T, class Register>
Handler handler_for(const Instruction& instruction, bool names_parameter) {
  if (instruction.access == Access::store) return store<std::make_unsigned_t<T>, Register>;
  return names_parameter ? load_parameter<T, Register> : load<T, Register>;
}

template <class Register>
Handler handler_for_type(const Instruction& instruction, bool names_parameter) {
  const Type type = instruction.type;
  const auto either = [&](auto signed_zero) {
    using Signed = decltype(signed_zero);
    if constexpr (sizeof(Signed) < sizeof(Register)) {
      if (type.is_signed()) return handler_for<Signed, Register>(instruction, names_parameter);
    }
    return handler_for<std::make_unsigned_t<Signed>, Register>(instruction, names_parameter);
  };
  if (type.bytes == 1) return either(int8_t{});
  if (type.bytes == 2) return either(int16_t{});
  return type.bytes == 4 ? either(int32_t{}) : either(std::make_signed_t<Register>{});
}

}  // namespace

bool decode_load_store(Decoder& decoder) {
  if (!decoder.is_one_of({"ld", "ldu", "st"})) return false;
  Instruction& instruction = decoder.instruction;
  const bool stores = decoder.is("st");
  instruction.access = stores ? Access::store : Access::load;
  instruction.space = decoder.take_space();
  const Type type = instruction.type = decoder.take_type();
  instruction.elements = 1 << (1 + decoder.take_one_of({"v2", "v4"}));
  const bool ordered = take_ordering(decoder);
  instruction.polls = (decoder.take_one_of({"volatile", "cv", "cg"}) >= 0 || ordered) && !stores;
  decoder.take_all_of({"nc", "ca", "cs", "lu", "wb", "wt", "weak"});
  decoder.expect_arguments(take_cache_hints(decoder) ? 3 : 2);
  decoder.require(!type.is_predicate());

  instruction.displacement = decoder.address(decoder.argument(stores ? 0 : 1));
  const ptx::Argument& values = decoder.argument(stores ? 1 : 0);
  const bool listed = values.kind == ptx::Argument::Kind::list;
  decoder.require(instruction.elements == (listed ? values.items.size() : 1));
  for (unsigned element = 0; element < instruction.elements; ++element) {
    const ptx::Argument& value = listed ? values.items[element] : values;
    const Operand& operand = stores ? decoder.source(value, type, true) : decoder.result(value, type, true);
    decoder.require(operand.lane_bytes == instruction.operands[1].lane_bytes);
  }

  const uint64_t bytes = type.bytes * instruction.elements;
  const uint64_t parameter_bytes = decoder.symbols.kernel.parameter_bytes;
  const bool names_parameter = instruction.space == Space::parameter && !instruction.in_frame &&
                               instruction.operands[0].bank == Operand::constants && bytes <= parameter_bytes &&
                               instruction.displacement <= parameter_bytes - bytes &&
                               instruction.displacement % type.bytes == 0;
  instruction.run = instruction.operands[1].lane_bytes == 8 ? handler_for_type<uint64_t>(instruction, names_parameter)
                                                            : handler_for_type<uint32_t>(instruction, names_parameter);
  return true;
}

}  // namespace heddle::simt
