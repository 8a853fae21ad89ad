// A score is checked by the textbook bit-vector recurrences, 64 rows at a time on one thread, over all the diagonals
// that a path of the claimed cost could touch. A common subsequence is the same problem without substitutions.
#include "heddle/perf/workloads/wavefront/pairs/verify.hpp"

#include <numeric>
#include <vector>

namespace heddle::perf {
namespace {

using RowBits = std::uint64_t;
constexpr std::int64_t block_rows = 64;

// Each of these is a column of a block of rows. `advance` takes the difference between the next column and this one
// above the block, and gives that below it.

struct MyersColumn {
  RowBits plus = ~RowBits{0};
  RowBits minus = 0;

  int advance(RowBits equal, int above, int last_row) {
    const RowBits vertical = equal | minus;
    equal |= above < 0 ? 1 : 0;
    const RowBits horizontal = (((equal & plus) + plus) ^ plus) | equal;
    RowBits more = minus | ~(horizontal | plus);
    RowBits less = plus & horizontal;
    const int below = static_cast<int>(more >> last_row & 1) - static_cast<int>(less >> last_row & 1);
    more = more << 1 | (above > 0 ? 1 : 0);
    less = less << 1 | (above < 0 ? 1 : 0);
    plus = less | ~(vertical | more);
    minus = more & vertical;
    return below;
  }
};

struct HyyroColumn {
  RowBits plus = ~RowBits{0};

  // The rows past the last match nothing, and pass the carry on.
  int advance(RowBits equal, int above, int /*last_row*/) {
    const RowBits matched = plus & equal;
    const RowBits sum = plus + matched + (above < 0 ? 1 : 0);
    const RowBits carries = matched | (plus & ~sum);
    plus = sum | (plus & ~equal);
    return 1 - 2 * static_cast<int>(carries >> (block_rows - 1));
  }
};

// The fewest edits if they are at most `limit`, and otherwise some number above it.
template <class Column, class Symbol>
std::int64_t fewest_edits(const HostArray<const Symbol>& first, const HostArray<const Symbol>& second,
                          std::int64_t limit) {
  const auto rows = static_cast<std::int64_t>(first.size());
  const auto columns = static_cast<std::int64_t>(second.size());
  const Symbol* const down = first.data();
  const Symbol* const across = second.data();
  const auto greater = [](std::size_t most, Symbol symbol) { return std::max<std::size_t>(most, symbol); };
  const std::size_t highest = std::accumulate(down, down + rows, std::size_t{0}, greater);
  std::vector<RowBits> rows_of(std::accumulate(across, across + columns, highest, greater) + 1);
  std::vector<std::int16_t> differences(columns, 1);
  std::int64_t begin = 0;
  std::int64_t edits = 0;  // in column `begin`
  const auto move_to = [&](std::int64_t column) {
    for (; begin < column; ++begin) edits += differences[begin];
  };
  for (std::int64_t top = 0; top < rows; top += block_rows) {
    const auto height = static_cast<int>(std::min(block_rows, rows - top));
    move_to(top - (limit + rows - columns) / 2);
    const std::int64_t end = std::min(columns, top + height + (limit + columns - rows) / 2);
    for (int row = 0; row < height; ++row) rows_of[down[top + row]] |= RowBits{1} << row;
    Column state;
    for (std::int64_t column = begin; column < end; ++column) {
      const int below = state.advance(rows_of[across[column]], differences[column], height - 1);
      differences[column] = static_cast<std::int16_t>(below);
    }
    for (int row = 0; row < height; ++row) rows_of[down[top + row]] = 0;
    edits += height;
  }
  move_to(columns);
  return edits;
}

template <class Column>
std::int64_t fewest_edits(const HostSequence& first, const HostSequence& second, std::int64_t limit) {
  return first.is_wide() || second.is_wide() ? fewest_edits<Column>(first.widened(), second.widened(), limit)
                                             : fewest_edits<Column>(first.bytes, second.bytes, limit);
}

}  // namespace

std::optional<std::string> score_mismatch(Measure measure, const HostSequence& first, const HostSequence& second,
                                          std::int64_t score, double most_steps) {
  using std::to_string;
  const bool edit = measure == Measure::edit;
  const auto [shorter, longer] = std::minmax({first.size(), second.size()});
  const std::string claim = (edit ? "the distance is " : "the length is ") + to_string(score);
  if (score < (edit ? longer - shorter : 0) || score > (edit ? longer : shorter))
    return claim + ", which sequences of these lengths cannot have";
  const std::int64_t limit = edit ? score : shorter + longer - 2 * score;
  const std::int64_t steps = (first.size() / block_rows + 1) * std::min(second.size(), limit + block_rows);
  if (static_cast<double>(steps) > most_steps) return std::nullopt;
  const std::int64_t edits =
      edit ? fewest_edits<MyersColumn>(first, second, limit) : fewest_edits<HyyroColumn>(first, second, limit);
  if (edits == limit) return "";
  if (edits > limit) return claim + ", which no alignment reaches";
  return claim + ", but should be " + to_string(edit ? edits : (shorter + longer - edits) / 2);
}

std::string alignment_mismatch(Measure measure, const HostSequence& first, const HostSequence& second,
                               const Alignment& alignment) {
  using std::to_string;
  std::int64_t row = 0;
  std::int64_t column = 0;
  std::int64_t score = 0;
  for (const char step : alignment.steps) {
    const bool has_first = row < first.size();
    const bool has_second = column < second.size();
    const bool equal = has_first && has_second && first[row] == second[column];
    const bool unequal = has_first && has_second && !equal && measure == Measure::edit;
    if (!((step == '=' && equal) || (step == 'X' && unequal) || (step == 'I' && has_first) ||
          (step == 'D' && has_second)))
      return "the alignment has a wrong step after " + to_string(row) + " and " + to_string(column) + " symbols";
    row += step != 'D' ? 1 : 0;
    column += step != 'I' ? 1 : 0;
    score += (step == '=') == (measure == Measure::lcs) ? 1 : 0;
  }
  if (row != first.size() || column != second.size())
    return "the alignment ends after " + to_string(row) + " and " + to_string(column) + " symbols";
  if (score == alignment.score) return "";
  return "the alignment scores " + to_string(score) + ", not " + to_string(alignment.score);
}

}  // namespace heddle::perf
