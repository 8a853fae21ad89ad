// Diagonal transitions, the method of Ukkonen and of Myers: for each cost in turn, the furthest row that it reaches on
// each diagonal. That takes about distance^2 / 2 steps and one look at each symbol, so it is the fastest way for
// sequences that hardly differ.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "heddle/algorithms/wavefront/bits/pair.hpp"
#include "heddle/algorithms/wavefront/bits/recurrences.hpp"
#include "heddle/backends/hints.hpp"

namespace heddle::detail::bits {

class DiagonalSearch {
 public:
  explicit DiagonalSearch(Measure measure) : stride_(fall_of(measure)) {}

  /// The greatest distance that run() can find in so many steps.
  int most_within(std::int64_t steps) const { return static_cast<int>(std::sqrt(2.0 * stride_ * steps)); }

  /// The cost of some path, and nearly always of a best one, from only the diagonals near the one that leads. Nothing
  /// if it meets a long gap or a stretch with many differences.
  template <class Symbol>
  std::optional<int> scout(const Pair<Symbol>& pair) {
    constexpr int radius = 8;
    constexpr int window = 64;      // edits
    constexpr int least_pace = 24;  // rows and columns an edit; any slower, and probing bands is cheaper
    start(pair, false, 2 * radius + 1);
    for (std::int64_t before = 0; !arrived(pair);) {
      int leader = 0;
      std::int64_t furthest = -1;
      for (int place = 0, diagonal = front_.low; place < front_.size; ++place, diagonal += stride_) {
        const std::int64_t way = 2 * std::int64_t{rows_[front_.start + place]} + diagonal;
        leader = way > furthest ? diagonal : leader;
        furthest = std::max(furthest, way);
      }
      if (cost_ % window == window - 1 && furthest - std::exchange(before, furthest) < window * least_pace / stride_)
        return std::nullopt;
      advance(pair, leader, radius * stride_ - (stride_ - 1));
    }
    return cost_;
  }

  /// The distance, or nothing if it is over `bound`. Unless that is `sure`, also nothing once it looks like being over.
  /// With `keep`, all fronts are kept for trace(): 4 bytes a step.
  template <class Symbol>
  std::optional<int> run(const Pair<Symbol>& pair, int bound, bool sure, bool keep) {
    const int target = pair.columns - pair.rows;
    bound -= (bound + target) % stride_ != 0 ? 1 : 0;
    if (std::abs(target) > bound) return std::nullopt;
    const std::int64_t steps = std::int64_t{bound} * bound / (2 * stride_);
    if (keep) rows_.reserve(steps + (bound + 2) * std::int64_t{2 + 2 * guards});
    start(pair, keep, bound + 1);
    while (!arrived(pair)) {
      // Repeats make many diagonals long.
      if (cost_ == bound || compared_ > 16 * steps + 2 * std::int64_t{pair.rows}) return std::nullopt;
      // A thirtieth of the steps are spent before the pace is trusted, and then it is allowed two deviations.
      if (!sure && 8 * cost_ > bound && cost_ % 4 == 0) {
        const std::int32_t* const rows = rows_.data() + front_.start;
        const double done = 2.0 * *std::max_element(rows, rows + front_.size) / (1.0 * pair.rows + pair.columns);
        if (cost_ - 2 * std::sqrt(cost_) > done * bound) return std::nullopt;
      }
      advance(pair, target, bound - cost_ - 1);
    }
    return cost_;
  }

  /// Appends the steps of a best alignment, last first, after a run() that kept its fronts and found the distance.
  template <class Symbol>
  void trace(const Pair<Symbol>& pair, std::string& steps) const {
    for (int row = pair.rows, column = pair.columns, cost = cost_;; --cost) {
      const int run = agreeing_before(pair.down + row, pair.across + column, std::min(row, column));
      steps.append(run, '=');
      row -= run;
      column -= run;
      if (cost == 0) return;
      const Front& cheaper = kept_[cost - 1];
      const bool both = stride_ == 1 && row > 0 && column > 0 && reaches(cheaper, row - 1, column - row);
      const bool up = !both && row > 0 && reaches(cheaper, row - 1, column - row + 1);
      steps += both ? 'X' : up ? 'I' : 'D';
      row -= both || up ? 1 : 0;
      column -= up ? 0 : 1;
    }
  }

 private:
  static constexpr std::int32_t unreached = -(1 << 30);
  static constexpr int guards = 2;  // unreached diagonals on each side of a front

  /// The rows that one cost reaches on `size` diagonals from `low` up.
  struct Front {
    std::size_t start;
    int low;
    int size;
  };

  template <class Symbol>
  void start(const Pair<Symbol>& pair, bool keep, int widest) {
    keep_ = keep;
    pitch_ = widest + 2 * guards;
    cost_ = 0;
    compared_ = 0;
    kept_.clear();
    if (!keep && rows_.size() < 2 * pitch_) rows_.resize(2 * pitch_);
    *open({guards, 0, 1}) = agreeing(pair.down, pair.across, std::min(pair.rows, pair.columns));
  }

  std::int32_t* open(const Front& front) {
    front_ = front;
    if (keep_) {
      kept_.push_back(front);
      rows_.resize(front.start + front.size + guards);
    }
    std::int32_t* const rows = rows_.data() + front.start;
    std::fill_n(rows - guards, guards, unreached);
    std::fill_n(rows + front.size, guards, unreached);
    return rows;
  }

  // Spends one more edit, on the diagonals within `radius` of `middle`. Fronts that are not kept take turns in two
  // places.
  template <class Symbol>
  void advance(const Pair<Symbol>& pair, int middle, int radius) {
    const Front last = front_;
    const int low = std::max(last.low - 1, middle - radius);
    const int high = std::min(last.low + (last.size - 1) * stride_ + 1, middle + radius);
    const int size = places(high - low) + 1;
    ++cost_;
    std::int32_t* __restrict const rows =
        open({keep_ ? last.start + last.size + 2 * guards : cost_ % 2 * pitch_ + guards, low, size});
    const std::int32_t* __restrict const lower = rows_.data() + last.start + places(low - 1 - last.low);
    const int higher = places(2);  // and with a stride of 2, there is no diagonal between
    std::uint32_t furthest = 0;    // or huge, if one is unreached
    for (int place = 0; place < size; ++place) {
      rows[place] = std::max(lower[place], std::max(lower[place + 1], lower[place + higher]) + 1);
      furthest = std::max(furthest, static_cast<std::uint32_t>(rows[place]));
    }
    if (std::int64_t{furthest} + 8 <= std::min(pair.rows, pair.columns - high)) {
      follow_inside(pair, rows, low, size);
    } else {
      for (int place = 0; place < size; ++place) rows[place] = follow(pair, rows[place], low + place * stride_);
    }
  }

  // Most runs end within one comparison of eight bytes, with no branch to mispredict.
  template <class Symbol>
  void follow_inside(const Pair<Symbol>& pair, std::int32_t* rows, std::int64_t diagonal, int size) {
    const Symbol* const down = pair.down;
    const Symbol* const across = pair.across;
    const std::int64_t stride = stride_;
    for (std::int32_t* const end = rows + size; rows != end; ++rows, diagonal += stride) {
      const std::int64_t row = *rows;
      const std::uint64_t unlike = unlike_bits(down + row, across + (row + diagonal));
      if (HEDDLE_RARELY(unlike == 0)) {
        *rows = follow(pair, *rows, static_cast<int>(diagonal));
      } else {
        *rows += first_unlike<Symbol>(unlike);
      }
    }
  }

  template <class Symbol>
  std::int32_t follow(const Pair<Symbol>& pair, std::int32_t row, int diagonal) {
    const int last = std::min(pair.rows, pair.columns - diagonal);
    const int from = std::min(row, last);
    if (from < std::max(-diagonal, 0)) return unreached;
    const int run = agreeing(pair.down + from, pair.across + from + diagonal, last - from);
    compared_ += run;
    return from + run;
  }

  int places(int diagonals) const { return stride_ == 1 ? diagonals : diagonals / 2; }

  bool reaches(const Front& front, int row, int diagonal) const {
    const int place = places(diagonal - front.low);
    return place >= 0 && place < front.size && front.low + place * stride_ == diagonal &&
           rows_[front.start + place] >= row;
  }

  template <class Symbol>
  bool arrived(const Pair<Symbol>& pair) const {
    return reaches(front_, pair.rows, pair.columns - pair.rows);
  }

  int stride_;  // without substitutions, a cost reaches only every other diagonal
  bool keep_ = false;
  std::size_t pitch_ = 0;
  int cost_ = 0;
  std::int64_t compared_ = 0;
  Front front_{};
  std::vector<Front> kept_;
  std::vector<std::int32_t> rows_;
};

}  // namespace heddle::detail::bits
