// The weights of some arcs, added up by a key such as the cluster that each leads to: a hash table for one row of work.
// One lane or a whole warp may fill it. Either way the keys keep the order in which they came, and reals are added in
// that order too, so the result is the same on every device.
#pragma once

#include <algorithm>
#include <cstdint>

#include "heddle/backends/lanes.hpp"
#include "heddle/core/parallel/loops.hpp"

namespace heddle::detail {

template <class Sum>
class Tally {
 public:
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION Tally(const Lanes& lanes, std::int32_t* keys, Sum* sums, std::uint32_t* used,
                                    std::uint32_t slots)
      : keys_(keys), sums_(sums), used_(used), slots_(slots) {
    for (std::size_t slot = lanes.lane; slot < slots; slot += Lanes::size) keys[slot] = vacant;
    lanes.synchronize();
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(const Solo&, bool, std::int32_t key, Sum weight) {
    std::uint32_t slot = home_of(key);
    // One branch, seldom taken, and none on whether the key is new.
    while (smaller<std::uint32_t>(keys_[slot] ^ key, ~keys_[slot]) != 0) slot = after(slot);
    const std::uint64_t fresh = static_cast<std::uint32_t>(keys_[slot]) >> 31;
    keys_[slot] = key;
    sums_[slot] = same_bits<Sum>(same_bits<std::uint64_t>(sums_[slot]) & (fresh - 1)) + weight;
    used_[size_] = slot;
    size_ += fresh;
  }

  /// Every lane must call it. The first lane with each key acts for the others.
  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void add(const Warp& warp, bool active, std::int32_t key, Sum weight) {
    const std::uint32_t alike = lanes_alike(warp, active ? key : vacant);
    const bool leads = active && warp.rank_in(alike) == 0;
    std::uint32_t slot = home_of(key);
    bool fresh = false;
    for (; leads; slot = after(slot)) {
      const std::int32_t found = relaxed::compare_exchange(keys_ + slot, vacant, key);
      fresh = found == vacant;
      if (fresh || found == key) break;
    }
    const std::uint32_t fresh_lanes = warp.ballot(fresh);
    if (fresh) used_[size_ + warp.rank_in(fresh_lanes)] = slot;
    size_ += count_bits(fresh_lanes);
    if constexpr (std::is_integral_v<Sum>) {
      if (fresh) sums_[slot] = weight;
      slot = warp.from_lane(slot, lowest_bit(alike));
      warp.synchronize();
      if (active && !fresh) relaxed::add(sums_ + slot, weight);
    } else {
      Sum sum = leads && !fresh ? sums_[slot] : 0;
      for (std::uint32_t left = leads ? alike : 0; warp.any(left != 0); left &= left - 1) {
        const Sum term = warp.from_lane(weight, left != 0 ? lowest_bit(left) : 0);
        if (left != 0) sum += term;
      }
      if (leads) sums_[slot] = sum;
    }
    warp.synchronize();
  }

  /// Gives an empty tally its first key, with a sum of 0. Every lane must call it.
  template <class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION void start_with(const Lanes& lanes, std::int32_t key) {
    const std::uint32_t slot = home_of(key);
    if (lanes.lane == 0) {
      keys_[slot] = key;
      sums_[slot] = 0;
      used_[0] = slot;
    }
    size_ = 1;
    lanes.synchronize();
  }

  KOKKOS_FORCEINLINE_FUNCTION std::int64_t size() const { return size_; }
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t key(std::int64_t index) const { return keys_[used_[index]]; }
  KOKKOS_FORCEINLINE_FUNCTION Sum sum(std::int64_t index) const { return sums_[used_[index]]; }

 private:
  static constexpr std::int32_t vacant = -1;

  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t home_of(std::int32_t key) const {
    return static_cast<std::uint32_t>(std::uint64_t{static_cast<std::uint32_t>(key) * 0x9E3779B1U} * slots_ >> 32);
  }
  KOKKOS_FORCEINLINE_FUNCTION std::uint32_t after(std::size_t slot) const {
    return slot + 1 == slots_ ? 0 : static_cast<std::uint32_t>(slot + 1);
  }

  std::int32_t* keys_;
  Sum* sums_;
  std::uint32_t* used_;
  std::size_t slots_;
  std::int64_t size_ = 0;
};

/// Room for tallies, as a kernel holds it: one for each of a CPU's threads, which stays in its cache, and one for each
/// row on a GPU, whose warps are too many for each to have room for the longest.
template <class Sum>
struct Tallies {
  std::int32_t* keys;
  Sum* sums;
  std::uint32_t* used;
  std::int64_t worker_slots;
  std::int32_t key_count;

  /// A CPU's table is kept nearly empty while it fits in the first-level cache, as a collision costs a misprediction.
  KOKKOS_FORCEINLINE_FUNCTION static std::int64_t roomy_slots(std::int64_t keys) {
    return smaller(8 * keys, 2 * keys + 2048) / 16 * 16 + 16;
  }

  /// For a row of `length` arcs, with `before` arcs in the rows before it. `lanes` are those that will fill it. A
  /// row of two arcs or more has room for one more key.
  template <class Warp, class Lanes>
  KOKKOS_FORCEINLINE_FUNCTION Tally<Sum> open(const Lanes& lanes, int worker, std::int64_t before,
                                              std::int64_t length) const {
    const std::int64_t most_keys = smaller<std::int64_t>(length, key_count);
    const std::int64_t first = Warp::size > 1 ? 2 * before : worker * worker_slots;
    const std::int64_t slots = Warp::size > 1 ? 2 * most_keys : roomy_slots(most_keys);
    return {lanes, keys + first, sums + first, used + first, static_cast<std::uint32_t>(slots)};
  }
};

/// Owns the room for the tallies of rows that have `arcs` in all, with keys below `key_count`.
template <class Space, class Sum>
class TallyStore {
 public:
  /// length_of(row) is asked on a CPU only.
  template <class Length>
  TallyStore(const Space& space, std::int32_t rows, std::int64_t arcs, std::int32_t key_count, const Length& length_of)
      : key_count_(key_count) {
    std::int64_t slots = 2 * arcs;
    if constexpr (!is_gpu<Space>) {
      const std::int64_t longest =
          Reducer<Space, std::int64_t>().reduce(space, "heddle::tally::longest", rows, 0, length_of, Greatest{});
      worker_slots_ = Tallies<Sum>::roomy_slots(smaller<std::int64_t>(longest, key_count)) + 64;
      slots = worker_slots_ * space.concurrency();
    }
    keys_ = allocate<std::int32_t, Space>("heddle::tally::keys", slots);
    sums_ = allocate<Sum, Space>("heddle::tally::sums", slots);
    used_ = allocate<std::uint32_t, Space>("heddle::tally::used", slots);
  }

  Tallies<Sum> tallies() const { return {keys_.data(), sums_.data(), used_.data(), worker_slots_, key_count_}; }

 private:
  Array<std::int32_t, Space> keys_;
  Array<Sum, Space> sums_;
  Array<std::uint32_t, Space> used_;
  std::int64_t worker_slots_ = 0;
  std::int32_t key_count_;
};

template <class Kernel>
struct RowRuns {
  Kernel kernel;
  std::int64_t rows;
  std::int64_t length;
  std::int64_t* taken;  ///< on a CPU

  template <class Warp>
  KOKKOS_FORCEINLINE_FUNCTION void operator()(int piece, const Warp& warp) const {
    const Kernel own = kernel;
    std::int64_t first = Warp::size > 1 ? piece * length : relaxed::add(taken, length);
    for (; first<rows; first = Warp::size> 1 ? rows : relaxed::add(taken, length))
      own(Span{first, smaller(first + length, rows), false}, warp, piece);
  }
};

/// Calls kernel(span, warp, worker) for spans that cover the rows. No two CPU threads are the same worker, and a GPU's
/// span has no more rows than its warp has lanes.
template <class Space, class Kernel>
void for_each_row_run(const Space& space, const char* label, const Work& work, const Kernel& kernel) {
  alignas(64) std::int64_t taken = 0;
  if constexpr (is_gpu<Space>) {
    constexpr std::int64_t steps_for_a_warp = 256;
    const std::int64_t length = std::clamp<std::int64_t>(steps_for_a_warp / work.cost, 1, Warp<Space>::size);
    launch_warps<WarpOf<Space>>(space, label, static_cast<int>((work.items + length - 1) / length),
                                RowRuns<Kernel>{kernel, work.items, length, nullptr});
  } else {
    constexpr std::int64_t least_steps = 1024;  // about 5 us of tallying, twice a region's cost
    const std::int64_t runs =
        std::clamp<std::int64_t>(work.items * work.cost / least_steps, 1, 64 * space.concurrency());
    launch_warps<WarpOf<Space>>(space, label, static_cast<int>(smaller<std::int64_t>(runs, space.concurrency())),
                                RowRuns<Kernel>{kernel, work.items, (work.items + runs - 1) / runs, &taken});
  }
}

/// A GPU gives a longer row to the whole warp.
constexpr int longest_row_for_a_lane = 12;

}  // namespace heddle::detail
