// PTX as written, before any meaning is given to it. A module is read in two steps, because a program holds thousands
// of kernels and launches a few: `parse_module` lists the declarations, and `parse_body` and `parse_initializer` read
// one of them when it is first needed. Every string is a view of the text, which must outlive the result. Text that
// is not PTX raises a Fault.
#pragma once

#include <cstdint>
#include <map>
#include <string_view>
#include <vector>

#include "heddle/backends/simt/ptx/type.hpp"

namespace heddle::simt::ptx {

enum class Linkage { internal, visible, weak, external };

struct Variable {
  std::string_view name;
  Space space = Space::global;
  Linkage linkage = Linkage::internal;
  Type type;
  bool aggregate = false;  // an array or a vector
  bool managed = false;
  std::uint64_t bytes = 0;  // zero for an array without a size
  std::uint64_t alignment = 1;
  std::uint64_t range = 0;  // 12 for %r<12>
  std::string_view initializer;
};

struct Routine {
  std::string_view name;
  Linkage linkage = Linkage::internal;
  bool is_kernel = false;
  bool never_returns = false;
  bool needs_clusters = false;
  std::vector<Variable> results;
  std::vector<Variable> parameters;
  std::uint64_t thread_limit = 0;  // from .maxntid or .reqntid; zero for none
  std::string_view body;           // empty for a declaration
};

struct Module {
  int architecture = 0;
  std::map<std::string_view, Variable> variables;
  std::map<std::string_view, Routine> routines;
  std::map<std::string_view, std::string_view> aliases;
  std::map<std::uint64_t, std::string_view> files;
};

struct Argument {
  enum class Kind { name, integer, f32, f64, address, list, pair };
  Kind kind = Kind::integer;
  std::string_view name;    // also the base of an address, if it has one
  std::uint64_t value = 0;  // the bits of a number, or the offset from a name
  bool negated = false;
  bool generic = false;  // generic(name), in an initializer
  int byte = -1;         // 1 for 0xFF00(name), in an initializer
  std::vector<Argument> items;
};

struct Location {
  std::uint64_t file = 0;
  std::uint64_t line = 0;
  int inlined_at = -1;  // an earlier entry of Body::locations
};

struct Statement {
  std::string_view text;
  std::string_view opcode;
  std::string_view guard;
  bool guard_negated = false;
  std::vector<Argument> arguments;
  std::size_t scope = 0;
  int location = -1;
};

// A pair of braces. Scope 0 is the body's own, and is its own parent.
struct Scope {
  std::size_t parent = 0;
  std::map<std::string_view, Variable> variables;
  std::map<std::string_view, std::size_t> labels;  // the statement that follows each
  std::map<std::string_view, std::vector<Argument>> branch_tables;
};

struct Body {
  std::vector<Scope> scopes;
  std::vector<Statement> statements;
  std::vector<Location> locations;
};

Module parse_module(std::string_view text);
Body parse_body(std::string_view text);
// The elements in order, with nested braces flattened.
std::vector<Argument> parse_initializer(std::string_view text);

}  // namespace heddle::simt::ptx
