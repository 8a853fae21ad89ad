// A frame holds the function's own parameters, then its local variables, then the parameters of the calls that it
// makes. Those of different calls are declared in sibling scopes, and share their bytes.
#include "heddle/backends/simt/decode/symbols.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>

#include "heddle/backends/simt/fault.hpp"
#include "heddle/backends/simt/program.hpp"

namespace heddle::simt {
namespace {

constexpr std::uint64_t largest_frame = 512 * 1024;  // CUDA's limit on a thread's local memory

}  // namespace

Symbols::Symbols(Kernel& owner, Function& decoded, const ptx::Body& body)
    : kernel(owner), function(decoded), body_(body) {
  const ptx::Routine& routine = *function.routine;
  std::uint32_t end = 0;
  for (const ptx::Variable& parameter : routine.parameters) {
    function.parameters.push_back(
        lay_out(parameter, routine.is_kernel ? kernel.parameter_bytes : end, !routine.is_kernel));
  }
  for (const ptx::Variable& result : routine.results) function.results.push_back(lay_out(result, end, true));
  const std::uint32_t parameters_end = end;
  for (const ptx::Scope& scope : body.scopes) {
    for (const auto& entry : scope.variables) {
      if (entry.second.space == Space::local) lay_out(entry.second, end, true);
    }
  }
  function.local_bytes = end - parameters_end;

  std::vector<std::uint32_t> ends(body.scopes.size(), end);
  for (std::size_t scope = 0; scope < ends.size(); ++scope) {
    ends[scope] = ends[body.scopes[scope].parent];
    for (const auto& entry : body.scopes[scope].variables) {
      if (entry.second.space == Space::parameter) lay_out(entry.second, ends[scope], true);
    }
  }
  function.frame_bytes = round_up(*std::max_element(ends.begin(), ends.end()), 16);
}

Extent Symbols::lay_out(const ptx::Variable& variable, std::uint32_t& end, bool in_frame) {
  if (variable.space == Space::registers) throw Fault("parameters passed in registers are not supported");
  const std::uint64_t offset = round_up(end, variable.alignment);
  if (offset + variable.bytes > largest_frame) {
    throw Fault(concatenate(variable.name, " takes a thread beyond the ", largest_frame, " bytes of its local memory"));
  }
  end = offset + variable.bytes;
  places_[&variable] = {variable.space, offset, variable.bytes, in_frame};
  return {static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(variable.bytes)};
}

template <class Entry>
const Entry* Symbols::look_up(std::map<std::string_view, Entry> ptx::Scope::*table, std::string_view name) const {
  for (std::size_t scope = scope_;; scope = body_.scopes[scope].parent) {
    const auto& entries = body_.scopes[scope].*table;
    const auto found = entries.find(name);
    if (found != entries.end()) return &found->second;
    if (scope == 0) return nullptr;
  }
}

std::optional<Operand> Symbols::find_register(std::string_view name) {
  const ptx::Variable* variable = look_up(&ptx::Scope::variables, name);
  std::uint64_t index = 0;
  if (variable == nullptr || variable->range != 0) {
    const std::size_t digits = name.find_last_not_of("0123456789") + 1;
    variable = look_up(&ptx::Scope::variables, name.substr(0, digits));
    const bool numbered = std::from_chars(name.data() + digits, name.data() + name.size(), index).ec == std::errc();
    if (variable == nullptr || !numbered || index >= variable->range) return std::nullopt;
  }
  if (variable->space != Space::registers) return std::nullopt;
  if (variable->aggregate || variable->type.bytes > 8) throw Fault("vector and 128-bit registers are not supported");
  Operand& operand = registers_[{variable, index}];
  if (operand.bank == Operand::absent) operand = new_register(variable->type);
  return operand;
}

Operand Symbols::new_register(Type type) {
  register_sizes_.push_back(lane_bytes_of(type));
  return {static_cast<std::uint32_t>(register_sizes_.size() - 1), Operand::registers, register_sizes_.back()};
}

Operand Symbols::carry_flag() {
  if (!carry_flag_) carry_flag_ = new_register({Type::predicate, 1});
  return *carry_flag_;
}

Operand Symbols::constant(std::uint64_t bits, Type type) {
  const std::uint8_t lane_bytes = lane_bytes_of(type);
  if (type.is_predicate()) bits = bits != 0 ? all_lanes : 0;
  const auto [entry, is_new] = constants_.try_emplace({bits, lane_bytes}, function.constants.size() * sizeof(Line));
  if (is_new) {
    const std::size_t size = std::max<std::size_t>(lane_bytes, 4);
    function.constants.resize(function.constants.size() + warp_size * size / sizeof(Line));
    std::byte* lanes = reinterpret_cast<std::byte*>(function.constants.data()) + entry->second;
    for (int lane = 0; lane < warp_size; ++lane) std::memcpy(lanes + lane * size, &bits, size);
  }
  return {entry->second, Operand::constants, lane_bytes};
}

Place Symbols::place_shared(const ptx::Variable& variable) {
  if (variable.linkage == ptx::Linkage::external || variable.bytes == 0) return {Space::shared, shared_stride};
  // Bodies are parsed afresh for each kernel, but the name's place in the text stays the same.
  const void* identity = variable.name.data();
  std::vector<SharedVariable>& variables = kernel.shared_variables;
  std::size_t index = 0;
  while (index < variables.size() && variables[index].identity != identity) ++index;
  if (index == variables.size()) {
    const std::uint64_t offset = round_up(kernel.shared_bytes, variable.alignment);
    if (offset + variable.bytes > shared_stride || (first_static_stride + index + 1) * shared_stride > window_bytes) {
      throw Fault(concatenate("the shared variable ", demangle(variable.name), " fits on no device"));
    }
    const Extent storage{static_cast<std::uint32_t>(offset), static_cast<std::uint32_t>(variable.bytes)};
    variables.push_back({variable.name, identity, storage});
    kernel.shared_bytes = storage.offset + storage.size;
  }
  return {Space::shared, (first_static_stride + index) * shared_stride + variables[index].storage.offset,
          variable.bytes};
}

std::optional<Place> Symbols::find_place(std::string_view name) {
  if (const ptx::Variable* variable = look_up(&ptx::Scope::variables, name)) {
    if (variable->space == Space::shared) return place_shared(*variable);
    const auto found = places_.find(variable);
    if (found == places_.end()) return std::nullopt;
    return found->second;
  }
  for (const auto* list : {&function.routine->parameters, &function.routine->results}) {
    for (const ptx::Variable& parameter : *list) {
      if (parameter.name == name) return places_.at(&parameter);
    }
  }
  Program& program = *kernel.program;
  if (const auto variable = program.find_variable(function.module, name)) {
    if (variable.declaration->space == Space::shared) return place_shared(*variable.declaration);
    const Allocation& allocation = program.storage(variable);
    return Place{variable.declaration->space, allocation.begin, allocation.size};
  }
  if (const auto routine = program.find_routine(function.module, name)) {
    return Place{Space::generic, program.address_of(routine)};
  }
  return std::nullopt;
}

std::uint32_t Symbols::label(std::string_view name) const {
  const std::size_t* statement = look_up(&ptx::Scope::labels, name);
  if (statement == nullptr) throw Fault(concatenate("there is no label ", name));
  return *statement;
}

std::vector<std::uint32_t> Symbols::branch_table(std::string_view name) const {
  const std::vector<ptx::Argument>* labels = look_up(&ptx::Scope::branch_tables, name);
  if (labels == nullptr) throw Fault(concatenate("there is no list of branch targets ", name));
  std::vector<std::uint32_t> targets;
  for (const ptx::Argument& target : *labels) targets.push_back(label(target.name));
  return targets;
}

}  // namespace heddle::simt
