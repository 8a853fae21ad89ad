// The PTX of one fat binary, linked: one module as a rule, several with relocatable device code. Kernels are decoded
// and variables allocated when they are first asked for.
#pragma once

#include <map>
#include <memory>
#include <string_view>
#include <vector>

#include "heddle/backends/simt/code.hpp"
#include "heddle/backends/simt/memory.hpp"
#include "heddle/backends/simt/ptx/syntax.hpp"

namespace heddle::simt {

class Program {
 public:
  template <class Declaration>
  struct Symbol {
    const ptx::Module* module = nullptr;
    const Declaration* declaration = nullptr;
    explicit operator bool() const { return declaration != nullptr; }
  };
  using VariableSymbol = Symbol<ptx::Variable>;
  using RoutineSymbol = Symbol<ptx::Routine>;

  // The texts and the memory must outlive the program.
  Program(const std::vector<std::string_view>& texts, Memory& memory);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program();

  // These two raise a Fault if there is no such name.
  Kernel& kernel(std::string_view name);
  Allocation& variable(std::string_view name);
  // Gives every variable its initial value again.
  void reset_variables();

  // A name as seen from a module, or from the host if that is null. A routine that no module defines has no body.
  VariableSymbol find_variable(const ptx::Module* from, std::string_view name) const;
  RoutineSymbol find_routine(const ptx::Module* from, std::string_view name) const;
  Allocation& storage(VariableSymbol variable);

  std::uint64_t address_of(RoutineSymbol routine);
  // The function that a pointer stands for, decoded for this kernel; null if it is not a function's address.
  const Function* function_at(Kernel& kernel, std::uint64_t address);
  // The kernel's copy of a function. It is decoded before the kernel runs, not necessarily on return.
  static const Function& require(Kernel& kernel, RoutineSymbol routine);

  const std::vector<ptx::Module>& modules() const { return modules_; }

 private:
  void initialize(VariableSymbol variable, Allocation& allocation);

  Memory& memory_;
  std::vector<ptx::Module> modules_;
  std::map<const ptx::Routine*, std::unique_ptr<Kernel>> kernels_;
  std::map<const ptx::Variable*, std::pair<VariableSymbol, Allocation*>> storage_;
  std::vector<RoutineSymbol> addressed_routines_;
};

}  // namespace heddle::simt
