// Between UTF-8 and code points, by iconv.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace heddle::detail {

/// Decodes as far as the text is UTF-8, and leaves the rest in it.
std::vector<std::uint32_t> decode_utf8(std::string_view& text);

/// Throws Error if a number is no code point.
std::string encode_utf8(const std::vector<std::uint32_t>& code_points);

}  // namespace heddle::detail
