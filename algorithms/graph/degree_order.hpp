// The vertices in order of degree, with ties in hashed order, and that order cut into tickets for warps to take.
#pragma once

#include <cstdint>

#include "heddle/algorithms/graph/operands.hpp"
#include "heddle/algorithms/graph/tie_breaks.hpp"

namespace heddle::detail {

KOKKOS_FORCEINLINE_FUNCTION constexpr std::int32_t unsettled(std::int32_t place) { return INT32_MIN + place; }

/// Vertices with fewer neighbours get a lane and Rule::attempt, and the others a warp and Rule::insist.
template <class Warp>
constexpr int attempted_degrees = Warp::size > 1 ? 32 : 1024;

constexpr std::int32_t longest_ticket = 1 << 15;

/// The vertices whose degrees have one number of bits: a run of the order, with tickets of one length.
struct Tier {
  std::int32_t first_place;
  std::int32_t end_place;
  std::int32_t ticket_length;
  bool attempted;
};

struct Schedule {
  static constexpr int tier_count = 32;
  Tier tiers[tier_count];
  std::int32_t first_tickets[tier_count];  ///< side by side, since every warp searches them
  std::int32_t tickets;
  std::int32_t result;
  alignas(64) std::uint32_t taken;
};

/// Sorts as the degree falls, and takes all degrees from `most` up as one.
template <class Offset>
struct FallingDegree {
  DegreeOf<Offset> degree_of;
  std::int32_t most;
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t operator()(std::int32_t vertex) const {
    return most - smaller(degree_of(vertex), most);
  }
};

/// The order is stored with the largest degree first, and a method that wants it last reads it backwards.
struct Order {
  std::int32_t* vertices;
  std::int32_t size;
  std::int32_t* words;
  std::int32_t origin;  ///< where place 0 is stored
  std::int32_t step;    ///< 1 or -1

  KOKKOS_FORCEINLINE_FUNCTION std::int32_t at(std::int32_t place) const { return vertices[origin + step * place]; }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int32_t vertex, std::int32_t stored_place) const {
    vertices[stored_place] = vertex;
    words[vertex] = unsettled(origin + step * stored_place);
  }
};

/// Places each hub by counting those that come before it. For a few, that takes a GPU less than a radix sort's
/// launches.
template <class Offset>
struct RankHub {
  static constexpr std::int32_t most_hubs = 256;
  DegreeOf<Offset> degree_of;
  const std::int32_t* hubs;
  std::int32_t count;
  std::int32_t* sorted;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t index) const {
    const std::int32_t own = degree_of(hubs[index]);
    std::int32_t place = 0;
    for (std::int32_t other = 0; other < count; ++other)
      place += degree_of(hubs[other]) > own - (other < index ? 1 : 0) ? 1 : 0;
    sorted[place] = hubs[index];
  }
};

template <class Space, class Offset>
Array<std::int32_t, Space> sort_hubs(const Space& space, const char* label, const DegreeOf<Offset> degree_of,
                                     const std::int32_t* hubs, std::int32_t count) {
  if constexpr (is_gpu<Space>) {
    if (count <= RankHub<Offset>::most_hubs) {
      auto sorted = allocate<std::int32_t, Space>(label, count);
      for_each_index(space, label, {count, count}, RankHub<Offset>{degree_of, hubs, count, sorted.data()});
      return sorted;
    }
  }
  const std::int32_t most = Reducer<Space, std::int32_t>().reduce(
      space, label, count, 0, KOKKOS_LAMBDA(std::int64_t place) { return degree_of(hubs[place]); }, Greatest{});
  return radix_sort(space, label, {hubs, count}, FallingDegree<Offset>{degree_of, most}, bit_width(most));
}

template <class Space, class Offset>
void sort_by_degree(const Space& space, const Offset* offsets, std::uint64_t seed, const Order& order) {
  const char* const label = "heddle::greedy::sort";
  const DegreeOf<Offset> degree_of{offsets};
  const std::int32_t hubs = radix_pass(space, label, ShuffledVertices{order.size, Scramble(seed)},
                                       FallingDegree<Offset>{degree_of, radix - 1}, order);
  if (hubs < 2) return;
  const auto sorted = sort_hubs(space, label, degree_of, order.vertices, hubs);
  const std::int32_t* const hub = sorted.data();
  for_each_index(
      space, label, {hubs}, KOKKOS_LAMBDA(std::int64_t place) { order(hub[place], static_cast<std::int32_t>(place)); });
  fence(space, label);
}

template <class Offset>
struct MakeSchedule {
  DegreeOf<Offset> degree_of;
  Order order;
  std::int64_t steps_per_thread;
  Schedule* schedule;

  KOKKOS_INLINE_FUNCTION std::int32_t first_place_of(int tier) const {
    std::int32_t low = 0;
    for (std::int32_t high = order.size; low < high;) {
      const std::int32_t middle = low + (high - low) / 2;
      if (turned(bit_width(degree_of(order.at(middle)))) < tier) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /// A CPU's tickets are as long as leaves about one vertex in eight with a neighbour in another thread's.
  KOKKOS_INLINE_FUNCTION std::int32_t ticket_length(std::int64_t degree) const {
    constexpr std::int64_t least_steps = 2048;
    const std::int64_t steps = larger(steps_per_thread / (8 * (degree + 2)), least_steps);
    return static_cast<std::int32_t>(smaller<std::int64_t>(steps / (degree + 2), longest_ticket));
  }

  /// From a tier to the bits in its degrees, or back.
  KOKKOS_FORCEINLINE_FUNCTION int turned(int tier) const {
    return order.step < 0 ? tier : Schedule::tier_count - 1 - tier;
  }

  template <class Warp>
  KOKKOS_INLINE_FUNCTION void operator()(int, const Warp& warp) const {
    std::int32_t tickets = 0;
    for (int tier = warp.lane; tier < Schedule::tier_count; tier += Warp::size) {
      const std::int64_t degree_bound = std::int64_t{1} << turned(tier);
      const bool attempted = degree_bound <= attempted_degrees<Warp>;
      const std::int32_t length = !attempted ? 1 : Warp::size > 1 ? Warp::size : ticket_length(degree_bound);
      const std::int32_t first = first_place_of(tier);
      const std::int32_t end = first_place_of(tier + 1);
      const std::int32_t own = (end - first + length - 1) / length;
      const std::int32_t through = warp.running_sum(own);
      schedule->tiers[tier] = {first, end, length, attempted};
      schedule->first_tickets[tier] = tickets + through - own;
      tickets += warp.from_lane(through, Warp::size - 1);
    }
    if (warp.lane != 0) return;
    schedule->tickets = tickets;
    schedule->result = 0;
    schedule->taken = 0;
  }
};

}  // namespace heddle::detail
