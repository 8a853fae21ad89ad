// The default variant's choice, from the matrix's structure and the device's traits alone.
#pragma once

#include <optional>
#include <string>

#include "heddle/algorithms/sparse/diagonal_layout.hpp"

namespace heddle::detail {

struct Choice {
  SpmvVariant variant;
  std::string reason;
  std::optional<DiagonalLayout> diagonals;  ///< found along the way, if the variant is `diagonal`
};

Choice choose_variant(const Planning& planning, std::size_t scalar_bytes);

}  // namespace heddle::detail
