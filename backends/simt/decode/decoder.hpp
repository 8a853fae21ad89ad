// Turns statements into instructions. Each family of instructions has a function that recognizes its opcodes, takes
// the modifiers that it understands, binds operands and picks a handler. A modifier that nobody takes, like an opcode
// that nobody knows, makes an instruction that stops the run when a thread reaches it.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <vector>

#include "heddle/backends/simt/code.hpp"
#include "heddle/backends/simt/ptx/syntax.hpp"

namespace heddle::simt {

class Symbols;

class Decoder {
 public:
  Decoder(Symbols& names, const ptx::Statement& statement, Instruction& result, Description& about);

  bool is(std::string_view name) const { return description.name == name; }
  bool is_one_of(std::initializer_list<std::string_view> names) const;
  bool has(std::string_view modifier) const;
  bool take(std::string_view modifier);
  // The position in `choices` of the one that was present, or -1.
  int take_one_of(std::initializer_list<std::string_view> choices);
  void take_all_of(std::initializer_list<std::string_view> modifiers);
  void take_all_beginning(std::string_view prefix);
  std::optional<Type> peek_type() const;
  Type take_type();
  Space take_space();

  std::size_t argument_count() const { return statement_.arguments.size(); }
  const ptx::Argument& argument(std::size_t index) const;
  void expect_arguments(std::size_t count) const { require(argument_count() == count); }

  // Each of these binds the next operand. A register must have the type's size unless `any_size` is set, as it is where
  // PTX extends or truncates.
  const Operand& result(const ptx::Argument& given, Type type, bool any_size = false);
  const Operand& source(const ptx::Argument& given, Type type, bool any_size = false);
  void constant(std::uint64_t bits, Type type);
  void discarded_result(Type type);
  // `d|p`, or only `d`, with the second result discarded.
  void result_pair(const ptx::Argument& given, Type first, Type second);
  void carry_flag(bool written);
  // [base + displacement], in the space that the instruction already has. Returns the displacement.
  std::uint64_t address(const ptx::Argument& given);
  // The usual form: one result, and sources in the order written.
  void bind(Type result_type, std::initializer_list<Type> source_types);
  // The same, computed a lane at a time. For instructions that are rare or that the host cannot vectorize.
  void lane_by_lane(Type result_type, std::initializer_list<Type> source_types, LaneFunction function);
  void lane_by_lane(LaneFunction function);  // of operands that are already bound

  void needs_architecture(int architecture) { description.oldest_architecture = architecture; }
  void require(bool condition) const {
    if (!condition) refuse();
  }
  [[noreturn]] void refuse() const;
  void finish() const;

  Symbols& symbols;
  Instruction& instruction;
  Description& description;

 private:
  const Operand& append(const Operand& operand);

  const ptx::Statement& statement_;
  std::vector<std::string_view> modifiers_;
  std::size_t bound_ = 0;
};

inline constexpr Type b16{Type::bits, 2}, b32{Type::bits, 4}, b64{Type::bits, 8}, predicate_type{Type::predicate, 1};

// Each returns whether the opcode is one of its own.
bool decode_integer(Decoder& decoder);
bool decode_bits(Decoder& decoder);
bool decode_real(Decoder& decoder);
bool decode_comparison(Decoder& decoder);
bool decode_conversion(Decoder& decoder);
bool decode_move(Decoder& decoder);
bool decode_load_store(Decoder& decoder);
bool decode_texture(Decoder& decoder);
bool decode_atomic(Decoder& decoder);
bool decode_asynchronous(Decoder& decoder);
bool decode_collective(Decoder& decoder);
bool decode_control(Decoder& decoder);

// Fills in a function of the kernel from its routine.
void decode(Kernel& kernel, Function& function);
// Sets the blocks, their successors and where they reconverge.
void find_basic_blocks(Function& function);
// Replaces the numbers of registers by offsets, sharing storage between those that are never live together.
void place_registers(Function& function, const std::vector<std::uint8_t>& lane_bytes);

// A number as a value of the type.
std::uint64_t literal_bits(const ptx::Argument& literal, Type type);

}  // namespace heddle::simt
