// Numbers as they appear in messages.
#pragma once

#include <array>
#include <cstdio>
#include <string>

namespace heddle::detail {

inline std::string fixed(double value, int decimals) {
  std::array<char, 64> text{};
  std::snprintf(text.data(), text.size(), value < 1e30 ? "%.*f" : "%.*e", decimals, value);
  return text.data();
}

inline std::string percent(double part, double whole) { return fixed(whole > 0 ? 100 * part / whole : 0, 0) + "%"; }

}  // namespace heddle::detail
