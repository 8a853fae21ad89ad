// A sequential greedy method, run in parallel to the same answer and with hardly more work. The vertices are sorted by
// degree, with ties in hashed order. Warps then take tickets for runs of that order, and settle each vertex as soon as
// its earlier neighbours are settled. Those belong to tickets that are already taken, so a warp only ever waits for one
// that is running, and the whole method is one launch. A vertex has one word: its value, from 0, once it is settled,
// and until then its place in the order as a negative number. So one read tells all about a neighbour.
//
// A Rule has:
//   Join, publish(total, value)          how values are joined, by one warp and between warps
//   is_open(vertex)                      whether the vertex may still need its list
//   attempt(warp, vertex, list, degree)  by one lane: settles the vertex and returns its value, or `blocked`
//   insist(warp, vertex)                 by all lanes: waits as long as it must, settles it and returns its value
#pragma once

#include <algorithm>
#include <cstdint>

#include "heddle/algorithms/graph/degree_order.hpp"
#include "heddle/backends/pack.hpp"

namespace heddle::detail {

constexpr std::int32_t blocked = -1;

template <class Offset, class Rule>
struct SettleInOrder {
  RawLists<Offset> lists;
  Order order;
  Rule rule;
  std::uint32_t tickets;
  Schedule* schedule;
  bool cached;  ///< whether the graph fits in a CPU core's own cache

  // A blocked vertex is put by, since the thread that holds its neighbour will soon be done.
  struct Progress {
    std::int32_t* put_by;
    int count = 0;
    std::int32_t result = 0;

    KOKKOS_FORCEINLINE_FUNCTION void note(std::int32_t vertex, std::int32_t value) {
      if (value == blocked) {
        put_by[count++] = vertex;
      } else {
        result = typename Rule::Join{}(result, value);
      }
    }
  };

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t attempt(const Warp& warp, std::int32_t vertex) const {
    return rule.attempt(warp, vertex, lists.neighbors + lists.offsets[vertex], lists.degree(vertex));
  }

  // Reading a region from end to end starts a CPU's own prefetcher, which on an EPYC core fetches about three times as
  // many lines a second as prefetch instructions do.
  KOKKOS_FORCEINLINE_FUNCTION void read_through(std::int32_t region) const {
    constexpr int line = cache_line_bytes / sizeof(std::int32_t);
    const std::int32_t first = region * ShuffledVertices::region;
    const std::int32_t last = first + smaller(+ShuffledVertices::region, order.size - first);
    for (std::int32_t vertex = first; vertex < last; vertex += cache_line_bytes / sizeof(Offset)) {
      relaxed::load(lists.offsets + vertex);
      relaxed::load(order.words + vertex);
    }
    for (Offset left = lists.offsets[last] - lists.offsets[first]; left > 0; left -= line)
      relaxed::load(lists.neighbors + (lists.offsets[last] - left));
  }

  // On EPYC cores, fetching a vertex by itself costs about as much as reading through four lines.
  KOKKOS_FORCEINLINE_FUNCTION bool repays_reading_through(std::int32_t region, std::int32_t place,
                                                          std::int32_t end) const {
    const std::int32_t first = region * ShuffledVertices::region;
    const std::int32_t count = smaller(+ShuffledVertices::region, order.size - first);
    const std::size_t bytes = (lists.offsets[first + count] - lists.offsets[first]) * sizeof(std::int32_t) +
                              count * (sizeof(Offset) + sizeof(*order.words));
    const std::int64_t last = place + static_cast<std::int64_t>(bytes / cache_line_bytes / 4);
    return last < end && order.at(static_cast<std::int32_t>(last)) / ShuffledVertices::region == region;
  }

  KOKKOS_FORCEINLINE_FUNCTION void look_ahead(std::int32_t near, std::int32_t far, bool short_list) const {
    prefetch(lists.offsets + far);
    prefetch(order.words + far);
    const std::int32_t* const list = lists.neighbors + lists.offsets[near];
    if (short_list) return prefetch(list);
    if (!rule.is_open(near)) return;
    const auto bytes = static_cast<int>(smaller<Offset>(lists.degree(near), 128) * sizeof(*list));
    for (int byte = 0; byte < bytes + cache_line_bytes - 4; byte += cache_line_bytes) prefetch(list, byte);
  }

  // `Degree`, unless negative, is that of all the vertices: unrolled, a road network takes half the instructions.
  template <int Degree>
  KOKKOS_FORCEINLINE_FUNCTION void attempt_each(std::int32_t begin, std::int32_t end, std::int32_t ahead,
                                                Progress& progress) const {
    const std::int64_t step = order.step;
    const std::int32_t* next = order.vertices + order.origin + step * begin;
    const std::int32_t end_of_looking = ahead == 0 ? 0 : order.size - 2 * ahead;
    for (std::int32_t place = begin; place < end; ++place, next += step) {
      if (place < end_of_looking) look_ahead(next[ahead * step], next[2 * ahead * step], Degree >= 0);
      const std::int32_t vertex = *next;
      progress.note(vertex, Degree < 0 ? attempt(Solo{}, vertex)
                                       : rule.attempt(Solo{}, vertex, lists.neighbors + lists.offsets[vertex], Degree));
    }
  }

  // The order leaps about in memory. Where enough of it stays in one region, the region is fetched whole.
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t attempt_run(const Solo& solo, std::int32_t begin, std::int32_t end) const {
    constexpr std::int32_t stretch = 512;
    std::int32_t put_by[longest_ticket];
    Progress progress{put_by};
    for (std::int32_t first = begin, fetched = -1; first < end; first += stretch) {
      const std::int32_t last = smaller(first + stretch, end);
      const Offset degree = lists.degree(order.at(first));
      const std::int32_t region = order.at(first) / ShuffledVertices::region;
      const bool whole = !cached && degree > 0 && degree < 16 && last - first == stretch &&
                         order.at(last - 1) / ShuffledVertices::region == region &&
                         (fetched == region || repays_reading_through(region, first, end));
      if (whole && fetched != region) read_through(fetched = region);
      const std::int32_t ahead = cached || whole ? 0 : degree < 16 ? 16 : degree < 128 ? 12 : 2;
      switch (degree == lists.degree(order.at(last - 1)) ? degree : -1) {
          // clang-format off
        case 0: attempt_each<0>(first, last, ahead, progress); break;
        case 1: attempt_each<1>(first, last, ahead, progress); break;
        case 2: attempt_each<2>(first, last, ahead, progress); break;
        case 3: attempt_each<3>(first, last, ahead, progress); break;
        case 4: attempt_each<4>(first, last, ahead, progress); break;
        default: attempt_each<-1>(first, last, ahead, progress);
          // clang-format on
      }
    }
    for (Patience patience; progress.count != 0; patience.wait()) {
      const int waiting = progress.count;
      progress.count = 0;
      for (int index = 0; index < waiting; ++index) progress.note(put_by[index], attempt(solo, put_by[index]));
    }
    return progress.result;
  }

  // The lanes try again together, because one may be waiting for another, and before Volta they cannot take turns.
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t attempt_run(const Warp& warp, std::int32_t begin, std::int32_t end) const {
    const bool active = begin + warp.lane < end;
    const std::int32_t vertex = active ? order.at(begin + warp.lane) : 0;
    std::int32_t value = active ? blocked : 0;
    while (warp.any(value == blocked)) {
      if (value == blocked) value = attempt(warp, vertex);
    }
    return warp.reduce(value, typename Rule::Join{});
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int, const Warp& warp) const {
    const SettleInOrder own = *this;
    const typename Rule::Join join;
    std::int32_t result = 0;
    int tier_index = 0;
    do {  // a GPU has a warp for each ticket
      const std::uint32_t taken = warp.from_lane(warp.lane == 0 ? relaxed::add(&schedule->taken, 1U) : 0U, 0);
      if (taken >= tickets) break;
      const auto ticket = static_cast<std::int32_t>(taken);
      for (int passed = Warp::size; passed == Warp::size; tier_index += passed) {
        const int next = tier_index + 1 + warp.lane;
        passed = count_bits(warp.ballot(next < Schedule::tier_count && schedule->first_tickets[next] <= ticket));
      }
      const Tier tier = schedule->tiers[tier_index];
      const std::int32_t begin = tier.first_place + (ticket - schedule->first_tickets[tier_index]) * tier.ticket_length;
      result = join(result, tier.attempted
                                ? own.attempt_run(warp, begin, smaller(begin + tier.ticket_length, tier.end_place))
                                : own.rule.insist(warp, order.at(begin)));
    } while (Warp::size == 1);
    if (warp.lane == 0) Rule::publish(&schedule->result, result);
  }
};

/// Settles every vertex's word by the rule, waits, and returns the join of 0 and all the values.
template <class Space, class Offset, class Rule>
std::int32_t settle_greedily(const Space& space, const char* label,
                             const Graph<typename Space::memory_space, Offset>& graph, bool rising, std::uint64_t seed,
                             std::int32_t* words, const Rule& rule) {
  if (graph.vertices() == 0) return 0;
  const RawLists<Offset> lists(graph);
  const auto vertices = allocate<std::int32_t, Space>("heddle::greedy::order", graph.vertices());
  const Order order{vertices.data(), graph.vertices(), words, rising ? graph.vertices() - 1 : 0, rising ? -1 : 1};
  sort_by_degree(space, lists.offsets, seed, order);

  // With fewer steps than this a thread, lines pass between cores so often that one EPYC core beats two.
  constexpr std::int64_t least_steps = 1 << 19;
  const std::int64_t steps = graph.arcs() + 2 * std::int64_t{graph.vertices()};
  const std::int64_t threads = std::clamp<std::int64_t>(steps / least_steps, 1, space.concurrency());
  const bool cached = static_cast<std::size_t>(steps) * sizeof(std::int32_t) < 2 * traits_of(space).near_cache_bytes;
  const auto schedule = allocate<Schedule, Space>("heddle::greedy::schedule", 1);
  launch_warps<WarpOf<Space>>(
      space, "heddle::greedy::schedule", 1,
      MakeSchedule<Offset>{
          {lists.offsets}, order, threads == 1 ? unbounded<std::int64_t> : steps / threads, schedule.data()});
  const std::int32_t tickets = read_back(space, &schedule.data()->tickets);
  launch_warps<WarpOf<Space>>(
      space, label, is_gpu<Space> ? tickets : static_cast<int>(threads),
      SettleInOrder<Offset, Rule>{lists, order, rule, static_cast<std::uint32_t>(tickets), schedule.data(), cached});
  return read_back(space, &schedule.data()->result);
}

}  // namespace heddle::detail
