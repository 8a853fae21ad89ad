#include "heddle/core/io/fields.hpp"

#include <algorithm>

#include "heddle/core/text.hpp"

namespace heddle::detail {

std::string Fields::quoted(std::string_view field) { return in_quotes(field); }

bool Fields::unusual_real(double& value) {
  const char* stop = at_;
  while (!ends_field(*stop)) ++stop;
  const bool plus = *at_ == '+' && at_[1] != '-';
  std::string field(at_ + (plus ? 1 : 0), stop);
  constexpr std::string_view typeset_minus = "\xE2\x88\x92";  // as copied from a web page or a paper
  if (const std::size_t at = field.find(typeset_minus); at != std::string::npos)
    field.replace(at, typeset_minus.size(), "-");
  std::replace_if(
      field.begin(), field.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
  const char* const last = field.data() + field.size();
  if (field.empty() || fast_float::from_chars(field.data(), last, value).ptr != last) return false;
  at_ = stop;
  return true;
}

std::int64_t Fields::unusual_whole(const char* what) {
  const char* const start = at_;
  double value = 0;
  const bool whole = try_real(value) && value == std::floor(value);
  if (whole && std::abs(value) < 0x1p53) return static_cast<std::int64_t>(value);
  at_ = start;
  if (whole) throw BadLine{std::string(what) + " " + quoted(word()) + " is too large"};
  refuse(what, "a whole number");
}

void Fields::refuse(const char* what, const char* kind) {
  if (!more()) throw BadLine{std::string(what) + " is missing"};
  throw BadLine{std::string(what) + " " + quoted(word()) + " is not " + kind};
}

void Fields::refuse_extra(const char* expected) {
  const bool after_comma = at_[-1] == ',';
  throw BadLine{"unexpected " + quoted(word()) + ": the line should hold only " + expected +
                (after_comma ? " (write numbers with a decimal point and no commas)" : "")};
}

}  // namespace heddle::detail
