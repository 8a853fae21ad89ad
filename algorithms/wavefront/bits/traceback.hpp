// A best path in linear memory. The pass that found the distance saved a few edges. From the last cell, the slab above
// is swept again from its saved edge, now towards one cell of known distance and so in a far narrower band, and saves
// edges in turn. A slab of one strip keeps all its columns, and the path is read from them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <vector>

#include "heddle/algorithms/wavefront/bits/sweeper.hpp"

namespace heddle::detail::bits {

/// The columns of one strip, on the host. A long strip is kept a block at a time, and redone from its states.
template <Measure measure>
class StripRecord {
 public:
  using Lanes = Strip<measure, Solo>;
  using Column = typename Lanes::Column;

  explicit StripRecord(const CodedPair& codes)
      : codes_(codes),
        table_(ThreadEngine().zeros<char>(table_bytes(codes.from(0, 0), Lanes::shape()))),
        columns_(host_memory<Column>(block * Lanes::depth)) {}

  /// Works out the strip under `top` up to a column.
  void fill(const Edge& top, int column) {
    if (steps_ != 0) table().release(Solo{});
    origin_ = codes_.from(top.row, top.first);
    steps_ = column - top.first + Lanes::lag;
    above_.assign(top.drops, top.drops + (top.last - top.first));
    above_.resize(steps_);
    below_.resize(steps_ + Lanes::lag);
    table().build(Solo{});
    states_.resize(1);
    states_[0].start(Solo{}, 0);
    for (int index = 0; index * block < steps_; ++index) states_.push_back(run_block(index));
  }

  /// The distance in a cell less that in the cell above. Rows and columns count from the edge's first cell.
  int difference(int row, int column) {
    if (column == 0) return 1;
    const int word = (row - 1) / Lanes::word_rows;
    const int bit = (row - 1) % Lanes::word_rows;
    const int lane = word / Lanes::depth;
    const int step = column - 1 + lane * Lanes::skew;
    if (step / block != held_) run_block(step / block);
    const Column& state = columns_.get()[step % block * Lanes::depth + word % Lanes::depth];
    return static_cast<int>(state.rising(lane) >> bit & 1) - static_cast<int>(state.falling(lane) >> bit & 1);
  }

 private:
  static constexpr int block = 2 * Lanes::height;  // steps: all of a strip, unless the path has a long gap in it

  struct Keep {
    Column* columns;
    std::int64_t first_step;

    KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t step, const Column* state) const {
      for (int word = 0; word < Lanes::depth; ++word) columns[(step - first_step) * Lanes::depth + word] = state[word];
    }
  };

  MatchTable<measure, Solo> table() const { return {origin_, table_.get(), 0}; }

  Lanes run_block(int index) {
    Lanes lanes = states_[index];
    const int begin = index * block;
    table().carry(Solo{}, lanes, above_.data(), below_.data() + Lanes::lag, begin, std::min(begin + block, steps_),
                  Keep{columns_.get(), begin});
    held_ = index;
    return lanes;
  }

  const CodedPair& codes_;
  Codes origin_{};
  std::shared_ptr<char> table_;
  std::shared_ptr<Column> columns_;
  std::vector<Lanes> states_;  // at the start of each block
  std::vector<std::uint8_t> above_;
  std::vector<std::uint8_t> below_;
  int steps_ = 0;
  int held_ = 0;
};

/// The part of an edge from which the target can be reached within its bound, and a little more.
inline Edge live_part(Measure measure, Edge edge, const Target& target) {
  const std::int64_t best = std::int64_t{edge.row} + target.column - target.row;
  edge.last = std::min(edge.last, target.column);
  // By how much a cell is dead changes by at most two a column.
  const auto dead_columns = [&](int column, std::int64_t score) {
    const std::int64_t excess = score + std::abs(column - best) - target.bound;
    return excess > slack ? static_cast<int>(excess / 2) : 0;
  };
  while (const int dead = dead_columns(edge.first, edge.first_score)) {
    edge.first_score += rise_over(Solo{}, measure, edge.drops, 0, dead);
    edge.first += dead;
    edge.drops += dead;
  }
  std::int64_t score = edge.first_score + rise_over(Solo{}, measure, edge.drops, 0, edge.last - edge.first);
  while (const int dead = dead_columns(edge.last, score)) {
    score -= rise_over(Solo{}, measure, edge.drops, edge.last - edge.first - dead, edge.last - edge.first);
    edge.last -= dead;
  }
  return edge;
}

template <Measure measure, class Symbol>
class Traceback {
 public:
  /// `main` sweeps tall slabs and `host` the others; on a CPU they are one. Steps are appended, last first.
  Traceback(const Pair<Symbol>& pair, const Sweeper& main, const Sweeper& host, const RowProgress& progress,
            std::string& steps)
      : pair_(pair), main_(main), host_(host), progress_(progress), steps_(steps), record_(host.codes()) {}

  void run(const Pass& pass) {
    at_ = {pair_.rows, pair_.columns, pass.score};
    climb_through(pass, Edge{});
    steps_.append(at_.column, 'D');
  }

 private:
  void climb_through(const Pass& pass, const Edge& top) {
    for (auto edge = pass.edges.rbegin(); edge != pass.edges.rend(); ++edge) climb_to(*edge);
    climb_to(top);
  }

  void climb_to(const Edge& saved) {
    constexpr int least_for_main = 32;  // strips; fewer leave a GPU slower than the host
    const Edge top = live_part(measure, saved, at_);
    const int rows = at_.row - top.row;
    if (rows <= host_.height()) {
      climb_strip(top);
    } else {
      climb_through((rows >= least_for_main * main_.height() ? main_ : host_).divide(top, at_), top);
      if (progress_) progress_(1 - static_cast<double>(at_.row) / pair_.rows);
    }
  }

  // Equal symbols can always be matched. Otherwise the differences down two columns tell where the distance came from.
  void climb_strip(const Edge& top) {
    record_.fill(top, at_.column);
    const Symbol* const down = pair_.down + top.row;
    const Symbol* const across = pair_.across + top.first;
    int row = at_.row - top.row;
    int column = at_.column - top.first;
    for (;; --at_.bound) {
      const int run = agreeing_before(down + row, across + column, std::min(row, column));
      if (run != 0) steps_.append(run, '=');
      row -= run;
      column -= run;
      if (row == 0) break;
      const bool up = record_.difference(row, column) > 0;
      const bool left = !up && (measure == Measure::lcs || record_.difference(row, column - 1) < 0);
      steps_ += up ? 'I' : left ? 'D' : 'X';
      row -= left ? 0 : 1;
      column -= up ? 0 : 1;
    }
    at_.row = top.row;
    at_.column = top.first + column;
  }

  Pair<Symbol> pair_;
  const Sweeper& main_;
  const Sweeper& host_;
  const RowProgress& progress_;
  std::string& steps_;
  StripRecord<measure> record_;
  Target at_{};  // the path's cell so far, with its distance as the bound
};

}  // namespace heddle::detail::bits
