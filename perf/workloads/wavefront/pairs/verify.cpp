// A score is checked by Ukkonen's diagonal transitions: for 0, 1, 2... edits, how far down each diagonal of the table
// they reach. A common subsequence is the same problem without substitutions.
#include "heddle/perf/workloads/wavefront/pairs/verify.hpp"

#include <cstdlib>
#include <limits>
#include <vector>

namespace heddle::perf {
namespace {

// The fewest edits, or limit + 1 if that is more. Diagonal k holds the cells (i, i + k).
template <class View>
std::optional<std::int64_t> fewest_edits(const View& first, const View& second, bool substitutions, std::int64_t limit,
                                         double most_steps) {
  const auto rows = static_cast<std::int64_t>(first.size());
  const auto columns = static_cast<std::int64_t>(second.size());
  const auto* const a = first.data();
  const auto* const b = second.data();
  const std::int64_t goal = columns - rows;
  const int stride = substitutions ? 1 : 2;  // without them, an edit always changes the diagonal
  if (0.5 * (limit - std::abs(goal) + 1) * (limit + std::abs(goal) + 1) > most_steps * stride) return std::nullopt;

  std::vector<std::int32_t> diagonals(std::min(rows, limit) + std::min(columns, limit) + 3, -2);
  std::int32_t* const reach = diagonals.data() + std::min(rows, limit) + 1;
  std::int64_t matches = 0;
  for (std::int64_t edits = 0; edits <= limit; ++edits) {
    std::int64_t low = std::max({-edits, -rows, goal - (limit - edits)});
    const std::int64_t high = std::min({edits, columns, goal + (limit - edits)});
    if (!substitutions && (low - edits) % 2 != 0) ++low;
    for (std::int64_t k = low, left = reach[low - 1]; k <= high; k += stride) {
      const std::int64_t end = std::min(rows, columns - k);
      const std::int64_t own = reach[k] + (substitutions ? 1 : 0);
      const std::int64_t start = std::min(end, std::max({std::int64_t{0}, left, own, reach[k + 1] + std::int64_t{1}}));
      std::int64_t row = start;
      while (row < end && a[row] == b[row + k]) ++row;
      matches += row - start;
      left = reach[k + stride - 1];
      reach[k] = static_cast<std::int32_t>(row);
    }
    if (reach[goal] == rows) return edits;
    if (matches > 4 * most_steps) return std::nullopt;  // as between repetitive sequences
  }
  return limit + 1;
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
  const std::optional<std::int64_t> edits =
      first.is_wide() || second.is_wide() ? fewest_edits(first.widened(), second.widened(), edit, limit, most_steps)
                                          : fewest_edits(first.bytes, second.bytes, edit, limit, most_steps);
  if (!edits) return std::nullopt;
  if (*edits == limit) return "";
  if (*edits > limit) return claim + ", which no alignment reaches";
  return claim + ", but should be " + to_string(edit ? *edits : (shorter + longer - *edits) / 2);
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
