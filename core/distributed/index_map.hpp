// Numbers the distinct 64-bit indices that it is shown, from 0 and in order of appearance.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "heddle/core/error.hpp"
#include "heddle/core/hash.hpp"
#include "heddle/core/limits.hpp"

namespace heddle::detail {

class IndexMap {
 public:
  /// Throws OperandError if the index is new and there are `most` already.
  std::int32_t number_of(std::int64_t index, std::int32_t most = max_dimension) {
    std::int32_t& slot = slot_of(index);
    if (slot >= 0) return slot;
    if (size() >= most) throw OperandError("its rows have over " + std::to_string(max_dimension) + " distinct columns");
    slot = size();
    indices_.push_back(index);
    if (2 * indices_.size() > slots_.size()) {
      slots_.assign(2 * slots_.size(), -1);
      for (std::int32_t number = 0; number < size(); ++number) slot_of(indices_[number]) = number;
    }
    return size() - 1;
  }

  std::int32_t size() const { return static_cast<std::int32_t>(indices_.size()); }
  const std::vector<std::int64_t>& indices() const { return indices_; }

  /// The indices in rising order, and where each number's index is among them.
  struct Sorted {
    std::vector<std::int64_t> indices;
    std::vector<std::int32_t> places;
  };
  Sorted sorted() {
    Sorted result{indices_, std::vector<std::int32_t>(indices_.size())};
    std::sort(result.indices.begin(), result.indices.end());
    for (std::int32_t place = 0; place < size(); ++place) result.places[slot_of(result.indices[place])] = place;
    return result;
  }

 private:
  std::int32_t& slot_of(std::int64_t index) {
    const std::size_t mask = slots_.size() - 1;
    std::size_t slot = mix(static_cast<std::uint64_t>(index)) & mask;
    while (slots_[slot] >= 0 && indices_[slots_[slot]] != index) slot = (slot + 1) & mask;
    return slots_[slot];
  }

  std::vector<std::int64_t> indices_;
  std::vector<std::int32_t> slots_ = std::vector<std::int32_t>(64, -1);
};

/// Returns the distinct ones of index_at(0) to index_at(count - 1) in rising order, and writes where each is among
/// them.
template <class IndexAt>
std::vector<std::int64_t> number_in_order(std::size_t count, const IndexAt& index_at, std::int32_t* numbers) {
  IndexMap seen;
  for (std::size_t at = 0; at < count; ++at) numbers[at] = seen.number_of(index_at(at));
  IndexMap::Sorted sorted = seen.sorted();
  for (std::size_t at = 0; at < count; ++at) numbers[at] = sorted.places[numbers[at]];
  return std::move(sorted.indices);
}

}  // namespace heddle::detail
