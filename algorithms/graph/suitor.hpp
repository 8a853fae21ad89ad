// The Suitor method. Each vertex bids along its heaviest edge whose other end holds no better bid, and the vertex that
// it outbids tries again in the next round. In whatever order that happens, the bids end as the edges of the sequential
// greedy matching, each held from both ends.
//
// A bid is one word, so that one atomic places it: 32 bits that rise with the weight, and below them the edge's hash,
// from which the bidder can be worked out. Those 32 bits hold any float, and any whole number up to 2^20. For another
// weight the lowest of them is set, and if two such bids agree there, their full weights decide.
#pragma once

#include <cstdint>
#include <type_traits>

#include "heddle/algorithms/graph/operands.hpp"
#include "heddle/algorithms/graph/tie_breaks.hpp"
#include "heddle/backends/hints.hpp"
#include "heddle/core/parallel/frontier.hpp"
#include "heddle/core/parallel/rounds.hpp"

namespace heddle::detail {

struct Bid {
  std::uint64_t weight;  ///< 0 for no bid
  std::uint64_t hash;

  /// Rises with the weight, is never 0, and is the same for both zeros.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t rank_of(double weight) {
    return rank_of(same_bits<std::uint64_t>(weight));
  }
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t rank_of(float weight) {
    return rank_of(std::uint64_t{same_bits<std::uint32_t>(weight)} << 32);
  }
  KOKKOS_FORCEINLINE_FUNCTION static std::uint64_t rank_of(std::uint64_t bits) {
    return bits >> 63 != 0 ? 0 - bits : bits | std::uint64_t{1} << 63;
  }

  template <class Weight>
  KOKKOS_FORCEINLINE_FUNCTION bool is_rounded() const {
    return sizeof(Weight) > 4 && weight << 31 != 0;
  }

  template <class Weight>
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t word() const {
    return (weight >> 32 | (is_rounded<Weight>() ? 1 : 0)) << 32 | hash;
  }

  KOKKOS_FORCEINLINE_FUNCTION bool operator<(const Bid& other) const {
    return weight < other.weight || (weight == other.weight && hash < other.hash);
  }
};

template <class Offset, class Weight>
struct Suitor {
  static constexpr const char* label = "heddle::match::suitor";

  static constexpr std::uint64_t too_fine = ~std::uint64_t{0};  ///< no bid's word

  struct State {
    Frontier<Offset> outbid;
    int round;
  };

  RawLists<Offset> lists;
  RawWeights<Weight> weights;
  std::int64_t first_cost;
  Scramble ties;
  std::uint64_t* held;          ///< the best bid for each vertex
  std::uint64_t* full_weights;  ///< of each vertex's own latest bid, if that is rounded
  Offset* efforts;              ///< how often a long list has been read, or the complement of the size of its heap
  Offset* heaps;                ///< a place for each arc
  bool shared;                  ///< whether the graph is worth more than one thread
  bool branching;               ///< whether a GPU takes best_bid even where best_word would do

  KOKKOS_FORCEINLINE_FUNCTION Bid bid_along(std::int32_t vertex, Offset arc) const {
    return {Bid::rank_of(weights[arc]), ties.of_edge(vertex, lists.neighbors[arc])};
  }

  /// Whether the bid beats the one that `target` holds, which is left in `seen`.
  KOKKOS_FORCEINLINE_FUNCTION bool beats(const Bid& bid, std::int32_t target, std::uint64_t& seen) const {
    const std::uint64_t word = bid.word<Weight>();
    seen = relaxed::load(held + target);
    while (bid.is_rounded<Weight>() && (word ^ seen) >> 32 == 0) {
      const auto hash = static_cast<std::uint32_t>(seen);
      keep_order();
      const Bid rival{relaxed::load(full_weights + ties.other_end(target, hash)), hash};
      keep_order();
      // The rival's weight is that of this bid only if it has not been outbid meanwhile.
      const std::uint64_t before = seen;
      seen = relaxed::load(held + target);
      if (seen == before) return rival < bid;
    }
    return word > seen;
  }

  /// The best bid that would succeed, in every lane. Most arcs of a long list are passed over for their weight alone.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION Bid best_bid(const Lanes& lanes, std::int32_t vertex, Offset begin, Offset end) const {
    Bid best{0, 0};
    Weight least = -unbounded<Weight>;
    for (Offset left = end - begin - lanes.lane; left > 0; left -= Lanes::size) {
      const Offset arc = end - left;
      const Weight weight = weights[arc];
      if (weight < least) continue;
      const std::int32_t target = lists.neighbors[arc];
      const Bid bid{Bid::rank_of(weight), ties.of_edge(vertex, target)};
      std::uint64_t seen = 0;
      if (best < bid && target != vertex && beats(bid, target, seen)) {
        best = bid;
        least = weight;
      }
    }
    return lanes.reduce(best, Greatest{});
  }

  /// On a CPU a short list is quicker read whole with no branch, so that the reads overlap, unless a weight is rounded.
  KOKKOS_FORCEINLINE_FUNCTION Bid choose(const Solo& solo, std::int32_t vertex, Offset begin, Offset end,
                                         bool& rounded) const {
    constexpr int longest_short_list = 24;  // against 64 and 256, on R-MAT and uniform graphs
    if (!rounded && end - begin <= longest_short_list) {
      std::uint64_t best = 0;
      Bid all{0, 0};
      for (Offset arc = begin; arc < end; ++arc) {
        const std::int32_t target = lists.neighbors[arc];
        const Bid bid = bid_along(vertex, arc);
        const std::uint64_t word = bid.weight | bid.hash;
        const std::uint64_t allowed =
            std::uint64_t{word > relaxed::load(held + target)} & std::uint64_t{target != vertex};
        best = larger(best, word & (0 - allowed));
        all.weight |= bid.weight;
      }
      rounded = all.is_rounded<Weight>();
      if (!rounded) return {best >> 32 << 32, best << 32 >> 32};
    }
    return best_bid(solo, vertex, begin, end);
  }

  /// The word of the best bid that would succeed, in every lane, or `too_fine` if a weight is rounded. Among a warp's
  /// lanes nearly always one cannot pass its arc over, so on a GPU it pays to make the path short and let all take it.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION std::uint64_t best_word(const Lanes& lanes, std::int32_t vertex, Offset begin,
                                                      Offset end) const {
    std::uint64_t best = 0;
    Bid all{0, 0};
    HEDDLE_KEEP_LANES_IN_ONE_LOOP
    for (Offset left = end - begin - lanes.lane; left > 0; left -= Lanes::size) {
      const std::int32_t target = lists.neighbors[end - left];
      const Bid bid{Bid::rank_of(weights[end - left]), ties.of_edge(vertex, target)};
      const std::uint64_t word = bid.weight | bid.hash;
      if (word > best && word > relaxed::load(held + target) && target != vertex) best = word;
      all.weight |= bid.weight;
    }
    return lanes.reduce(all.is_rounded<Weight>() ? too_fine : best, Greatest{});
  }

  template <class Best, class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION Best best_as(const Lanes& lanes, std::int32_t vertex, Offset begin, Offset end) const {
    if constexpr (std::is_same_v<Best, Bid>) {
      return best_bid(lanes, vertex, begin, end);
    } else {
      return best_word(lanes, vertex, begin, end);
    }
  }

  /// Each lane's best, as a Bid or as a word. The whole warp takes the long lists in turn, except for those of up to
  /// twice its size if there are enough to keep their own lanes busy.
  template <class Best, class Warp>
  KOKKOS_FORCEINLINE_FUNCTION Best best_of_each(const Warp& warp, std::int32_t vertex, Offset begin, Offset end) const {
    constexpr int enough = 8;
    const int middling = count_bits(warp.ballot(end - begin > Warp::size && end - begin <= 2 * Warp::size));
    const bool is_long = end - begin > (middling < enough ? 1 : 2) * Warp::size;
    auto best = best_as<Best>(Solo{}, vertex, begin, is_long ? begin : end);
    for (std::uint32_t left = warp.ballot(is_long); left != 0; left &= left - 1) {
      const int owner = lowest_bit(left);
      const auto found =
          best_as<Best>(warp, warp.from_lane(vertex, owner), warp.from_lane(begin, owner), warp.from_lane(end, owner));
      if (warp.lane == owner) best = found;
    }
    return best;
  }

  /// A few lanes' first arcs tell whether words are worth trying.
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION Bid choose(const Warp& warp, std::int32_t vertex, Offset begin, Offset end, bool&) const {
    const bool samples = warp.lane < 4 && begin < end;
    if (!branching && !warp.any(samples && bid_along(vertex, begin).template is_rounded<Weight>())) {
      const auto word = best_of_each<std::uint64_t>(warp, vertex, begin, end);
      if (!warp.any(word == too_fine)) return {word >> 32 << 32, word << 32 >> 32};
    }
    return best_of_each<Bid>(warp, vertex, begin, end);
  }

  /// A list that is read again and again would take time as the square of its length. So in the end its arcs are put
  /// in a heap, from which each that fails is dropped for good.
  KOKKOS_INLINE_FUNCTION Bid best_in_heap(std::int32_t vertex, Offset begin, Offset end) const {
    Offset* const heap = heaps + begin;
    Offset size = ~efforts[vertex];
    std::uint64_t seen = 0;
    if (size < 0) {
      size = 0;
      for (Offset arc = begin; arc < end; ++arc) {
        if (lists.neighbors[arc] != vertex && beats(bid_along(vertex, arc), lists.neighbors[arc], seen))
          heap[size++] = arc;
      }
      for (Offset place = size / 2; place > 0; --place) sift(vertex, heap, size, place - 1, heap[place - 1]);
    }
    for (; size > 0 && !beats(bid_along(vertex, heap[0]), lists.neighbors[heap[0]], seen); --size)
      sift(vertex, heap, size - 1, 0, heap[size - 1]);
    efforts[vertex] = ~size;
    return size == 0 ? Bid{0, 0} : bid_along(vertex, heap[0]);
  }

  KOKKOS_INLINE_FUNCTION void sift(std::int32_t vertex, Offset* heap, Offset size, Offset place, Offset arc) const {
    const Bid bid = bid_along(vertex, arc);
    while (place < size / 2) {
      Offset child = 2 * place + 1;
      if (child + 1 < size && bid_along(vertex, heap[child]) < bid_along(vertex, heap[child + 1])) ++child;
      if (!(bid < bid_along(vertex, heap[child]))) break;
      heap[place] = heap[child];
      place = child;
    }
    heap[place] = arc;
  }

  /// Counts a reading of a long list, or says that there have been enough.
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION bool needs_heap(std::int32_t vertex, Offset degree, bool first_round) const {
    // About what a heap costs, which on a GPU is the work of one lane.
    constexpr int most_readings = Warp::size > 1 ? 64 : 16;
    if (degree <= 32) return false;
    const Offset readings = first_round ? 0 : efforts[vertex];
    if (readings < 0 || readings == most_readings) return true;
    efforts[vertex] = readings + 1;
    return false;
  }

  /// Returns who must try again: the vertex that was outbid, the bidder if it came too late, or -1.
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t place(std::int32_t vertex, const Bid& bid, bool alone) const {
    const std::int32_t target = ties.other_end(vertex, static_cast<std::uint32_t>(bid.hash));
    if (bid.is_rounded<Weight>()) {
      keep_order();
      relaxed::store(full_weights + vertex, bid.weight);
      keep_order();
    }
    std::uint64_t seen = 0;
    do {
      if (!beats(bid, target, seen)) return vertex;
      if (alone) held[target] = bid.word<Weight>();
    } while (!alone && relaxed::compare_exchange(held + target, seen, bid.word<Weight>()) != seen);
    return seen == 0 ? -1 : ties.other_end(target, static_cast<std::uint32_t>(seen));
  }

  KOKKOS_INLINE_FUNCTION Work next(State& state) const {
    if (state.round++ == 0) return {lists.vertices, shared ? first_cost : 0};
    state.outbid.advance();
    if (state.outbid.size == 0) return finished();
    return {state.outbid.size, shared ? 8 + state.outbid.arcs / state.outbid.size : 0};
  }

  template <class Warp>
  KOKKOS_INLINE_FUNCTION void step(State& state, const Span& span, const Warp& warp) const {
    const typename Frontier<Offset>::Entry* const entries = state.round == 1 ? nullptr : state.outbid.entries;
    Appender<Warp, Frontier<Offset>> again(warp, state.outbid);
    bool rounded = false;
    for (std::int64_t first = span.begin; first < span.end; first += Warp::size) {
      const std::int64_t index = smaller(first + warp.lane, span.end - 1);
      const std::int32_t vertex = entries == nullptr ? static_cast<std::int32_t>(index) : entries[index].vertex;
      const Offset begin = entries == nullptr ? lists.offsets[index] : entries[index].first_arc;
      const Offset degree =
          entries == nullptr ? lists.degree(vertex) : entries[index + 1].arcs_before - entries[index].arcs_before;
      const Offset end = first + warp.lane < span.end ? begin + degree : begin;
      if (Warp::size == 1 && entries != nullptr) look_ahead(entries[smaller(index + 4, span.end - 1)].first_arc);
      const bool heaped = needs_heap<Warp>(vertex, end - begin, entries == nullptr);
      Bid bid = choose(warp, vertex, begin, heaped ? begin : end, rounded);
      if (heaped) bid = best_in_heap(vertex, begin, end);
      const std::int32_t loser = bid.weight == 0 ? -1 : place(vertex, bid, span.alone);
      again.add(loser >= 0, loser);
    }
    again.flush();
  }

  KOKKOS_FORCEINLINE_FUNCTION void look_ahead(Offset arc) const {
    prefetch(lists.neighbors + arc);
    if (weights.values != nullptr) prefetch(weights.values + arc);
    if (first_cost < 12) return;
    prefetch(lists.neighbors + arc, cache_line_bytes);
    for (int line = 1; weights.values != nullptr && line < 4; ++line)
      prefetch(weights.values + arc, line * cache_line_bytes);
  }
};

/// Sets the mates, waits, and returns how many vertices have one.
template <class Space, class Offset, class Weight>
std::int32_t match_by_suitors(const Space& space,
                              const WeightedGraph<typename Space::memory_space, Offset, Weight>& input,
                              std::uint64_t seed, bool branching, std::int32_t* mates) {
  const RawLists<Offset> lists(input.graph);
  const Scramble ties(seed);
  const auto bids = allocate<std::uint64_t, Space>("heddle::match::bids", lists.vertices);
  const auto full_weights = allocate<std::uint64_t, Space>(
      "heddle::match::full_weights", sizeof(Weight) > 4 && input.weights.size() != 0 ? lists.vertices : 0);
  const auto entries = allocate<typename Frontier<Offset>::Entry, Space>("heddle::match::outbid",
                                                                         Frontier<Offset>::room_for(lists.vertices));
  const auto efforts = allocate<Offset, Space>("heddle::match::efforts", lists.vertices);
  const auto heaps = allocate<Offset, Space>("heddle::match::heaps", input.graph.arcs());
  constexpr std::int64_t least_shared_arcs = 1 << 19;  // below this, one EPYC core without atomics beats two
  const bool shared = is_gpu<Space> || input.graph.arcs() >= least_shared_arcs;
  std::uint64_t* const held = bids.data();
  fill(space, "heddle::match::clear", held, lists.vertices, 0);
  run_rounds(space,
             Suitor<Offset, Weight>{lists, RawWeights<Weight>::of(input.weights), cost_of_vertex(input.graph) + 2, ties,
                                    held, full_weights.data(), efforts.data(), heaps.data(), shared, branching},
             {Frontier<Offset>::empty(lists.offsets, lists.neighbors, lists.vertices, entries.data()), 0});
  return Reducer<Space, std::int32_t>().sum(
      space, "heddle::match::mates", lists.vertices, KOKKOS_LAMBDA(std::int64_t vertex) {
        const std::int32_t taken = held[vertex] != 0 ? 1 : 0;
        mates[vertex] = ties.other_end(vertex, static_cast<std::uint32_t>(held[vertex])) | (taken - 1);
        return taken;
      });
}

}  // namespace heddle::detail
