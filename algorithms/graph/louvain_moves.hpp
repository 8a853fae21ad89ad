// Louvain's local moves, in parallel and yet repeatable. A sweep takes the vertices in hashed batches. Those of a batch
// all choose the neighbouring cluster that raises the modularity most, and only then move, so no choice depends on
// timing. A later sweep looks only at vertices that moved, or that a neighbour moved away from.
#pragma once

#include <cstdint>
#include <utility>

#include "heddle/algorithms/graph/cluster_level.hpp"
#include "heddle/algorithms/graph/tie_breaks.hpp"

namespace heddle::detail {

/// The vertices fall into rows of 2^bits consecutive ones, and a batch has one from each of some rows.
struct Batch {
  std::int64_t first_row;
  std::uint32_t number;
  int bits;
  Scramble scramble;

  /// It may be past the last vertex.
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t vertex(std::int64_t index) const {
    const auto row = static_cast<std::uint32_t>(first_row + index);
    return static_cast<std::int32_t>(row << bits | (number ^ scramble(row) >> (32 - bits)));
  }
};

struct Clusters {
  std::int32_t* labels;  ///< of the vertices
  Mass* volumes;         ///< of the clusters
};

/// A cluster and what the vertex would gain there, with a hash of its label in the lowest bits.
struct Destination {
  static constexpr int hash_bits = 10;
  static constexpr Mass hash_mask = (1 << hash_bits) - 1;
  Mass gain;
  std::int64_t label;

  KOKKOS_FORCEINLINE_FUNCTION Mass gain_over(Mass other) const { return (gain >> hash_bits) - (other >> hash_bits); }

  KOKKOS_FORCEINLINE_FUNCTION bool operator<(const Destination& other) const {
    return gain < other.gain || (gain == other.gain && label < other.label);
  }
};

template <class Offset>
struct ChooseMoves {
  static constexpr std::int32_t stay = -1;
  /// Up to this degree, comparing all pairs in registers beats a table.
  template <class Warp>
  static constexpr int few = Warp::size > 1 ? 6 : 4;

  RawLevel<Offset> level;
  Clusters clusters;
  Tallies<Mass> tallies;
  Batch batch;
  std::uint8_t* due;
  std::uint8_t* due_next;
  std::int32_t* targets;  ///< for each of the batch
  Mass* gained;

  /// The best cluster so far for one vertex, and its ties to its own.
  struct Weighing {
    const Mass* volumes;
    std::int32_t own;
    double share;
    Mass to_own = 0;
    Destination best{INT64_MIN / 2, stay};

    KOKKOS_FORCEINLINE_FUNCTION Mass expected(Mass volume) const {
      return static_cast<Mass>(share * static_cast<double>(volume));
    }

    // Without a branch, so that the reads of the volumes overlap.
    KOKKOS_FORCEINLINE_FUNCTION void consider(std::int32_t label, Mass weight, std::uint32_t hash) {
      const Mass gain =
          ((weight - expected(volumes[label])) & ~Destination::hash_mask) | hash >> (32 - Destination::hash_bits);
      const Mass is_own = -Mass{label == own};
      const Mass better = -Mass{gain > best.gain} & ~is_own;
      to_own |= weight & is_own;
      best.gain ^= (best.gain ^ gain) & better;
      best.label ^= (best.label ^ label) & better;
    }
  };

  KOKKOS_FORCEINLINE_FUNCTION Weighing start(std::int32_t vertex) const {
    return {clusters.volumes, clusters.labels[vertex],
            static_cast<double>(level.volumes[vertex]) * level.inverse_total};
  }

  /// Records the move, if it gains anything, and returns its gain in the first lane. Each lane has its own best, and
  /// all have the same to_own.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION Mass conclude(const Lanes& lanes, std::int64_t index, std::int32_t vertex,
                                            const Weighing& weighing) const {
    const Mass at_home = weighing.to_own - weighing.expected(clusters.volumes[weighing.own] - level.volumes[vertex]);
    if (!lanes.any(weighing.best.label != stay && weighing.best.gain_over(at_home) > 0)) return 0;
    const Destination best = lanes.reduce(weighing.best, Greatest{});
    // A race that is safe: all write the same value, and none reads it in this sweep.
    const Offset end = due_next == nullptr ? 0 : level.lists.offsets[vertex + 1];
    for (Offset arc = level.lists.offsets[vertex] + lanes.lane; arc < end; arc += Lanes::size) {
      const std::int32_t other = level.lists.neighbors[arc];
      std::uint8_t* const flag = due_next + (clusters.labels[other] != best.label ? other : vertex);
      if (relaxed::peek(flag) == 0) relaxed::store(flag, 1);
    }
    if (lanes.lane != 0) return 0;
    targets[index] = static_cast<std::int32_t>(best.label);
    return best.gain_over(at_home);
  }

  template <int Count>
  KOKKOS_FORCEINLINE_FUNCTION Mass choose_among_few(std::int64_t index, std::int32_t vertex, Offset degree) const {
    std::int32_t labels[Count];
    Mass weights[Count];
    for (int k = 0; k < Count; ++k) {
      const Offset arc = level.lists.offsets[vertex] + smaller<Offset>(k, degree - 1);
      labels[k] = clusters.labels[level.lists.neighbors[arc]];
      weights[k] = level.weight(vertex, arc) & -Mass{k < degree};
    }
    Weighing weighing = start(vertex);
    for (int k = 0; k < Count; ++k) {
      Mass weight = 0;
      for (int other = 0; other < Count; ++other) weight += weights[other] & -Mass{labels[other] == labels[k]};
      weighing.consider(labels[k], weight, batch.scramble(labels[k]));
    }
    return conclude(Solo{}, index, vertex, weighing);
  }

  /// With an arc for each lane, the lanes that see one label can add up their weights without a table.
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION Mass choose_among_lanes(const Warp& warp, std::int64_t index, std::int32_t vertex,
                                                      Offset degree) const {
    Weighing weighing = start(vertex);
    const bool active = warp.lane < degree;
    const Offset arc = level.lists.offsets[vertex] + (active ? warp.lane : 0);
    const std::int32_t label = active ? clusters.labels[level.lists.neighbors[arc]] : weighing.own;
    const Mass weight = level.weight(vertex, arc) & -Mass{active};
    const bool away = label != weighing.own;
    const std::uint32_t alike = lanes_alike(warp, label);
    const bool leads = away && warp.rank_in(alike) == 0;
    Mass sum = weight;
    for (std::uint32_t left = leads ? alike & (alike - 1) : 0; warp.any(left != 0); left &= left - 1)
      sum += warp.from_lane(weight, left != 0 ? lowest_bit(left) : 0) & -Mass{left != 0};
    weighing.to_own = warp.reduce(away ? 0 : weight, Plus{});
    if (leads) weighing.consider(label, sum, batch.scramble(label));
    return conclude(warp, index, vertex, weighing);
  }

  template <class Warp, class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION Mass choose_by_tally(const Lanes& lanes, int worker, std::int64_t index,
                                                   std::int32_t vertex) const {
    const Offset begin = level.lists.offsets[vertex];
    const Offset degree = level.lists.degree(vertex);
    Tally<Mass> tally = tallies.template open<Warp>(lanes, worker, begin, degree);
    Weighing weighing = start(vertex);
    tally.start_with(lanes, weighing.own);
    for (Offset first = 0; first < degree; first += Lanes::size) {
      const Offset arc = begin + (Lanes::size == 1 ? first : smaller<Offset>(first + lanes.lane, degree - 1));
      tally.add(lanes, first + lanes.lane < degree, clusters.labels[level.lists.neighbors[arc]],
                level.weight(vertex, arc));
    }
    // No cluster can gain more than the weight that leads to it, so most need no look at their volumes.
    const Mass to_own = tally.sum(0);
    const Mass at_home = to_own - weighing.expected(clusters.volumes[weighing.own] - level.volumes[vertex]);
    weighing.to_own = to_own;
    Mass enough = at_home;
    for (std::int64_t at = 1 + lanes.lane; at < tally.size(); at += Lanes::size) {
      if (tally.sum(at) < enough) continue;
      weighing.consider(tally.key(at), tally.sum(at), batch.scramble(tally.key(at)));
      enough = larger(enough, weighing.best.gain & ~Destination::hash_mask);
    }
    return conclude(lanes, index, vertex, weighing);
  }

  /// Whether the vertex needs a look. Until that says otherwise, it stays.
  KOKKOS_FORCEINLINE_FUNCTION bool call_up(std::int64_t index, std::int32_t vertex) const {
    targets[index] = stay;
    if (vertex >= level.lists.vertices) return false;
    const bool wanted = (due[vertex] != 0) & (level.lists.degree(vertex) != 0);
    due[vertex] = 0;
    return wanted;
  }

  // A batch leaps about in the lists, so a CPU fetches a list well ahead, and then the labels at its ends.
  KOKKOS_FORCEINLINE_FUNCTION void look_ahead(std::int32_t far, std::int32_t near) const {
    const Offset arc = level.lists.offsets[far];
    for (int line = 0; line < (level.lists.degree(far) > 8 ? 4 : 1); ++line) {
      prefetch(level.lists.neighbors + arc, line / 2 * cache_line_bytes);
      if (level.weights.values != nullptr) prefetch(level.weights.values + arc, line * cache_line_bytes);
    }
    const Offset degree = level.lists.degree(near);
    if (degree <= 8) return;
    const std::int32_t* const list = level.lists.neighbors + level.lists.offsets[near];
    for (Offset at = 0; at < smaller<Offset>(degree, 48); ++at) prefetch(clusters.labels + list[at]);
  }

  KOKKOS_FORCEINLINE_FUNCTION Mass choose(const Span& span, const Solo& solo, int worker) const {
    constexpr int room = 512;
    Mass gain = 0;
    for (std::int64_t first = span.begin; first < span.end; first += room) {
      std::int32_t called[room];
      int count = 0;
      for (std::int64_t index = first; index < smaller(first + room, span.end); ++index) {
        called[count] = batch.vertex(index);
        count += call_up(index, called[count]) ? 1 : 0;
      }
      for (int at = 0; at < count; ++at) {
        look_ahead(called[smaller(at + 4, count - 1)], called[smaller(at + 1, count - 1)]);
        const std::int32_t vertex = called[at];
        const std::int64_t index = (vertex >> batch.bits) - batch.first_row;
        const Offset degree = level.lists.degree(vertex);
        gain += degree <= few<Solo> ? choose_among_few<few<Solo>>(index, vertex, degree)
                                    : choose_by_tally<Solo>(solo, worker, index, vertex);
      }
    }
    return gain;
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION Mass choose(const Span& span, const Warp& warp, int worker) const {
    const std::int64_t index = span.begin + warp.lane;
    const std::int32_t vertex = batch.vertex(index);
    const Offset degree = index < span.end && call_up(index, vertex) ? level.lists.degree(vertex) : 0;
    Mass gain = 0;
    if (degree > 0 && degree <= few<Warp>) gain = choose_among_few<few<Warp>>(index, vertex, degree);
    // A lane's tally costs the warp about as much as four rows that it shares, so for fewer it shares them.
    constexpr int enough = 4;
    const int middling = count_bits(warp.ballot(degree > few<Warp> && degree <= longest_row_for_a_lane));
    const Offset longest = middling < enough ? few<Warp> : longest_row_for_a_lane;
    if (degree > few<Warp> && degree <= longest) gain = choose_by_tally<Warp>(Solo{}, worker, index, vertex);
    warp.synchronize();
    for (std::uint32_t left = warp.ballot(degree > longest); left != 0; left &= left - 1) {
      const int owner = lowest_bit(left);
      const std::int32_t shared = warp.from_lane(vertex, owner);
      const Offset length = warp.from_lane(degree, owner);
      gain += length <= Warp::size ? choose_among_lanes(warp, span.begin + owner, shared, length)
                                   : choose_by_tally<Warp>(warp, worker, span.begin + owner, shared);
    }
    return gain;
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Span& span, const Warp& warp, int worker) const {
    add_from_warp(warp, gained, choose(span, warp, worker));
  }
};

struct MakeMoves {
  Clusters clusters;
  const Mass* volumes;
  Batch batch;
  const std::int32_t* targets;

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(const Span& span, const Warp& warp) const {
    for (std::int64_t index = span.begin + warp.lane; index < span.end; index += Warp::size) {
      if (targets[index] < 0) continue;
      const std::int32_t vertex = batch.vertex(index);
      Mass* const from = clusters.volumes + clusters.labels[vertex];
      Mass* const to = clusters.volumes + targets[index];
      if (span.alone) {
        *from -= volumes[vertex];
        *to += volumes[vertex];
      } else {
        relaxed::add(from, -volumes[vertex]);
        relaxed::add(to, volumes[vertex]);
      }
      clusters.labels[vertex] = targets[index];
    }
  }
};

/// Sweeps until one gains no more than `tolerance` times `gained`, to which each adds its estimate of the modularity
/// that it gained. The labels are below the number of vertices. If they are `fresh`, a cluster for each vertex, nearly
/// all will move, so the second sweep takes every vertex too.
template <class Space, class Offset>
void move_vertices(const Space& space, const Level<Space, Offset>& level, const Clusters& clusters, std::uint64_t seed,
                   bool fresh, double tolerance, double& gained) {
  constexpr int most_sweeps = 16;
  constexpr int bits = 3;  // sixteen batches gave no higher modularity than these eight
  const std::int32_t vertices = level.vertices();
  const std::int64_t rows = ((vertices - 1) >> bits) + 1;
  // A CPU takes all the batches of one window of rows before the next, while the window is in its cache.
  const std::int64_t window = is_gpu<Space> ? rows : smaller<std::int64_t>(rows, 1 << 14);
  const auto targets = allocate<std::int32_t, Space>("heddle::cluster::targets", window);
  const auto flags = allocate<std::uint8_t, Space>("heddle::cluster::due", 2 * static_cast<std::size_t>(vertices));
  const auto gains = allocate<Mass, Space>("heddle::cluster::gains", most_sweeps);
  const TallyStore<Space, Mass> store(space, vertices, level.graph.arcs(), vertices,
                                      DegreeOf<Offset>{level.graph.out().offsets.data()});
  std::uint8_t* due = flags.data();
  std::uint8_t* due_next = due + vertices;
  fill(space, "heddle::cluster::clear", due, vertices, 1);
  fill(space, "heddle::cluster::clear", due_next, vertices, fresh ? 1 : 0);
  fill(space, "heddle::cluster::clear", gains.data(), most_sweeps, 0);
  for (int sweep = 0; sweep < most_sweeps; ++sweep, std::swap(due, due_next)) {
    for (std::int64_t first_row = 0; first_row < rows; first_row += window) {
      const std::int64_t size = smaller(window, rows - first_row);
      for (std::uint32_t number = 0; number < 1U << bits; ++number) {
        const Batch batch{first_row, number, bits, Scramble(seed, sweep)};
        for_each_row_run(
            space, "heddle::cluster::choose", {size, 2 + cost_of_vertex(level.graph)},
            ChooseMoves<Offset>{level.raw(), clusters, store.tallies(), batch, due,
                                sweep == 0 && fresh ? nullptr : due_next, targets.data(), gains.data() + sweep});
        for_each_span(space, "heddle::cluster::move", {size, 2},
                      MakeMoves{clusters, level.volumes.data(), batch, targets.data()});
      }
    }
    const double gain =
        std::ldexp(static_cast<double>(read_back(space, gains.data() + sweep)), Destination::hash_bits + 1) /
        static_cast<double>(level.total);
    gained += gain;
    if (gain <= tolerance * gained) break;
  }
}

}  // namespace heddle::detail
