// The containers that MiC counts in. A warp's are cleared in the time of what it touched, not of the kernel's size.
#pragma once

#include <array>
#include <map>
#include <vector>

#include "heddle/backends/simt/code.hpp"

namespace heddle::simt {

using LaneValues = std::array<std::uint64_t, warp_size>;

inline void count_in(LaneValues& values, Mask lanes) {
  for (int lane = 0; lane < warp_size; ++lane) values[lane] += std::uint64_t{lanes} >> std::uint64_t(lane) & 1;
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
    if (key >= places_.size()) places_.resize(key + 1, nowhere);
    if (places_[key] == nowhere) {
      places_[key] = entries_.size();
      entries_.push_back({key, {}});
    }
    return entries_[places_[key]].value;
  }

  auto begin() const { return entries_.begin(); }
  auto end() const { return entries_.end(); }

  void clear() {
    for (const Entry& entry : entries_) places_[entry.key] = nowhere;
    entries_.clear();
  }

 private:
  std::vector<std::uint32_t> places_;
  std::vector<Entry> entries_;
};

// Counters for each lane of a warp. What all its threads do together is counted once.
struct LaneCounters {
  Sparse<std::uint64_t> together;
  Sparse<LaneValues> apart;

  void count(std::uint32_t key, Mask lanes, Mask threads) {
    if (lanes == threads) {
      ++together[key];
    } else {
      count_in(apart[key], lanes);
    }
  }

  // Calls take(key, count), perhaps twice for a key.
  template <class Take>
  void of_lane(int lane, Take take) const {
    for (const auto& [key, count] : together) take(key, count);
    for (const auto& [key, counts] : apart) take(key, counts[lane]);
  }

  void clear() {
    together.clear();
    apart.clear();
  }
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
