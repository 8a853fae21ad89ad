// Binds operands, checking that each has the size that its handler will assume, and takes a function through the steps
// of decoding: statements to instructions, instructions to basic blocks, registers to storage.
#include "heddle/backends/simt/decode/decoder.hpp"

#include <algorithm>

#include "heddle/backends/simt/decode/symbols.hpp"
#include "heddle/backends/simt/fault.hpp"
#include "heddle/backends/simt/instructions/lanes.hpp"
#include "heddle/backends/simt/instructions/packed.hpp"
#include "heddle/backends/simt/instructions/surface.hpp"

namespace heddle::simt {
namespace {

using ArgumentKind = ptx::Argument::Kind;

void run_lane_by_lane(Warp& warp, const Instruction& instruction, Mask mask) {
  for (const int lane : lanes_of(mask)) {
    std::uint64_t sources[5] = {};
    for (std::size_t index = 1; index < 6 && instruction.operands[index].bank != Operand::absent; ++index) {
      sources[index - 1] = warp.read(instruction.operands[index], lane);
    }
    warp.write(instruction.operands[0], lane, instruction.lane_function(instruction, sources));
  }
}

void run_refused(Warp& warp, const Instruction& instruction, Mask mask) {
  fail(warp, instruction, first_lane(mask), warp.frame->function->describe(instruction).refusal);
}

Category category_of(const Instruction& instruction, Category given) {
  if (instruction.access == Access::load) return Category::load;
  if (instruction.access == Access::store) return Category::store;
  if (instruction.access == Access::atomic) return Category::atomic;
  if (instruction.control == Control::collective || instruction.control == Control::barrier) {
    return Category::synchronization;
  }
  return instruction.control == Control::none ? given : Category::branch;
}

void decode_statement(Symbols& symbols, const ptx::Statement& statement, Instruction& instruction,
                      Description& description) {
  symbols.enter(statement.scope);
  description.text = statement.text;
  description.source = statement.location;
  Operand guard;
  if (!statement.guard.empty()) {
    const std::optional<Operand> found = symbols.find_register(statement.guard);
    if (!found || found->lane_bytes != 0) throw Fault(concatenate(statement.guard, " is not a predicate"));
    guard = *found;
    guard.negated = statement.guard_negated;
  }
  try {
    Decoder decoder(symbols, statement, instruction, description);
    // Several families share opcodes such as add, and each leaves alone the types that are not its own.
    const bool known = decode_load_store(decoder) || decode_texture(decoder) || decode_move(decoder) ||
                       decode_control(decoder) || decode_comparison(decoder) || decode_conversion(decoder) ||
                       decode_atomic(decoder) || decode_collective(decoder) || decode_asynchronous(decoder) ||
                       decode_surface(decoder) || decode_packed(decoder) || decode_integer(decoder) ||
                       decode_bits(decoder) || decode_real(decoder);
    decoder.require(known);
    decoder.finish();
  } catch (const Fault& fault) {
    instruction = Instruction();
    instruction.control = Control::stop;
    instruction.run = run_refused;
    description.refusal = fault.what();
  }
  instruction.guard = guard;
  description.category = category_of(instruction, description.category);
  if (guard.bank == Operand::registers) description.reads.push_back(guard.offset);
  for (const Operand& operand : instruction.operands) {
    if (operand.bank != Operand::registers) continue;
    (operand.written ? description.writes : description.reads).push_back(operand.offset);
  }
}

}  // namespace

std::uint64_t literal_bits(const ptx::Argument& literal, Type type) {
  if (literal.kind != ArgumentKind::integer && literal.kind != ArgumentKind::f32 && literal.kind != ArgumentKind::f64) {
    throw Fault("a list or an address stands where a value belongs");
  }
  const bool same_size = literal.kind == (type.bytes == 4 ? ArgumentKind::f32 : ArgumentKind::f64);
  if (!type.is_real() || same_size) return literal.value;
  auto value = static_cast<double>(static_cast<std::int64_t>(literal.value));
  if (literal.kind == ArgumentKind::f32) value = from_bits<float>(literal.value);
  if (literal.kind == ArgumentKind::f64) value = from_bits<double>(literal.value);
  return type.bytes == 4 ? to_bits(static_cast<float>(value)) : to_bits(value);
}

Decoder::Decoder(Symbols& names, const ptx::Statement& statement, Instruction& result, Description& about)
    : symbols(names), instruction(result), description(about), statement_(statement) {
  for (std::string_view rest = statement.opcode; !rest.empty();) {
    const std::string_view part = rest.substr(0, rest.find('.'));
    rest.remove_prefix(std::min(rest.size(), part.size() + 1));
    const std::string_view word = part.substr(0, part.find_first_of(" \t\r\n/"));
    if (description.name.empty()) {
      description.name = word;
    } else {
      modifiers_.push_back(word);
    }
  }
}

bool Decoder::is_one_of(std::initializer_list<std::string_view> names) const {
  return std::find(names.begin(), names.end(), description.name) != names.end();
}

bool Decoder::has(std::string_view modifier) const {
  return std::find(modifiers_.begin(), modifiers_.end(), modifier) != modifiers_.end();
}

bool Decoder::take(std::string_view modifier) {
  const auto found = std::find(modifiers_.begin(), modifiers_.end(), modifier);
  if (found == modifiers_.end()) return false;
  modifiers_.erase(found);
  return true;
}

int Decoder::take_one_of(std::initializer_list<std::string_view> choices) {
  for (const std::string_view& choice : choices) {
    if (take(choice)) return static_cast<int>(&choice - choices.begin());
  }
  return -1;
}

void Decoder::take_all_of(std::initializer_list<std::string_view> modifiers) {
  for (const std::string_view modifier : modifiers) take(modifier);
}

void Decoder::take_all_beginning(std::string_view prefix) {
  const auto matches = [prefix](std::string_view modifier) { return modifier.substr(0, prefix.size()) == prefix; };
  modifiers_.erase(std::remove_if(modifiers_.begin(), modifiers_.end(), matches), modifiers_.end());
}

std::optional<Type> Decoder::peek_type() const {
  for (const std::string_view modifier : modifiers_) {
    if (const auto type = type_named(modifier)) return type;
  }
  return std::nullopt;
}

Type Decoder::take_type() {
  for (const std::string_view modifier : modifiers_) {
    const auto type = type_named(modifier);
    if (type && type->bytes <= 8 && take(modifier)) return *type;
  }
  refuse();
}

Space Decoder::take_space() {
  for (const std::string_view modifier : modifiers_) {
    const auto space = space_named(modifier);
    if (space && space != Space::registers && take(modifier)) return *space;
  }
  return Space::generic;
}

const ptx::Argument& Decoder::argument(std::size_t index) const {
  require(index < argument_count());
  return statement_.arguments[index];
}

const Operand& Decoder::append(const Operand& operand) {
  require(bound_ < instruction.operands.size());
  return instruction.operands[bound_++] = operand;
}

void Decoder::constant(std::uint64_t bits, Type type) { append(symbols.constant(bits, type)); }

void Decoder::discarded_result(Type type) {
  Operand operand = symbols.new_register(type);
  operand.written = true;
  append(operand);
}

void Decoder::carry_flag(bool written) {
  Operand operand = symbols.carry_flag();
  operand.written = written;
  append(operand);
}

const Operand& Decoder::result(const ptx::Argument& given, Type type, bool any_size) {
  if (given.name == "_") {
    discarded_result(type);
  } else {
    require(source(given, type, any_size).bank == Operand::registers && !given.negated);
    instruction.operands[bound_ - 1].written = true;
  }
  return instruction.operands[bound_ - 1];
}

void Decoder::result_pair(const ptx::Argument& given, Type first, Type second) {
  if (given.kind == ArgumentKind::pair) {
    result(given.items[0], first);
    result(given.items[1], second);
  } else {
    result(given, first);
    discarded_result(second);
  }
}

const Operand& Decoder::source(const ptx::Argument& given, Type type, bool any_size) {
  if (given.kind == ArgumentKind::list && given.items.size() == 1) return source(given.items[0], type, any_size);
  require(given.kind != ArgumentKind::list && given.kind != ArgumentKind::address && given.kind != ArgumentKind::pair);
  if (given.kind != ArgumentKind::name) return append(symbols.constant(literal_bits(given, type), type));
  if (given.name == "WARP_SZ") return append(symbols.constant(warp_size, type));
  if (std::optional<Operand> operand = symbols.find_register(given.name)) {
    const std::uint8_t needed = lane_bytes_of(type);
    require(operand->lane_bytes == needed || (any_size && needed != 0 && operand->lane_bytes > needed));
    require(given.value == 0 && (!given.negated || type.is_predicate()));
    operand->negated = given.negated;
    return append(*operand);
  }
  const std::optional<Place> place = symbols.find_place(given.name);
  if (!place) throw Fault(concatenate("the operand ", given.name, " is not supported"));
  require(!place->in_frame);
  return append(symbols.constant(place->address + given.value, type));
}

std::uint64_t Decoder::address(const ptx::Argument& given) {
  require(given.kind == ArgumentKind::address && given.items.empty());
  if (given.name.empty()) {
    constant(0, b64);
    return given.value;
  }
  if (const std::optional<Operand> base = symbols.find_register(given.name)) {
    require(append(*base).lane_bytes != 0);
    return given.value;
  }
  const std::optional<Place> place = symbols.find_place(given.name);
  if (!place) throw Fault(concatenate("the operand ", given.name, " is not supported"));
  if (instruction.space == Space::generic) instruction.space = place->space;
  instruction.in_frame = place->in_frame;
  constant(0, b64);
  return place->address + given.value;
}

void Decoder::bind(Type result_type, std::initializer_list<Type> source_types) {
  expect_arguments(1 + source_types.size());
  result(argument(0), result_type);
  std::size_t index = 1;
  for (const Type type : source_types) source(argument(index++), type);
}

void Decoder::lane_by_lane(Type result_type, std::initializer_list<Type> source_types, LaneFunction function) {
  bind(result_type, source_types);
  lane_by_lane(function);
}

void Decoder::lane_by_lane(LaneFunction function) {
  instruction.run = run_lane_by_lane;
  instruction.lane_function = function;
}

void Decoder::refuse() const {
  const std::string_view opcode = statement_.opcode.substr(0, statement_.opcode.find_last_not_of(" \t\r\n") + 1);
  throw Fault(concatenate("the instruction ", opcode, " is not supported"));
}

void Decoder::finish() const { require(modifiers_.empty()); }

void decode(Kernel& kernel, Function& function) {
  ptx::Body body = ptx::parse_body(function.routine->body);
  // Running off the end, or jumping to a label there, returns.
  ptx::Statement& last = body.statements.emplace_back();
  last.text = last.opcode = "ret";

  for (const ptx::Location& location : body.locations) {
    const auto file = function.module->files.find(location.file);
    const std::string_view name = file == function.module->files.end() ? "?" : file->second;
    function.sources.push_back({name, location.line, location.inlined_at});
  }
  Symbols symbols(kernel, function, body);
  function.code.resize(body.statements.size());
  function.descriptions.resize(body.statements.size());
  for (std::size_t index = 0; index < body.statements.size(); ++index) {
    decode_statement(symbols, body.statements[index], function.code[index], function.descriptions[index]);
  }
  find_basic_blocks(function);
  place_registers(function, symbols.register_sizes());
}

}  // namespace heddle::simt
