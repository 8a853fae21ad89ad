// The sizes past which an input is refused before anything is allocated for it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace heddle {

/// The most rows or columns: 32-bit numbers, less room for rounding up to whole slices and windows.
constexpr std::int32_t max_dimension = 2'147'000'000;

namespace detail {

/// Why a matrix of this size cannot be assembled and multiplied on this machine, if it cannot.
std::optional<std::string> why_too_large(double rows, double columns, double entries, int peak_bytes_per_entry);

}  // namespace detail
}  // namespace heddle
