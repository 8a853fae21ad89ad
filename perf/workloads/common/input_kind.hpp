// Whether an input names a file or a generator.
#pragma once

#include <filesystem>
#include <string>

namespace heddle::perf {

/// A word and a colon start a generator's spec, unless a file has that name.
inline bool is_spec(const std::string& input) {
  std::error_code ignored;
  return input.find(':') < input.find_first_of("/.") && !std::filesystem::exists(input, ignored);
}

}  // namespace heddle::perf
