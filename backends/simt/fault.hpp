// The one exception of the emulator, and the means to word its message. It stands for a mistake in the traced program
// or for something that the emulator does not support; the runtime turns it into a message and exit status 1.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

namespace heddle::simt {

class Fault : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline std::string hexadecimal(std::uint64_t value) {
  std::string digits;
  do {
    digits.insert(digits.begin(), "0123456789abcdef"[value % 16]);
    value /= 16;
  } while (value != 0);
  return "0x" + digits;
}

// Strings and integers, one after another. Streams are avoided: the runtime is called before main and after it.
template <class... Parts>
[[gnu::cold, gnu::noinline]] std::string concatenate(const Parts&... parts) {
  std::string text;
  const auto append = [&text](const auto& part) {
    if constexpr (std::is_arithmetic_v<std::decay_t<decltype(part)>>) {
      text += std::to_string(part);
    } else {
      text += part;
    }
  };
  (append(parts), ...);
  return text;
}

}  // namespace heddle::simt
