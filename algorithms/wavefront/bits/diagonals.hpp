// Diagonal transitions, the method of Ukkonen and of Myers: for each cost in turn, the furthest row that it reaches on
// each diagonal. That takes about distance^2 steps and one look at each symbol, so it is the fastest way for sequences
// that hardly differ.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <vector>

#include "heddle/algorithms/wavefront/bits/pair.hpp"
#include "heddle/algorithms/wavefront/bits/recurrences.hpp"

namespace heddle::detail::bits {

class DiagonalSearch {
 public:
  /// With `keep`, all fronts are kept for trace(): 4 bytes for each step of the budget.
  DiagonalSearch(Measure measure, bool keep) : stride_(fall_of(measure)), keep_(keep) {}

  /// The distance, or nothing once it looks like taking more than `budget` steps.
  template <class Symbol>
  std::optional<int> run(const Pair<Symbol>& pair, std::int64_t budget) {
    const int most = static_cast<int>(std::sqrt(static_cast<double>(budget * stride_)));
    const int target = pair.columns - pair.rows;
    if (std::abs(target) > most) return std::nullopt;
    most_ = most;
    fronts_.reserve(keep_ ? start_of(most + 1) : 0);
    fronts_.resize(std::max(fronts_.size(), start_of(1) + (keep_ ? 0 : start_of(1))));
    std::int64_t compared = 0;
    for (int cost = 0; cost <= most; ++cost) {
      if (keep_) fronts_.resize(start_of(cost + 1));
      std::int32_t* const front = open_front(cost);
      compared += follow_matches(pair, front, -cost, size_of(cost));
      if (reaches(cost, pair.rows, target)) return cost;
      if (compared > 16 * budget + 2 * std::int64_t{pair.rows}) break;  // repeats make many diagonals long
      // A sixteenth of the budget is spent before the pace is trusted, and then it is allowed two deviations.
      if (4 * cost <= most || cost % 4 != 0) continue;
      const double done = 2.0 * *std::max_element(front, front + size_of(cost)) / (1.0 * pair.rows + pair.columns);
      if (cost - 2 * std::sqrt(cost) > done * most) break;
    }
    return std::nullopt;
  }

  /// Appends the steps of a best alignment, last first, after a run() that kept its fronts and found `cost`.
  template <class Symbol>
  void trace(const Pair<Symbol>& pair, int cost, std::string& steps) const {
    for (int row = pair.rows, column = pair.columns;; --cost) {
      const int run = agreeing_before(pair.down + row, pair.across + column, std::min(row, column));
      steps.append(run, '=');
      row -= run;
      column -= run;
      if (cost == 0) return;
      const bool both = stride_ == 1 && row > 0 && column > 0 && reaches(cost - 1, row - 1, column - row);
      const bool up = !both && row > 0 && reaches(cost - 1, row - 1, column - row + 1);
      steps += both ? 'X' : up ? 'I' : 'D';
      row -= both || up ? 1 : 0;
      column -= up ? 0 : 1;
    }
  }

 private:
  static constexpr std::int32_t unreached = -(1 << 30);
  static constexpr int guards = 2;  // unreached diagonals on each side of a front

  int size_of(int cost) const { return 2 * cost / stride_ + 1; }

  // Fronts that are not kept take turns in two places.
  std::size_t start_of(int cost) const {
    const auto before = static_cast<std::size_t>(cost);
    if (!keep_) return before % 2 * (size_of(most_) + 2 * guards);
    return before * (before - 1) / stride_ + before * (1 + 2 * guards);
  }

  // The rows that one more edit leads to, before their matches are followed.
  std::int32_t* open_front(int cost) {
    std::int32_t* const front = fronts_.data() + start_of(cost) + guards;
    const int size = size_of(cost);
    std::fill_n(front - guards, guards, unreached);
    std::fill_n(front + size, guards, unreached);
    front[0] = 0;
    if (cost == 0) return front;
    const std::int32_t* const old = fronts_.data() + start_of(cost - 1) + guards;
    const int behind = 2 / stride_;  // the place of the next lower diagonal; with stride 2 there is no own diagonal
    const int own = behind - 1;
    for (int place = 0; place < size; ++place)
      front[place] = std::max(old[place - behind], std::max(old[place - own], old[place]) + 1);
    return front;
  }

  // Returns the length of the long runs. Most end within one comparison of eight bytes, with no branch to mispredict.
  template <class Symbol>
  std::int64_t follow_matches(const Pair<Symbol> pair, std::int32_t* front, int diagonal, int size) const {
    constexpr int word = 8 / sizeof(Symbol);
    const int stride = stride_;
    std::int64_t compared = 0;
    for (std::int32_t* const end = front + size; front != end; ++front, diagonal += stride) {
      const std::int64_t row = *front;
      const std::int64_t column = row + diagonal;
      if (row >= 0 && row + word <= pair.rows && column + word <= pair.columns) {
        const int run = agreeing(pair.down + row, pair.across + column, word);
        *front += run;
        if (run < word) continue;
      }
      const int last = std::min(pair.rows, pair.columns - diagonal);
      const int from = std::min(*front, last);
      if (from < std::max(-diagonal, 0)) {
        *front = unreached;
        continue;
      }
      const int run = agreeing(pair.down + from, pair.across + from + diagonal, last - from);
      *front = from + run;
      compared += run;
    }
    return compared;
  }

  bool reaches(int cost, int row, int diagonal) const {
    if (std::abs(diagonal) > cost || (diagonal + cost) % stride_ != 0) return false;
    return fronts_[start_of(cost) + guards + (diagonal + cost) / stride_] >= row;
  }

  int stride_;  // without substitutions, a cost reaches only every other diagonal
  bool keep_;
  int most_ = 0;
  std::vector<std::int32_t> fronts_;
};

}  // namespace heddle::detail::bits
