#include "heddle/core/io/utf8.hpp"

#include <iconv.h>

#include "heddle/core/error.hpp"

namespace heddle::detail {
namespace {

constexpr const char* native_utf32 = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? "UTF-32BE" : "UTF-32LE";

// Returns how many bytes it wrote, and leaves in `input` what it could not convert.
std::size_t recode(const char* from, const char* to, std::string_view& input, void* output, std::size_t room) {
  if (input.empty()) return 0;
  iconv_t converter = iconv_open(to, from);
  if (converter == reinterpret_cast<iconv_t>(-1))
    throw Error(std::string("this system's iconv cannot convert ") + from + " to " + to);
  char* source = const_cast<char*>(input.data());
  char* target = static_cast<char*>(output);
  std::size_t unread = input.size();
  std::size_t unwritten = room;
  iconv(converter, &source, &unread, &target, &unwritten);
  iconv_close(converter);
  input.remove_prefix(input.size() - unread);
  return room - unwritten;
}

}  // namespace

std::vector<std::uint32_t> decode_utf8(std::string_view& text) {
  std::vector<std::uint32_t> code_points(text.size());
  code_points.resize(recode("UTF-8", native_utf32, text, code_points.data(), 4 * code_points.size()) / 4);
  return code_points;
}

std::string encode_utf8(const std::vector<std::uint32_t>& code_points) {
  std::string_view input(reinterpret_cast<const char*>(code_points.data()), 4 * code_points.size());
  std::string text(input.size(), '\0');
  text.resize(recode(native_utf32, "UTF-8", input, text.data(), text.size()));
  if (!input.empty()) throw Error("a symbol is no Unicode code point");
  return text;
}

}  // namespace heddle::detail
