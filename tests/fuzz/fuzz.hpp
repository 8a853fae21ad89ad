// What the fuzz targets share. A target that gets an InputError has refused its input, as it may. Any other exception
// ends the program, and libFuzzer saves the input.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

namespace heddle::fuzz {

/// An input is a file. If its last byte is 128 or more, that is no part of the file, and chooses a reader's options.
class Input {
 public:
  explicit Input(std::string_view all) : all_(all) {}

  std::string_view all() const { return all_; }
  std::string_view text() const { return all_.substr(0, all_.size() - (has_options() ? 1 : 0)); }

  /// `count` of the seven bits of options, from bit `first`.
  unsigned option(unsigned first, unsigned count = 1) const {
    return has_options() ? static_cast<unsigned char>(all_.back()) >> first & ((1U << count) - 1) : 0;
  }

 private:
  bool has_options() const { return !all_.empty() && static_cast<unsigned char>(all_.back()) >= 128; }

  std::string_view all_;
};

/// The path of a temporary file with these contents, which the next call replaces.
std::string as_file(std::string_view contents);

/// For what a reader promises of its result.
inline void ensure(bool kept, const char* promise) {
  if (!kept) throw std::logic_error(promise);
}

using Targets = std::map<std::string, std::function<void(const Input&)>>;

/// Each program defines this.
Targets targets();

}  // namespace heddle::fuzz
