// Integer arithmetic on the parts of a word: the SIMD video instructions, such as vabsdiff4, and sm_90's add, min and
// max of 16-bit pairs, which are the simplest cases of those. CUDA's __vadd2, __vsadu4 and the like compile to them.
#include "heddle/backends/simt/instructions/packed.hpp"

#include <algorithm>

#include "heddle/backends/simt/instructions/lanes.hpp"

namespace heddle::simt {
namespace {

// Kept in Instruction::displacement.
struct PackedForm {
  enum Operation : uint8_t { sum, difference, average, distance, least, most, eq, ne, lt, le, gt, ge };
  Operation operation;
  uint8_t parts;
  uint8_t written;  // a bit for each part
  bool signed_a : 1, signed_b : 1, saturates : 1, accumulates : 1, rectifies : 1;
  std::array<uint16_t, 2> selectors;  // for each source, a hexadecimal digit a part: which of those of a and b it is
};
static_assert(sizeof(PackedForm) == sizeof(uint64_t));

int64_t combine(PackedForm::Operation operation, int64_t a, int64_t b) {
  if (operation >= PackedForm::eq) {
    const std::array holds{a == b, a != b, (a < b), a <= b, (a > b), a >= b};
    return holds[operation - PackedForm::eq] ? 1 : 0;
  }
  const int64_t average = (a + b + (a + b < 0 ? -1 : 1)) / 2;
  return std::array{a + b, a - b, average, std::abs(a - b), std::min(a, b), std::max(a, b)}[operation];
}

uint64_t compute_parts(const Instruction& self, const uint64_t* in) {
  const auto form = from_bits<PackedForm>(self.displacement);
  const unsigned width = 32 / form.parts;
  const auto part_of = [&](int source, unsigned part, bool has_sign) {
    const unsigned chosen = form.selectors[source] >> 4 * part & 0xf;
    const Type type{has_sign ? Type::signed_integer : Type::unsigned_integer, static_cast<uint8_t>(width / 8)};
    return static_cast<int64_t>(extend((in[1] << 32 | in[0]) >> width * chosen, type));
  };
  const int64_t lowest = self.type.is_signed() ? -(int64_t{1} << (width - 1)) : 0;
  uint64_t result = in[2];
  for (unsigned part = 0; part < form.parts; ++part) {
    if ((form.written >> part & 1) == 0) continue;
    int64_t value = combine(form.operation, part_of(0, part, form.signed_a), part_of(1, part, form.signed_b));
    if (form.saturates) value = std::clamp(value, lowest, lowest + static_cast<int64_t>(low_bits(width)));
    if (form.rectifies) value = std::max<int64_t>(value, 0);
    const uint64_t field = low_bits(width) << width * part, bits = value;
    result = form.accumulates ? result + bits : (result & ~field) | (bits << width * part & field);
  }
  return result;
}

// Each source's own parts in order, and all of them written.
PackedForm plain_form(int operation, uint8_t parts) {
  PackedForm form{};
  form.operation = static_cast<PackedForm::Operation>(operation);
  form.parts = parts;
  form.written = low_bits(parts);
  form.selectors = {0x3210, static_cast<uint16_t>(0x3210 + 0x1111 * parts)};
  return form;
}

// Takes the digits off the end of a register's name, as in %r1.b3210.
std::string_view take_selector(const Decoder& decoder, ptx::Argument& given, unsigned parts) {
  const std::size_t dot = given.name.rfind(parts == 4 ? ".b" : ".h");
  if (dot == std::string_view::npos) return {};
  const std::string_view digits = given.name.substr(dot + 2);
  for (const char digit : digits) decoder.require(static_cast<unsigned>(digit - '0') < 2 * parts);
  given.name = given.name.substr(0, dot);
  return digits;
}

PackedForm decode_video(Decoder& decoder, int operation, uint8_t parts) {
  const bool compares = operation == PackedForm::eq;
  if (compares) operation += decoder.take_one_of({"eq", "ne", "lt", "le", "gt", "ge"});
  decoder.require(!compares || operation >= PackedForm::eq);
  PackedForm form = plain_form(operation, parts);
  decoder.instruction.type = compares ? b32 : decoder.take_type();
  form.signed_a = decoder.take_type().is_signed();
  form.signed_b = decoder.take_type().is_signed();
  form.saturates = decoder.take("sat");
  form.accumulates = decoder.take("add");
  decoder.expect_arguments(4);

  ptx::Argument result = decoder.argument(0);
  const std::string_view written = take_selector(decoder, result, parts);
  if (!written.empty()) form.written = 0;
  for (const char digit : written) form.written |= 1 << (digit - '0');
  decoder.result(result, b32);
  for (std::size_t index = 0; index < 2; ++index) {
    ptx::Argument source = decoder.argument(1 + index);
    const std::string_view digits = take_selector(decoder, source, parts);
    decoder.require(digits.empty() || digits.size() == parts);
    for (const char digit : digits) form.selectors[index] = form.selectors[index] << 4 | (digit - '0');
    decoder.source(source, b32);
  }
  decoder.source(decoder.argument(3), b32);
  return form;
}

PackedForm decode_pairs(Decoder& decoder) {
  const int type = decoder.take_one_of({"u16x2", "s16x2", "s32"});
  decoder.require(type >= 0);
  PackedForm form = plain_form(decoder.is("add")   ? PackedForm::sum
                               : decoder.is("min") ? PackedForm::least
                                                   : PackedForm::most,
                               type == 2 ? 1 : 2);
  form.signed_a = form.signed_b = type != 0;
  form.rectifies = decoder.take("relu");
  decoder.needs_architecture(90);
  decoder.bind(b32, {b32, b32});
  return form;
}

}  // namespace

bool decode_packed(Decoder& decoder) {
  constexpr std::array<std::string_view, 7> names{"vadd", "vsub", "vavrg", "vabsdiff", "vmin", "vmax", "vset"};
  const std::string_view name = decoder.description.name;
  const auto operation = std::find(names.begin(), names.end(), name.substr(0, name.size() - 1)) - names.begin();
  if (operation <= PackedForm::eq && (name.back() == '2' || name.back() == '4')) {
    decoder.instruction.displacement = to_bits(decode_video(decoder, static_cast<int>(operation), name.back() - '0'));
  } else if (decoder.is_one_of({"add", "min", "max"}) &&
             (decoder.has("u16x2") || decoder.has("s16x2") || decoder.has("relu"))) {
    decoder.instruction.displacement = to_bits(decode_pairs(decoder));
  } else {
    return false;
  }
  decoder.description.category = Category::integer;
  decoder.lane_by_lane(compute_parts);
  return true;
}

}  // namespace heddle::simt
