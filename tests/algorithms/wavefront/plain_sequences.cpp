#include "heddle/tests/algorithms/wavefront/plain_sequences.hpp"

#include <algorithm>
#include <numeric>

namespace heddle::test {

Symbols SequenceMaker::fresh(int size) {
  Symbols symbols(size);
  for (std::uint32_t& symbol : symbols) symbol = below(letters) * spacing;
  return symbols;
}

Symbols SequenceMaker::mutated(const Symbols& original, double rate) {
  Symbols copy;
  for (const std::uint32_t symbol : original) {
    const int edit = below(100000) < rate * 100000 ? below(3) : 3;
    if (edit >= 2) copy.push_back(symbol);
    if (edit == 1 || edit == 2) copy.push_back(below(letters) * spacing);
  }
  return copy;
}

Symbols SequenceMaker::rearranged(const Symbols& original) {
  Symbols copy;
  for (std::size_t begin = 0, end = 0; begin < original.size(); begin = end) {
    end = std::min(begin + 1 + below(original.size() / 2 + 1), original.size());
    Symbols piece(original.begin() + begin, original.begin() + end);
    const int kind = below(8);
    if (kind == 0) continue;
    if (kind == 1) copy.insert(copy.end(), piece.size(), piece[0]);
    if (kind == 2) copy.insert(copy.end(), piece.rbegin(), piece.rend());
    if (kind >= 4) piece = mutated(piece, kind == 4 ? 1 : kind == 5 ? 0.3 : 0.02);
    copy.insert(copy.end(), piece.begin(), piece.end());
  }
  return copy;
}

int plain_distance(const Symbols& first, const Symbols& second, bool substitutions, const RowListener& listener) {
  const int mismatch = substitutions ? 1 : 2;
  std::vector<int> above(second.size() + 1);
  std::vector<int> values(above.size());
  std::iota(values.begin(), values.end(), 0);
  for (std::size_t row = 0;; ++row) {
    if (listener) listener(static_cast<int>(row), values);
    if (row == first.size()) return values.back();
    above.swap(values);
    for (std::size_t column = 0; column < second.size(); ++column)
      values[column + 1] =
          std::min(above[column + 1] + 1, above[column] + (first[row] == second[column] ? 0 : mismatch));
    int left = values[0] = above[0] + 1;
    for (std::size_t column = 1; column < values.size(); ++column)
      left = values[column] = std::min(values[column], left + 1);
  }
}

int cost_of(const std::string& steps, const Symbols& first, const Symbols& second, bool substitutions) {
  std::size_t row = 0;
  std::size_t column = 0;
  int cost = 0;
  for (const char step : steps) {
    if (step == '=' || (step == 'X' && substitutions)) {
      if (row >= first.size() || column >= second.size() || (first[row++] == second[column++]) != (step == '='))
        return -1;
    } else if (step == 'I' || step == 'D') {
      ++(step == 'I' ? row : column);
    } else {
      return -1;
    }
    cost += step == '=' ? 0 : 1;
  }
  return row == first.size() && column == second.size() ? cost : -1;
}

}  // namespace heddle::test
