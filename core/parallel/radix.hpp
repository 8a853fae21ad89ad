// Stable sorting of 32-bit items, a digit at a time. Each warp counts the digits of its run, a scan turns the counts
// into places, and the warp goes through its run again. The order is the same on every device.
#pragma once

#include <cstdint>
#include <utility>

#include "heddle/backends/lanes.hpp"
#include "heddle/core/parallel/loops.hpp"

namespace heddle::detail {

constexpr int radix_bits = 8;
constexpr int radix = 1 << radix_bits;

/// A source gives its `size` items in blocks(). Each block(index) has a `size`, up to this, and gives item(k) for each
/// k below that. any_item(k) gives the same items in whichever order is cheapest.
constexpr int radix_block = 1024;

/// An array as a source, or the numbers from 0 if `items` is null.
struct ListedItems {
  struct Block {
    const std::int32_t* items;
    std::int32_t first;
    int size;
    KOKKOS_FORCEINLINE_FUNCTION std::int32_t item(int k) const {
      return items == nullptr ? first + k : items[first + k];
    }
    KOKKOS_FORCEINLINE_FUNCTION std::int32_t any_item(int k) const { return item(k); }
  };

  const std::int32_t* items;
  std::int32_t size;

  KOKKOS_FORCEINLINE_FUNCTION std::int32_t blocks() const { return (size + radix_block - 1) / radix_block; }
  KOKKOS_FORCEINLINE_FUNCTION Block block(std::int32_t index) const {
    return {items, index * radix_block, smaller(+radix_block, size - index * radix_block)};
  }
};

struct PlaceInArray {
  std::int32_t* items;
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int32_t item, std::int32_t place) const { items[place] = item; }
};

template <bool Placing, class Source, class Digit, class Place>
struct RadixRun {
  Source source;
  Digit digit_of;
  Place place;
  std::int32_t blocks_per_run;
  std::int32_t* counts;  ///< `radix` for each run

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int run, const Warp& warp) const {
    const RadixRun own = *this;
    std::int32_t* const cursors = counts + run * radix;
    if constexpr (!Placing) {
      for (int digit = warp.lane; digit < radix; digit += Warp::size) cursors[digit] = 0;
      warp.synchronize();
    }
    const std::int32_t end = smaller((run + 1) * blocks_per_run, source.blocks());
    for (std::int32_t index = run * blocks_per_run; index < end; ++index) {
      const auto block = own.source.block(index);
      for (int first = 0; first < block.size; first += Warp::size) {
        const int k = first + warp.lane;
        const bool active = k < block.size;
        const std::int32_t item = !active ? 0 : Placing ? block.item(k) : block.any_item(k);
        const int digit = active ? own.digit_of(item) : -1;
        const std::uint32_t alike = lanes_alike(warp, digit);
        std::int32_t start = 0;
        if (active && warp.rank_in(alike) == 0) {
          start = cursors[digit];
          cursors[digit] = start + count_bits(alike);
        }
        if constexpr (Placing) {
          start = warp.from_lane(start, lowest_bit(alike));
          if (active) own.place(item, start + warp.rank_in(alike));
        }
        warp.synchronize();
      }
    }
  }
};

/// The counts as the scan must see them: digit by digit, and within a digit run by run.
struct CountsByDigit {
  std::int32_t* counts;
  std::uint32_t runs;

  KOKKOS_FORCEINLINE_FUNCTION std::int32_t& operator()(std::int64_t index) const {
    return counts[static_cast<std::uint32_t>(index) % runs * radix + static_cast<std::uint32_t>(index) / runs];
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t index, std::int32_t before, std::int32_t) const {
    (*this)(index) = before;
  }
};

/// Turns the counts of a few runs into places, in one warp and with no wait for the host.
struct ScanFewRuns {
  static constexpr int most_runs = 32;
  std::int32_t* counts;
  int runs;

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int, const Warp& warp) const {
    std::int32_t before = 0;
    for (int digit = warp.lane; digit < radix; digit += Warp::size) {
      std::int32_t total = 0;
      for (int run = 0; run < runs; ++run) total += counts[run * radix + digit];
      const std::int32_t through = warp.running_sum(total);
      std::int32_t place = before + (through - total);
      for (int run = 0; run < runs; ++run) {
        const std::int32_t count = counts[run * radix + digit];
        counts[run * radix + digit] = place;
        place += count;
      }
      before += warp.from_lane(through, Warp::size - 1);
    }
  }
};

/// Calls place(item, k) with each item's place in the stable order of digit_of(item), which is below `radix`. Returns
/// how many items have the digit 0.
template <class Space, class Source, class Digit, class Place>
std::int32_t radix_pass(const Space& space, const char* label, const Source& source, const Digit& digit_of,
                        const Place& place) {
  if (source.size == 0) return 0;
  constexpr std::int32_t least_blocks =
      is_gpu<Space> ? 1 : 128;  // fewer stay in one EPYC core's cache, and are quicker there
  const std::int32_t blocks = source.blocks();
  const std::int32_t blocks_per_run = larger(least_blocks, (blocks - 1) / traits_of(space).workers + 1);
  const int runs = (blocks - 1) / blocks_per_run + 1;
  const auto counts = allocate<std::int32_t, Space>("heddle::radix::counts", runs * radix);
  launch_warps<WarpOf<Space>>(
      space, label, runs,
      RadixRun<false, Source, Digit, Place>{source, digit_of, place, blocks_per_run, counts.data()});
  if (runs <= ScanFewRuns::most_runs) {
    launch_warps<WarpOf<Space>>(space, label, 1, ScanFewRuns{counts.data(), runs});
  } else {
    const CountsByDigit by_digit{counts.data(), static_cast<std::uint32_t>(runs)};
    Reducer<Space, std::int32_t>().scan(space, label, runs * radix, by_digit, by_digit);
  }
  launch_warps<WarpOf<Space>>(
      space, label, runs, RadixRun<true, Source, Digit, Place>{source, digit_of, place, blocks_per_run, counts.data()});
  return read_back(space, counts.data() + (runs - 1) * radix);
}

template <class Key>
struct DigitOfKey {
  Key key_of;
  int shift;
  KOKKOS_FORCEINLINE_FUNCTION int operator()(std::int32_t item) const {
    return static_cast<int>(static_cast<std::uint32_t>(key_of(item)) >> shift & (radix - 1));
  }
};

/// The items in the stable order of the low `bits` bits of key_of(item).
template <class Space, class Key>
Array<std::int32_t, Space> radix_sort(const Space& space, const char* label, ListedItems items, const Key& key_of,
                                      int bits) {
  Array<std::int32_t, Space> sorted;
  Array<std::int32_t, Space> spare;
  for (int shift = 0; shift == 0 || shift < bits; shift += radix_bits) {
    std::swap(sorted, spare);
    if (sorted.size() == 0) sorted = allocate<std::int32_t, Space>(label, items.size);
    radix_pass(space, label, items, DigitOfKey<Key>{key_of, shift}, PlaceInArray{sorted.data()});
    items.items = sorted.data();
  }
  return sorted;
}

}  // namespace heddle::detail
