// How one sequence turns into another.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace heddle {

struct Alignment {
  /// The length of the common subsequence, or the edit distance.
  std::int64_t score = 0;
  /// A letter a step: `=` takes an equal symbol from each sequence and `X` an unequal one, `I` takes a symbol of the
  /// first only and `D` one of the second only. The alignment of a common subsequence has no `X`.
  std::string steps;
};

/// The steps with their runs counted, such as "3=1X2I".
inline std::string cigar(const Alignment& alignment) {
  const std::string& steps = alignment.steps;
  std::string text;
  for (std::size_t begin = 0, end = 0; begin < steps.size(); begin = end) {
    while (end < steps.size() && steps[end] == steps[begin]) ++end;
    text += std::to_string(end - begin);
    text += steps[begin];
  }
  return text;
}

/// The symbols that the alignment matches, given the first sequence in host memory.
template <class Symbol>
std::vector<Symbol> common_subsequence(const Alignment& alignment, const Symbol* first) {
  std::vector<Symbol> common;
  for (const char step : alignment.steps) {
    if (step == '=') common.push_back(*first);
    if (step != 'D') ++first;
  }
  return common;
}

}  // namespace heddle
