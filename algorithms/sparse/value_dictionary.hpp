// The distinct values of a matrix, where there are few enough for one byte to name each. Values are told apart by their
// bits, so signed zeros and NaNs come back as they were.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <cstring>
#include <mutex>
#include <optional>
#include <vector>

#include "heddle/backends/host_threads.hpp"

namespace heddle::detail {

template <class Scalar>
auto bits_of(Scalar value) {
  std::conditional_t<sizeof(Scalar) == 4, std::uint32_t, std::uint64_t> bits;
  std::memcpy(&bits, &value, sizeof bits);
  return bits;
}

template <class Scalar>
class ValueDictionary {
 public:
  static constexpr std::size_t capacity = 256;

  /// The dictionary of `values`, unless they have more than `limit` distinct ones, which it finds out early.
  static std::optional<ValueDictionary> of(const HostThreads& threads, const Scalar* values, std::int64_t size,
                                           std::size_t limit) {
    ValueDictionary all;
    std::atomic<bool> fits{true};
    std::mutex mutex;
    threads.run_ranges("heddle::spmv::distinct_values", size, [&](std::int64_t begin, std::int64_t end) {
      ValueDictionary own;
      for (std::int64_t at = begin; at < end && fits; at += block) {
        if (!own.add(values + at, std::min(block, end - at), limit)) fits = false;
      }
      const std::lock_guard<std::mutex> lock(mutex);
      if (!all.add(own.values_.data(), own.values_.size(), limit)) fits = false;
    });
    return fits ? std::optional(std::move(all)) : std::nullopt;
  }

  const std::vector<Scalar>& values() const { return values_; }
  std::uint8_t code_of(Scalar value) const { return static_cast<std::uint8_t>(slots_[slot_of(value)] - 1); }

 private:
  static constexpr std::int64_t block = 512;
  static constexpr int slot_bits = 11;

  std::size_t slot_of(Scalar value) const {
    std::size_t slot = (bits_of(value) * std::uint64_t{0x9E3779B97F4A7C15}) >> (64 - slot_bits);
    while (slots_[slot] != 0 && bits_of(values_[slots_[slot] - 1]) != bits_of(value)) slot = (slot + 1) % slots_.size();
    return slot;
  }

  bool add(const Scalar* values, std::int64_t size, std::size_t limit) {
    // A run of one value, as in a pattern matrix, is recognized at the speed of memory.
    if (size > 1 && std::memcmp(values, values + 1, (size - 1) * sizeof(Scalar)) == 0) size = 1;
    for (std::int64_t at = 0; at < size; ++at) {
      std::uint16_t& slot = slots_[slot_of(values[at])];
      if (slot != 0) continue;
      if (values_.size() == limit) return false;
      values_.push_back(values[at]);
      slot = static_cast<std::uint16_t>(values_.size());
    }
    return true;
  }

  std::vector<Scalar> values_;
  std::array<std::uint16_t, 1 << slot_bits> slots_{};  // a code plus one, or 0 where free
};

}  // namespace heddle::detail
