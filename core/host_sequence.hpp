// What the sequence reader and generators return.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "heddle/backends/memory.hpp"

namespace heddle {

/// The symbols are in `bytes` if all are below 256, and otherwise in `code_points`. The other array is empty.
struct HostSequence {
  HostArray<const std::uint8_t> bytes{};
  HostArray<const std::uint32_t> code_points{};
  std::string remarks{};  ///< what the file was taken for, for the user to see

  bool is_wide() const { return code_points.size() != 0; }
  std::int64_t size() const { return static_cast<std::int64_t>(bytes.size() + code_points.size()); }
  std::uint32_t operator[](std::int64_t index) const { return is_wide() ? code_points[index] : bytes[index]; }

  /// The symbols in 32 bits, to go with a sequence that needs them.
  HostArray<const std::uint32_t> widened() const {
    if (is_wide()) return code_points;
    const auto wide = detail::allocate<std::uint32_t>("heddle::sequence", bytes.size());
    std::copy_n(bytes.data(), bytes.size(), wide.data());
    return wide;
  }
};

}  // namespace heddle
