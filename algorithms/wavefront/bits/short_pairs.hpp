// Shares a batch's short pairs out to the lanes of a GPU's warps, or of a CPU's threads.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <optional>

#include "heddle/algorithms/wavefront/bits/compare.hpp"
#include "heddle/algorithms/wavefront/bits/diagonals.hpp"
#include "heddle/algorithms/wavefront/bits/pair_lanes.hpp"
#include "heddle/backends/host_threads.hpp"

namespace heddle::detail::bits {

/// The most columns of a pair that a lane takes. On a CPU, a band is faster from about there.
constexpr int lane_columns = 4096;

template <class Symbol>
struct Pairs {
  const Symbol* firsts;
  const Symbol* seconds;
  const std::int64_t* first_offsets;
  const std::int64_t* second_offsets;
  std::int32_t* results;
  std::int64_t count;
  int symbol_bits;
  int longest;         ///< of the pairs that are not set aside
  std::int64_t aside;  ///< a pair with a sequence longer than this is left for the whole device

  KOKKOS_FORCEINLINE_FUNCTION Pair<Symbol> operator[](std::int64_t index) const {
    return {firsts + first_offsets[index], seconds + second_offsets[index],
            static_cast<int>(first_offsets[index + 1] - first_offsets[index]),
            static_cast<int>(second_offsets[index + 1] - second_offsets[index])};
  }

  /// Trims a pair and gives it the shorter sequence as rows. Returns whether there are cells to work out.
  KOKKOS_FORCEINLINE_FUNCTION bool prepare(Measure measure, std::int64_t index, Pair<Symbol>& pair) const {
    pair = (*this)[index];
    if (pair.rows > pair.columns) pair = pair.transposed();
    if (pair.columns > aside) return false;
    constexpr int least_trimmed = 64;  // below which it costs more than it saves
    if (pair.columns >= least_trimmed) {
      pair.trim_start();
      pair.trim_end();
    }
    if (pair.rows == 0) report(measure, index, pair.columns);
    return pair.rows != 0;
  }

  KOKKOS_FORCEINLINE_FUNCTION void report(Measure measure, std::int64_t index, std::int64_t distance) const {
    const Pair<Symbol> whole = (*this)[index];
    results[index] = static_cast<std::int32_t>(score_of(measure, distance, whole.rows + whole.columns));
  }
};

template <Measure measure, class Symbol>
struct PairsOnWarps {
  Pairs<Symbol> pairs;
  std::uint32_t* memory;
  std::size_t words_each;
  int warps;

  template <class Warp>
  KOKKOS_INLINE_FUNCTION void operator()(int piece, const Warp& warp) const {
    PairLanes<measure, Warp, Symbol> lanes(warp, memory + piece * words_each, pairs.symbol_bits);
    for (std::int64_t index = piece * Warp::size + warp.lane; index < pairs.count; index += warps * Warp::size) {
      Pair<Symbol> pair;
      if (!pairs.prepare(measure, index, pair)) continue;
      int distance = 0;
      lanes.run(&pair, false, &distance);
      pairs.report(measure, index, distance);
    }
  }
};

/// A CPU thread takes runs of pairs, and sorts each so that the lanes of a register have about the same work.
template <Measure measure, class Symbol>
class PairsOnThread {
 public:
  static constexpr int most = 512;

  explicit PairsOnThread(const Pairs<Symbol>& pairs)
      : pairs_(pairs),
        memory_(host_memory<typename Lanes::Word>(Lanes::words_for(pairs.symbol_bits, pairs.longest))),
        lanes_(Solo{}, memory_.get(), pairs.symbol_bits) {}

  void run(std::int64_t begin, int count) {
    std::array<int, classes + 1> starts{};
    int held = 0;
    for (std::int64_t index = begin; index < begin + count; ++index) {
      Waiting& next = waiting_[held];
      if (!pairs_.prepare(measure, index, next.pair) || settle_alone(index, next.pair)) continue;
      next.index = index;
      next.size_class = class_of(next.pair.columns);
      ++starts[next.size_class + 1];
      ++held;
    }
    for (int size_class = 0; size_class < classes; ++size_class) starts[size_class + 1] += starts[size_class];
    std::array<const Waiting*, most> order;
    for (int place = 0; place < held; ++place) order[starts[waiting_[place].size_class]++] = &waiting_[place];
    const auto room = [&](const std::int64_t* offsets) { return offsets[pairs_.count] - offsets[begin + count]; };
    const bool roomy = std::min(room(pairs_.first_offsets), room(pairs_.second_offsets)) >= 64;
    for (int first = 0; first < held; first += Lanes::width) {
      Pair<Symbol> group[Lanes::width];
      int distances[Lanes::width];
      const int used = std::min(+Lanes::width, held - first);
      for (int lane = 0; lane < Lanes::width; ++lane) group[lane] = order[first + std::min(lane, used - 1)]->pair;
      lanes_.run(group, roomy, distances);
      for (int lane = 0; lane < used; ++lane) pairs_.report(measure, order[first + lane]->index, distances[lane]);
    }
  }

 private:
  using Lanes = PairLanes<measure, Solo, Symbol>;
  static constexpr int classes = 192 + lane_columns / 32 + 1;

  static int class_of(int columns) { return std::min(columns, 192 + columns / 32); }

  struct Waiting {
    Pair<Symbol> pair;
    std::int64_t index;
    int size_class;
  };

  bool settle_alone(std::int64_t index, const Pair<Symbol>& pair) {
    constexpr int cells_a_transition = 1000;  // so that a search which fails at the last takes half of a lane's time
    constexpr int least_budget = 64;
    constexpr int lane_rows = 2048;  // beyond which a band beats a lane, even for unrelated sequences
    const std::int64_t budget = std::int64_t{pair.rows} * pair.columns / cells_a_transition;
    std::optional<std::int64_t> distance;
    if (pair.columns > lane_columns || pair.rows > lane_rows) {
      distance = distance_of({measure, alone_, alone_, options_}, pair);
    } else if (budget >= least_budget) {
      distance = search_.run(pair, search_.most_within(budget), false, false);
    }
    if (distance) pairs_.report(measure, index, *distance);
    return distance.has_value();
  }

  Pairs<Symbol> pairs_;
  std::shared_ptr<typename Lanes::Word> memory_;
  Lanes lanes_;
  DiagonalSearch search_{measure};
  ThreadEngine alone_;
  SequenceOptions options_;
  std::array<Waiting, most> waiting_;
};

template <Measure measure, class Symbol>
void run_on_host(const HostThreads& threads, const char* label, const Pairs<Symbol>& pairs) {
  using Worker = PairsOnThread<measure, Symbol>;
  const std::int64_t each = std::clamp<std::int64_t>(pairs.count / (64 * threads.count()) * 8, 8, Worker::most);
  std::atomic<std::int64_t> next{0};
  threads.run(label, static_cast<int>(std::min<std::int64_t>(threads.count(), (pairs.count + each - 1) / each)),
              [&](int) {
                Worker worker(pairs);
                for (std::int64_t begin = next.fetch_add(each); begin < pairs.count; begin = next.fetch_add(each))
                  worker.run(begin, static_cast<int>(std::min(each, pairs.count - begin)));
              });
}

template <Measure measure, class Space, class Symbol>
void run_pairs(const Space& space, const Pairs<Symbol>& pairs) {
  const char* const label = measure == Measure::lcs ? "heddle::lcs::batch" : "heddle::edit::batch";
  if constexpr (is_gpu<Space>) {
    constexpr std::int64_t budget_words = 32 << 20;
    const std::size_t each = PairLanes<measure, Warp<Space>, Symbol>::words_for(pairs.symbol_bits, pairs.longest);
    const auto warps = static_cast<int>(std::min<std::int64_t>(
        {(pairs.count + 31) / 32, traits_of(space).workers / 2, budget_words / static_cast<std::int64_t>(each)}));
    const auto memory = allocate<std::uint32_t, Space>("heddle::sequences::tables", each * warps);
    launch_warps<Warp<Space>>(space, label, warps, PairsOnWarps<measure, Symbol>{pairs, memory.data(), each, warps});
    fence(space, label);
  } else {
    run_on_host<measure>(HostThreads(space), label, pairs);
  }
}

}  // namespace heddle::detail::bits
