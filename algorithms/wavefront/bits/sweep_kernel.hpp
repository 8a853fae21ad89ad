// One pass down the matrix. Warps take strips in order, and each follows the one above it a tile behind, so the tiles
// in hand form a wavefront with no barrier. Only the strips' bottom edges are kept, in one array, a byte a column.
//
// The pass looks for a path to a target cell that costs at most `bound`. A cell is dead if its distance, plus the
// diagonals between it and the target, exceeds that. Each strip starts at the first live cell of the edge above it, and
// ends where a path from that edge must die, so the band narrows as the cost mounts. Cells outside it are taken to rise
// by one a step, which is never too low, so every cell of a best path within the bound is exact.
#pragma once

#include <cstddef>
#include <cstdint>

#include "heddle/algorithms/wavefront/bits/match_table.hpp"

namespace heddle::detail::bits {

/// A band may start on a cell that is dead by this much, which ends the search for its start in a few jumps.
constexpr int slack = 64;

/// The edge between two strips. The one above writes it, `state` last.
struct alignas(64) Boundary {
  static constexpr std::int32_t finished = 0x7FFFFFFF;
  static constexpr std::int32_t dead = -1;

  std::int32_t state;        ///< 0 at first; then 1 + the columns that are ready; then one of the above
  std::int32_t first;        ///< the band's first column
  std::int32_t first_score;  ///< the distance there; if dead, by how much the best cell missed the bound
  std::int32_t last;         ///< valid once finished
  std::int32_t last_score;
};

/// Rows count from the top edge, and columns from its first.
struct Sweep {
  Codes codes;
  int padding;   ///< rows by which the first strip starts above the top edge
  int columns;   ///< the target's column
  int diagonal;  ///< the target's column less its row
  std::int64_t bound;
  int first_strip;
  int end_strip;
  int tile_width;
  int stack;  ///< strips in a tile
  std::int32_t* tickets;
  Boundary* boundaries;
  std::uint8_t* edge;  ///< zeros beyond the top edge's last column
  char* tables;        ///< `stack` for each warp
  std::size_t table_bytes;
  int save_every;  ///< if not 0, the edges under each so many strips go to `saved`, each from its first column
  std::uint8_t* saved;
  std::size_t saved_pitch;

  /// The highest diagonal that a live path can reach from an edge with this last cell. No other cell of the edge gives
  /// more, since the distance falls by at most one a column.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t reach(std::int64_t row, std::int64_t last, std::int64_t score) const {
    return (bound + diagonal + (last - row) - score) / 2;
  }
};

template <class Warp>
KOKKOS_FORCEINLINE_FUNCTION std::int64_t rise_over(const Warp& warp, Measure measure, const std::uint8_t* drops,
                                                   int begin, int end) {
  std::uint32_t sum = 0;
  for (int column = begin + warp.lane; column < end; column += Warp::size) sum += read_shared(drops + column);
  return end - begin - std::int64_t{fall_of(measure)} * warp.reduce(sum, Plus{});
}

template <class Warp>
constexpr int most_stack = Warp::size > 1 ? 4 : 16;

/// One strip's way through its band. All lanes hold the same numbers.
template <Measure measure, class Warp>
class StripWalk {
 public:
  using Lanes = Strip<measure, Warp>;
  enum class Phase { unborn, seeking, running, finished, dead };

  KOKKOS_FORCEINLINE_FUNCTION void assign(int strip, char* table) {
    number_ = strip;
    table_ = table;
    phase_ = Phase::unborn;
  }

  KOKKOS_FORCEINLINE_FUNCTION Phase phase() const { return phase_; }

  /// Runs the next tile if the edge above it is ready, and says whether it did.
  KOKKOS_INLINE_FUNCTION bool advance(const Warp& warp, const Sweep& sweep) {
    const Boundary& above = sweep.boundaries[number_];
    const std::int32_t state = warp.from_lane(relaxed::load(&above.state), 0);
    if (state == 0) return false;
    keep_order();
    if (state == Boundary::dead) return die(warp, sweep, 0);
    const int top = number_ * Lanes::height - sweep.padding;
    const int padding = larger(-top, 0);
    const MatchTable<measure, Warp> table(sweep.codes, table_, top);
    if (phase_ == Phase::unborn) {
      first_ = read_shared(&above.first);
      score_ = read_shared(&above.first_score);
      table.build(warp);
      phase_ = Phase::seeking;
    }
    if (phase_ == Phase::seeking) {
      const std::int64_t excess = seek(warp, sweep, top + padding, state - 1);
      if (excess > slack) return first_ >= top + padding + sweep.diagonal && die(warp, sweep, excess);
      lanes_.start(warp, padding);
      step_ = first_;
      score_ += Lanes::height - padding;
      if (warp.lane == 0) {
        below(sweep).first = first_;
        below(sweep).first_score = static_cast<std::int32_t>(score_);
      }
      phase_ = Phase::running;
    }

    // Each strip's tiles lie `lag` left of those above, whose bottom edges then end just where these tiles do.
    const auto shifted = static_cast<std::uint32_t>(step_ + number_ * Lanes::lag);
    std::int64_t stop = std::int64_t{step_} + sweep.tile_width - shifted % sweep.tile_width;
    const bool holding = padding != 0 && step_ - first_ < Lanes::lag;
    if (holding) stop = step_ + 1;
    int end = -1;
    if (state == Boundary::finished) {
      const int last = read_shared(&above.last);
      const std::int64_t reach = top + Lanes::height + sweep.reach(top + padding, last, read_shared(&above.last_score));
      end = static_cast<int>(smaller<std::int64_t>(larger<std::int64_t>(reach, larger(last, first_)), sweep.columns));
      stop = smaller<std::int64_t>(stop, end + Lanes::lag);
    } else if (stop >= state) {
      return false;
    }

    const int begun = larger(step_ - Lanes::lag, first_);
    table.carry(warp, lanes_, sweep.edge, sweep.edge, step_, static_cast<int>(stop));
    step_ = static_cast<int>(stop);
    if (holding) lanes_.hold_back(warp, padding, step_ - first_);
    const int ready = larger(step_ - Lanes::lag, first_);
    record(warp, sweep, begun, ready);
    if (step_ - Lanes::lag != end) return publish(warp, sweep, ready + 1);

    if (warp.lane == 0) {
      below(sweep).last = end;
      below(sweep).last_score = static_cast<std::int32_t>(score_);
    }
    publish(warp, sweep, Boundary::finished);
    table.release(warp);
    phase_ = Phase::finished;
    return true;
  }

 private:
  KOKKOS_FORCEINLINE_FUNCTION Boundary& below(const Sweep& sweep) const { return sweep.boundaries[number_ + 1]; }

  // Moves right over dead cells, as far as the edge is ready, and returns by how much the cell reached is dead. That
  // falls by at most two a column, and only up to the target's diagonal.
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t seek(const Warp& warp, const Sweep& sweep, int row, int ready) {
    const int best = row + sweep.diagonal;
    for (;;) {
      const std::int64_t excess = score_ + larger(best - first_, first_ - best) - sweep.bound;
      const int next = static_cast<int>(smaller<std::int64_t>(first_ + excess / 2, smaller(best, ready)));
      if (excess <= slack || next <= first_) return excess;
      score_ += rise_over(warp, measure, sweep.edge, first_, next);
      first_ = next;
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void record(const Warp& warp, const Sweep& sweep, int begin, int end) {
    score_ += rise_over(warp, measure, sweep.edge, begin, end);
    if (sweep.save_every == 0 || (number_ + 1) % sweep.save_every != 0) return;
    std::uint8_t* const saved = sweep.saved + number_ / sweep.save_every * sweep.saved_pitch + (begin - first_);
    const std::uint8_t* const drops = sweep.edge + begin;
    for (int column = warp.lane; column < end - begin; column += Warp::size)
      saved[column] = read_shared(drops + column);
  }

  KOKKOS_FORCEINLINE_FUNCTION bool publish(const Warp& warp, const Sweep& sweep, std::int32_t state) const {
    keep_order();
    warp.synchronize();
    if (warp.lane == 0) relaxed::store(&below(sweep).state, state);
    return true;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool die(const Warp& warp, const Sweep& sweep, std::int64_t excess) {
    if (warp.lane == 0) below(sweep).first_score = static_cast<std::int32_t>(excess);
    phase_ = Phase::dead;
    return publish(warp, sweep, Boundary::dead);
  }

  Lanes lanes_;
  std::int64_t score_;  // at first_ on the edge above while seeking; then at the end of the bottom edge so far
  char* table_;
  int number_;
  int first_;
  int step_;
  Phase phase_;
};

template <Measure measure>
struct SweepKernel {
  Sweep sweep;

  // A strip waits only for one that a running warp has taken, so this cannot deadlock, however few warps are resident.
  template <class Warp>
  KOKKOS_INLINE_FUNCTION void operator()(int worker, const Warp& warp) const {
    using Walk = StripWalk<measure, Warp>;
    const Sweep own = sweep;
    Walk walks[most_stack<Warp>];
    for (;;) {
      const int ticket = warp.from_lane(warp.lane == 0 ? relaxed::add(own.tickets, 1) : 0, 0);
      const int first = own.first_strip + ticket * own.stack;
      const int count = smaller(own.stack, own.end_strip - first);
      if (count <= 0) return;
      for (int walk = 0; walk < count; ++walk)
        walks[walk].assign(first + walk, own.tables + (worker * own.stack + walk) * own.table_bytes);
      Patience patience;
      for (int left = count; left > 0;) {
        bool moved = false;
        for (int walk = 0; walk < count; ++walk) {
          if (walks[walk].phase() >= Walk::Phase::finished || !walks[walk].advance(warp, own)) continue;
          moved = true;
          if (walks[walk].phase() >= Walk::Phase::finished) --left;
        }
        if (moved) {
          patience = {};
        } else {
          patience.wait();
        }
      }
      if (walks[count - 1].phase() == Walk::Phase::dead) return;
    }
  }
};

}  // namespace heddle::detail::bits
