// Names are resolved as a linker would: a module's own definition first, unless it is weak or only declared, and then
// the first one that any module makes visible. Each kernel gets its own copy of the functions that it calls, because
// the addresses of shared variables differ from kernel to kernel.
#include "heddle/backends/simt/program.hpp"

#include <algorithm>
#include <cstring>

#include "heddle/backends/simt/decode/decoder.hpp"
#include "heddle/backends/simt/fault.hpp"

namespace heddle::simt {
namespace {

constexpr std::uint64_t function_spacing = 16;  // member function pointers keep a flag in the lowest bit

bool is_defined(const ptx::Variable& variable) { return variable.linkage != ptx::Linkage::external; }
bool is_defined(const ptx::Routine& routine) { return !routine.body.empty(); }

template <class Declaration>
Program::Symbol<Declaration> resolve(const std::vector<ptx::Module>& modules, const ptx::Module* from,
                                     std::map<std::string_view, Declaration> ptx::Module::*table,
                                     std::string_view name) {
  const auto look_in = [&](const ptx::Module& module) {
    const auto found = (module.*table).find(name);
    return Program::Symbol<Declaration>{&module, found == (module.*table).end() ? nullptr : &found->second};
  };
  Program::Symbol<Declaration> own;
  if (from != nullptr) {
    own = look_in(*from);
    if (!own || (is_defined(*own.declaration) && own.declaration->linkage != ptx::Linkage::weak)) return own;
  }
  for (const ptx::Module& module : modules) {
    const auto other = look_in(module);
    if (!other || !is_defined(*other.declaration)) continue;
    if (from == nullptr || other.declaration->linkage != ptx::Linkage::internal) return other;
  }
  return own;
}

Allocation& allocate(const ptx::Variable& declaration, Memory& memory) {
  if (!is_defined(declaration) || (declaration.space != Space::global && declaration.space != Space::constant)) {
    throw Fault(concatenate("no embedded PTX defines ", demangle(declaration.name), " in global or constant memory"));
  }
  std::uint64_t bytes = declaration.bytes;
  if (bytes == 0) bytes = ptx::parse_initializer(declaration.initializer).size() * declaration.type.bytes;
  const MemoryKind on_device = declaration.space == Space::constant ? MemoryKind::constant : MemoryKind::device;
  Allocation* allocation = memory.allocate(bytes, declaration.managed ? MemoryKind::managed : on_device);
  if (allocation == nullptr) throw Fault(concatenate("no room for the ", bytes, " bytes of ", declaration.name));
  allocation->variable = declaration.name;
  return *allocation;
}

// Decoding a function may ask for more of them, which join the end of the list.
void decode_from(Kernel& kernel, std::size_t first) {
  for (std::size_t index = first; index < kernel.functions.size(); ++index) decode(kernel, kernel.functions[index]);
}

}  // namespace

Program::Program(const std::vector<std::string_view>& texts, Memory& memory) : memory_(memory) {
  for (const std::string_view text : texts) modules_.push_back(ptx::parse_module(text));
}

Program::~Program() {
  for (const auto& entry : storage_) memory_.release(*entry.second.second);
}

Program::VariableSymbol Program::find_variable(const ptx::Module* from, std::string_view name) const {
  return resolve(modules_, from, &ptx::Module::variables, name);
}

Program::RoutineSymbol Program::find_routine(const ptx::Module* from, std::string_view name) const {
  if (from != nullptr) {
    const auto alias = from->aliases.find(name);
    if (alias != from->aliases.end()) name = alias->second;
  }
  return resolve(modules_, from, &ptx::Module::routines, name);
}

Kernel& Program::kernel(std::string_view name) {
  const RoutineSymbol entry = find_routine(nullptr, name);
  if (!entry || !entry.declaration->is_kernel) throw Fault(concatenate("the PTX has no kernel ", demangle(name)));
  std::unique_ptr<Kernel>& known = kernels_[entry.declaration];
  if (known) return *known;

  auto kernel = std::make_unique<Kernel>();
  kernel->program = this;
  kernel->name = demangle(name);
  kernel->architecture = entry.module->architecture;
  kernel->thread_limit = entry.declaration->thread_limit;
  require(*kernel, entry);
  try {
    decode_from(*kernel, 0);
  } catch (const Fault& fault) {
    throw Fault(concatenate(fault.what(), "\n  kernel: ", kernel->name));
  }
  known = std::move(kernel);
  return *known;
}

const Function& Program::require(Kernel& kernel, RoutineSymbol routine) {
  for (const Function& function : kernel.functions) {
    if (function.routine == routine.declaration) return function;
  }
  Function& function = kernel.functions.emplace_back();
  function.name = routine.declaration->name;
  function.module = routine.module;
  function.routine = routine.declaration;
  return function;
}

std::uint64_t Program::address_of(RoutineSymbol routine) {
  std::size_t index = 0;
  while (index < addressed_routines_.size() && addressed_routines_[index].declaration != routine.declaration) ++index;
  if (index == addressed_routines_.size()) addressed_routines_.push_back(routine);
  return function_window + index * function_spacing;
}

const Function* Program::function_at(Kernel& kernel, std::uint64_t address) {
  const std::uint64_t index = (address - function_window) / function_spacing;
  if (address % function_spacing != 0 || index >= addressed_routines_.size()) return nullptr;
  const RoutineSymbol routine = addressed_routines_[index];
  if (!is_defined(*routine.declaration) || routine.declaration->is_kernel) return nullptr;
  const std::size_t decoded = kernel.functions.size();
  const Function& function = require(kernel, routine);
  decode_from(kernel, decoded);
  return &function;
}

Allocation& Program::variable(std::string_view name) {
  const VariableSymbol symbol = find_variable(nullptr, name);
  if (!symbol) throw Fault(concatenate("the PTX has no variable ", demangle(name)));
  return storage(symbol);
}

// Initializers may name each other, in rings and in chains of any length, so all that this one leads to are allocated
// before any is filled.
Allocation& Program::storage(VariableSymbol variable) {
  std::vector<VariableSymbol> added;
  try {
    for (std::vector<VariableSymbol> pending{variable}; !pending.empty();) {
      const VariableSymbol next = pending.back();
      pending.pop_back();
      if (storage_.count(next.declaration) != 0) continue;
      storage_.emplace(next.declaration, std::pair(next, &allocate(*next.declaration, memory_)));
      added.push_back(next);
      if (next.declaration->initializer.empty()) continue;
      for (const ptx::Argument& element : ptx::parse_initializer(next.declaration->initializer)) {
        if (element.kind != ptx::Argument::Kind::name) continue;
        if (const VariableSymbol other = find_variable(next.module, element.name)) pending.push_back(other);
      }
    }
    for (const VariableSymbol& each : added) initialize(each, *storage_.at(each.declaration).second);
  } catch (const Fault&) {
    // The run may go on, and must not find them half filled.
    for (const VariableSymbol& each : added) memory_.release(*storage_.extract(each.declaration).mapped().second);
    throw;
  }
  return *storage_.at(variable.declaration).second;
}

void Program::initialize(VariableSymbol variable, Allocation& allocation) {
  const ptx::Variable& declaration = *variable.declaration;
  std::memset(allocation.host, 0, allocation.size);
  if (declaration.initializer.empty()) return;
  const std::vector<ptx::Argument> elements = ptx::parse_initializer(declaration.initializer);
  const std::size_t size = declaration.type.bytes;
  if (size > 8 || elements.size() * size > allocation.size) {
    throw Fault(concatenate("the initializer of ", declaration.name, " does not fit it"));
  }
  for (std::size_t index = 0; index < elements.size(); ++index) {
    const ptx::Argument& element = elements[index];
    std::uint64_t bits = element.value;
    if (element.kind != ptx::Argument::Kind::name) {
      bits = literal_bits(element, declaration.type);
    } else if (const VariableSymbol other = find_variable(variable.module, element.name)) {
      bits += storage(other).begin;
    } else if (const RoutineSymbol routine = find_routine(variable.module, element.name)) {
      bits += address_of(routine);
    } else {
      throw Fault(concatenate("the initializer of ", declaration.name, " names the unknown ", element.name));
    }
    if (element.byte > 0) bits >>= 8 * element.byte;
    std::memcpy(allocation.host + index * size, &bits, size);
  }
  allocation.written.mark(0, elements.size() * size);
}

void Program::reset_variables() {
  for (const auto& entry : storage_) initialize(entry.second.first, *entry.second.second);
}

}  // namespace heddle::simt
