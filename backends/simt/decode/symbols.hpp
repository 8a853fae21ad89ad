// What the names in one function's body mean: registers get numbers, variables get addresses, and labels get
// instructions. A name is looked for from the scope of the statement outwards, and then in the module.
#pragma once

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "heddle/backends/simt/code.hpp"
#include "heddle/backends/simt/ptx/syntax.hpp"

namespace heddle::simt {

struct Place {
  Space space = Space::global;
  std::uint64_t address = 0;
  std::uint64_t size = 0;
  bool in_frame = false;  // local variables and the parameters of calls
};

class Symbols {
 public:
  // Lays out the function's parameters and frame.
  Symbols(Kernel& owner, Function& decoded, const ptx::Body& body);

  void enter(std::size_t scope) { scope_ = scope; }

  std::optional<Operand> find_register(std::string_view name);
  Operand new_register(Type type);
  Operand carry_flag();
  Operand constant(std::uint64_t bits, Type type);
  // A variable or a function.
  std::optional<Place> find_place(std::string_view name);
  std::uint32_t label(std::string_view name) const;
  std::vector<std::uint32_t> branch_table(std::string_view name) const;

  const std::vector<std::uint8_t>& register_sizes() const { return register_sizes_; }

  Kernel& kernel;
  Function& function;

 private:
  template <class Entry>
  const Entry* look_up(std::map<std::string_view, Entry> ptx::Scope::*table, std::string_view name) const;
  Extent lay_out(const ptx::Variable& variable, std::uint32_t& end, bool in_frame);
  Place place_shared(const ptx::Variable& variable);

  const ptx::Body& body_;
  std::size_t scope_ = 0;
  std::map<const ptx::Variable*, Place> places_;
  std::map<std::pair<const ptx::Variable*, std::uint64_t>, Operand> registers_;
  std::vector<std::uint8_t> register_sizes_;
  std::optional<Operand> carry_flag_;
  std::map<std::pair<std::uint64_t, std::uint8_t>, std::uint32_t> constants_;
};

constexpr std::uint8_t lane_bytes_of(Type type) { return type.is_predicate() ? 0 : type.bytes > 4 ? 8 : 4; }

}  // namespace heddle::simt
