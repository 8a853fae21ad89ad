// The containers that MiC counts in. A warp's are cleared in the time of what it touched, not of the kernel's size.
#pragma once

#include <array>
#include <map>
#include <utility>
#include <vector>

#include "heddle/backends/simt/code.hpp"

namespace heddle::simt {

using LaneValues = std::array<std::uint64_t, warp_size>;

inline void add_in(LaneValues& values, Mask lanes, std::uint64_t amount) {
  // With a table in place of a shift by the lane, the loop is vectorized on any x86-64.
  static constexpr LaneValues bits = [] {
    LaneValues each{};
    for (int lane = 0; lane < warp_size; ++lane) each[lane] = std::uint64_t{1} << lane;
    return each;
  }();
  for (int lane = 0; lane < warp_size; ++lane) values[lane] += amount & ((((bits[lane] & lanes) - 1) >> 63) - 1);
}

// SplitMix64's last step.
constexpr std::uint64_t scrambled(std::uint64_t value) {
  value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
  value = (value ^ value >> 27) * 0x94d049bb133111eb;
  return value ^ value >> 31;
}

// Values for a few of many small numbers.
template <class Value>
class Sparse {
 public:
  struct Entry {
    std::uint32_t key;
    Value value;
  };

  Value& operator[](std::uint32_t key) {
    return key < places_.size() && places_[key] != nowhere ? entries_[places_[key]].value : add(key);
  }

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

  void clear() {
    for (const Entry& entry : entries_) places_[entry.key] = nowhere;
    entries_.clear();
  }

 private:
  [[gnu::noinline]] Value& add(std::uint32_t key) {
    if (key >= places_.size()) places_.resize(key + 1, nowhere);
    places_[key] = entries_.size();
    Entry& entry = entries_.emplace_back();
    entry.key = key;
    return entry.value;
  }

  std::vector<std::uint32_t> places_;
  std::vector<Entry> entries_;
};

// Counters for each lane of a warp. What all its threads do together is counted once, and so is what the same few do
// time after time.
class LaneCounters {
 public:
  void count(std::uint32_t key, Mask lanes, Mask threads) {
    Counter& counter = counters_[key];
    counter.lanes |= lanes;
    if (lanes == threads) {
      ++counter.together;
      return;
    }
    if (lanes != counter.latest && counter.repeats != 0) spread(counter);
    counter.latest = lanes;
    ++counter.repeats;
  }

  // Calls take(key, lanes) with those that have counted it.
  template <class Take>
  void of_keys(Take take) const {
    for (const auto& [key, counter] : counters_) take(key, counter.lanes);
  }

  // Calls take(key, count).
  template <class Take>
  void of_lane(int lane, Take take) const {
    for (const auto& [key, counter] : counters_) {
      take(key, counter.together + (counter.latest >> lane & 1) * counter.repeats +
                    (counter.earlier == nowhere ? 0 : earlier_[counter.earlier][lane]));
    }
  }

  // For each lane, the sum of its counts times their keys' weights.
  template <class Weight>
  LaneValues weighted_sums(Weight weight_of) const {
    LaneValues sums{};
    std::uint64_t common = 0;
    for (const auto& [key, counter] : counters_) {
      const std::uint64_t weight = weight_of(key);
      common += counter.together * weight;
      if (counter.repeats != 0) add_in(sums, counter.latest, counter.repeats * weight);
      if (counter.earlier == nowhere) continue;
      const LaneValues& counts = earlier_[counter.earlier];
      for (int lane = 0; lane < warp_size; ++lane) sums[lane] += counts[lane] * weight;
    }
    for (std::uint64_t& sum : sums) sum += common;
    return sums;
  }

  void clear() {
    counters_.clear();
    earlier_.clear();
  }

 private:
  struct Counter {
    std::uint64_t together = 0;
    std::uint64_t repeats = 0;  // by the `latest` lanes
    Mask latest = 0;
    Mask lanes = 0;
    std::uint32_t earlier = nowhere;  // in earlier_
  };

  void spread(Counter& counter) {
    if (counter.earlier == nowhere) {
      counter.earlier = earlier_.size();
      earlier_.emplace_back();
    }
    add_in(earlier_[counter.earlier], counter.latest, std::exchange(counter.repeats, 0));
  }

  Sparse<Counter> counters_;
  std::vector<LaneValues> earlier_;
};

// How often each number came. n distinct ones take n²/2 instructions to make, so the table stays small.
class Histogram {
 public:
  void add(std::uint64_t value, std::uint64_t times) {
    if (value >= most_direct) {
      large_[value] += times;
      return;
    }
    if (value >= small_.size()) small_.resize(value + 1);
    small_[value] += times;
  }

  // One for each of the lanes.
  void add(const LaneValues& values, Mask lanes) {
    while (lanes != 0) {
      const std::uint64_t value = values[__builtin_ctz(lanes)];
      std::uint64_t times = 0;
      for (; lanes != 0 && values[__builtin_ctz(lanes)] == value; lanes &= lanes - 1) ++times;
      add(value, times);
    }
  }

  std::map<std::uint64_t, std::uint64_t> counts() const {
    std::map<std::uint64_t, std::uint64_t> counts = large_;
    for (std::size_t value = 0; value < small_.size(); ++value) {
      if (small_[value] != 0) counts[value] = small_[value];
    }
    return counts;
  }

 private:
  static constexpr std::uint64_t most_direct = 4096;
  std::vector<std::uint64_t> small_;
  std::map<std::uint64_t, std::uint64_t> large_;
};

}  // namespace heddle::simt
