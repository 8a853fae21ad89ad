// The tables of names behind type.hpp.
#include "heddle/backends/simt/ptx/type.hpp"

#include <utility>

namespace heddle::simt {

std::optional<Type> type_named(std::string_view name) {
  static constexpr std::pair<std::string_view, Type> types[] = {
      {"b8", {Type::bits, 1}},
      {"b16", {Type::bits, 2}},
      {"b32", {Type::bits, 4}},
      {"b64", {Type::bits, 8}},
      {"b128", {Type::bits, 16}},
      {"u8", {Type::unsigned_integer, 1}},
      {"u16", {Type::unsigned_integer, 2}},
      {"u32", {Type::unsigned_integer, 4}},
      {"u64", {Type::unsigned_integer, 8}},
      {"s8", {Type::signed_integer, 1}},
      {"s16", {Type::signed_integer, 2}},
      {"s32", {Type::signed_integer, 4}},
      {"s64", {Type::signed_integer, 8}},
      {"f32", {Type::real, 4}},
      {"f64", {Type::real, 8}},
      {"f16", {Type::half, 2}},
      {"f16x2", {Type::half, 4}},
      {"bf16", {Type::bfloat, 2}},
      {"bf16x2", {Type::bfloat, 4}},
      {"pred", {Type::predicate, 1}},
  };
  for (const auto& [known, type] : types) {
    if (known == name) return type;
  }
  return std::nullopt;
}

std::optional<Space> space_named(std::string_view name) {
  if (name == "global") return Space::global;
  // A cluster is always one block here, so its shared memory is that block's.
  if (name == "shared" || name == "shared::cta" || name == "shared::cluster") return Space::shared;
  if (name == "local") return Space::local;
  if (name == "const") return Space::constant;
  if (name == "param" || name == "param::entry" || name == "param::func") return Space::parameter;
  if (name == "reg") return Space::registers;
  return std::nullopt;
}

std::string_view name_of(Space space) {
  static constexpr std::string_view names[] = {"generic",  "global",    "shared",  "local",
                                               "constant", "parameter", "register"};
  return names[static_cast<int>(space)];
}

}  // namespace heddle::simt
