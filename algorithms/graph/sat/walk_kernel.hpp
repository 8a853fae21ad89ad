// Focused local search, a warp to a walker. Each step takes a random false clause and flips one of its variables,
// favouring those whose flip makes few other clauses false (probSAT's rule). The lanes share the lists of occurrences.
//
// A clause's count is twice its true literals, plus 1 while it is in the walker's list of suspects. A clause that
// becomes true stays there until it is drawn, so that a flip only ever appends. A count that wraps can only make a true
// clause look false.
#pragma once

#include <cstdint>

#include "heddle/backends/warp.hpp"

namespace heddle::detail {

struct Walker {
  std::uint64_t random;
  std::int64_t flips;
  std::int32_t suspects;  ///< negative before the start, and 0 once solved
};

struct Walk {
  static constexpr const char* label = "heddle::sat::walk";
  static constexpr int most_breaks = 31;
  static constexpr int most_candidates = 8;  // of a longer clause, a run of this many from a random place

  const std::int32_t* clause_bounds;
  const std::int32_t* literals;
  const std::int32_t* occurrence_bounds;
  const std::int32_t* occurrences;
  const float* weights;  // by the number of clauses that a flip breaks
  const std::uint8_t* start;
  std::int32_t variables;
  std::int32_t clauses;
  std::int64_t last_flip;
  // One, or one row, for each walker.
  Walker* walkers;
  std::uint8_t* values;
  std::uint16_t* counts;
  std::int32_t* suspects;

  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t row_for(std::int32_t items) { return (items / 64 + 1) * 64; }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int index, const Warp& warp) const {
    Walk own = *this;
    own.values += index * row_for(variables);
    own.counts += index * row_for(clauses);
    own.suspects += index * row_for(clauses);
    Walker walker = walkers[index];
    if (walker.suspects < 0) own.begin(warp, walker);
    for (std::int32_t clause = 0; own.draw_false_clause(warp, walker, clause) && walker.flips < last_flip;) {
      own.flip(warp, walker, own.choose_variable(warp, walker, clause));
    }
    warp.synchronize();
    if (warp.lane == 0) walkers[index] = walker;
  }

  // The high half of Knuth's 64-bit linear congruence. Every lane draws the same.
  KOKKOS_FORCEINLINE_FUNCTION static std::uint32_t random_bits(Walker& walker) {
    walker.random = walker.random * 6364136223846793005U + 1442695040888963407U;
    return static_cast<std::uint32_t>(walker.random >> 32);
  }

  KOKKOS_FORCEINLINE_FUNCTION static std::int32_t random_below(Walker& walker, std::uint32_t bound) {
    return static_cast<std::int32_t>(std::uint64_t{random_bits(walker)} * bound >> 32);
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void suspect(const Warp& warp, Walker& walker, bool wanted, std::int32_t clause) const {
    const std::uint32_t lanes = warp.ballot(wanted);
    // A CPU writes in any case, into the row's spare place at worst, and so has no branch to mispredict.
    if (wanted || Warp::size == 1) suspects[walker.suspects + warp.rank_in(lanes)] = clause;
    walker.suspects += Warp::size == 1 ? lanes : count_bits(lanes);
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void begin(const Warp& warp, Walker& walker) const {
    for (std::int32_t variable = warp.lane; variable < variables; variable += Warp::size) {
      values[variable] = start[variable];
    }
    walker.suspects = 0;
    for (std::int32_t first = 0; first < clauses; first += Warp::size) {
      const std::int32_t clause = first + warp.lane;
      std::uint16_t count = 1;
      if (clause < clauses) {
        count = 0;
        for (std::int32_t at = clause_bounds[clause]; at < clause_bounds[clause + 1]; ++at) {
          count += 2 * (start[literals[at] >> 1] ^ (literals[at] & 1));
        }
        counts[clause] = count == 0 ? 1 : count;
      }
      suspect(warp, walker, count == 0, clause);
    }
    warp.synchronize();
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION bool draw_false_clause(const Warp& warp, Walker& walker, std::int32_t& clause) const {
    while (walker.suspects > 0) {
      const std::int32_t place = random_below(walker, walker.suspects);
      clause = suspects[place];
      const std::uint16_t count = counts[clause];
      if (count == 1) return true;
      --walker.suspects;
      warp.synchronize();
      if (warp.lane == 0) {
        suspects[place] = suspects[walker.suspects];
        counts[clause] = count - 1;
      }
      warp.synchronize();
    }
    return false;
  }

  // Lists are short, so a GPU weighs four candidates at once, with a quarter of the lanes for each.
  template <class Warp>
  static constexpr int lanes_a_candidate = Warp::size > 1 ? Warp::size / 4 : 1;

  // How many clauses would become false, were the literal of these lanes' candidate made true.
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION int breaks_of(const Warp& warp, std::int32_t literal) const {
    constexpr int lanes = lanes_a_candidate<Warp>;
    const std::uint32_t own_lanes = ((1U << lanes) - 1) << (warp.lane & -lanes);
    int breaks = 0;
    const std::int32_t end = occurrence_bounds[(literal ^ 1) + 1];
    for (std::int32_t at = occurrence_bounds[literal ^ 1] + (warp.lane & (lanes - 1)); warp.any(at < end);
         at += lanes) {
      const bool alone = at < end && counts[occurrences[at]] >> 1 == 1;
      breaks += Warp::size == 1 ? int{alone} : count_bits(warp.ballot(alone) & own_lanes);
    }
    return breaks;
  }

  // Each candidate displaces the choice so far with its share of the weight so far.
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t choose_variable(const Warp& warp, Walker& walker,
                                                           std::int32_t clause) const {
    constexpr int lanes = lanes_a_candidate<Warp>;
    constexpr int at_once = Warp::size / lanes;
    const std::int32_t first = clause_bounds[clause];
    const std::int32_t length = clause_bounds[clause + 1] - first;
    std::int32_t place = length > most_candidates ? random_below(walker, length) : 0;
    std::int32_t chosen = literals[first];
    float total = 0;
    for (std::int32_t left = length < most_candidates ? length : most_candidates; left > 0; left -= at_once) {
      const std::int32_t own = place + smaller(warp.lane / lanes, left - 1);
      const std::int32_t literal = literals[first + (at_once > 1 && own >= length ? own - length : own)];
      place = place + at_once >= length ? place + at_once - length : place + at_once;
      const float own_weight = weights[smaller(breaks_of(warp, literal), +most_breaks)];
      for (int candidate = 0; candidate < at_once && candidate < left; ++candidate) {
        const float weight = warp.from_lane(own_weight, candidate * lanes);
        total += weight;
        const std::int32_t displaces =
            static_cast<float>(random_bits(walker) >> 8) * 0x1p-24F * total < weight ? -1 : 0;
        chosen ^= (chosen ^ warp.from_lane(literal, candidate * lanes)) & displaces;
      }
    }
    return chosen >> 1;
  }

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void flip(const Warp& warp, Walker& walker, std::int32_t variable) const {
    const std::int32_t gained = 2 * variable + values[variable];
    warp.synchronize();
    if (warp.lane == 0) values[variable] = (gained & 1) ^ 1;
    if constexpr (Warp::size == 1) {
      for (std::int32_t at = occurrence_bounds[gained], end = occurrence_bounds[gained + 1]; at < end; ++at)
        counts[occurrences[at]] += 2;
      for (std::int32_t at = occurrence_bounds[gained ^ 1], end = occurrence_bounds[(gained ^ 1) + 1]; at < end; ++at) {
        const std::int32_t clause = occurrences[at];
        const bool broken = counts[clause] == 2;
        counts[clause] += int{broken} - 2;
        suspect(warp, walker, broken, clause);
      }
    } else {
      // The lists of the variable's two literals lie end to end, and share no clause, so the lanes take both at once.
      const std::int32_t* const bounds = occurrence_bounds + 2 * variable;
      const std::int32_t middle = bounds[1];
      for (std::int32_t at = bounds[0] + warp.lane, end = bounds[2]; warp.any(at < end); at += Warp::size) {
        std::int32_t clause = 0;
        bool broken = false;
        if (at < end) {
          clause = occurrences[at];
          const bool gains = (at >= middle) == ((gained & 1) != 0);
          broken = !gains && counts[clause] == 2;
          counts[clause] += gains ? 2 : int{broken} - 2;
        }
        suspect(warp, walker, broken, clause);
      }
    }
    ++walker.flips;
    warp.synchronize();
  }
};

}  // namespace heddle::detail
