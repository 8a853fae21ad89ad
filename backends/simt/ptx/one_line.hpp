// A PTX statement as it is shown in a message or a table.
#pragma once

#include <string>
#include <string_view>

namespace heddle::simt {

/// With each run of white space as one space, and none at the start.
inline std::string on_one_line(std::string_view text) {
  std::string line;
  for (const char c : text) {
    const bool space = c == ' ' || c == '\t' || c == '\n' || c == '\r';
    if (!space || (!line.empty() && line.back() != ' ')) line += space ? ' ' : c;
  }
  return line;
}

}  // namespace heddle::simt
