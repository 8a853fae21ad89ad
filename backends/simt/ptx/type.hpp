// PTX's scalar types and state spaces, and their names.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace heddle::simt {

enum class Space : std::uint8_t { generic, global, shared, local, constant, parameter, registers };

struct Type {
  // A half or bfloat of four bytes is a packed pair.
  enum Kind : std::uint8_t { bits, unsigned_integer, signed_integer, real, half, bfloat, predicate };
  Kind kind = bits;
  std::uint8_t bytes = 0;

  constexpr bool is_integer() const { return kind <= signed_integer; }
  constexpr bool is_signed() const { return kind == signed_integer; }
  constexpr bool is_real() const { return kind == real; }
  constexpr bool is_small_real() const { return kind == half || kind == bfloat; }
  constexpr bool is_predicate() const { return kind == predicate; }
  constexpr unsigned width() const { return 8U * bytes; }
};

// Names come without their leading dot.
std::optional<Type> type_named(std::string_view name);
std::optional<Space> space_named(std::string_view name);
std::string_view name_of(Space space);

}  // namespace heddle::simt
