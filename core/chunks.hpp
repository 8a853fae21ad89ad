// The division of a kernel's items (rows, slices, entries) among warps. A CPU thread gets long runs, cut so that all
// cost the same; a GPU warp gets a short run of fixed length, and the hardware does the balancing.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "heddle/backends/traits.hpp"

namespace heddle::detail {

/// The first index in [0, size] at which the rising function `cost_before` reaches `cost`.
template <class Cost>
std::int64_t first_reaching(std::int64_t size, std::int64_t cost, const Cost& cost_before) {
  std::int64_t low = 0;
  for (std::int64_t high = size; low < high;) {
    const std::int64_t middle = low + (high - low) / 2;
    if (cost_before(middle) < cost) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

/// parts + 1 bounds that cut [0, size) into runs of about equal cost.
template <class Cost>
std::vector<std::int64_t> balanced_bounds(std::int64_t size, int parts, const Cost& cost_before) {
  std::vector<std::int64_t> bounds(parts + 1, size);
  const std::int64_t total = cost_before(size);
  for (int part = 0; part < parts; ++part) bounds[part] = first_reaching(size, total * part / parts, cost_before);
  return bounds;
}

/// How many CPU threads a product of `work` entries and rows can keep busy.
inline int threads_for(const Traits& traits, std::int64_t work) {
  // An OpenMP region costs about 3 us on two EPYC cores, in which one core multiplies this many entries.
  constexpr std::int64_t least_work = 6000;
  return static_cast<int>(std::clamp<std::int64_t>(work / least_work, 1, traits.workers));
}

/// What a kernel holds of a Chunks.
struct ChunkBounds {
  const std::int64_t* cuts;  ///< null for runs of equal length
  std::int64_t length;
  std::int64_t size;

  template <class Space>
  KOKKOS_FORCEINLINE_FUNCTION std::int64_t at(int chunk) const {
    if constexpr (!is_gpu<Space>) {
      if (cuts != nullptr) return cuts[chunk];
    }
    return chunk * length < size ? chunk * length : size;
  }
};

class Chunks {
 public:
  Chunks() = default;

  /// Runs of equal length, for `size` items that come to `work` in all; `per_warp` of them at a time on a GPU.
  Chunks(const Traits& traits, std::int64_t size, int per_warp, std::int64_t work) : size_(size), length_(per_warp) {
    if (!traits.gpu) {
      const int threads = threads_for(traits, work);
      length_ = std::max<std::int64_t>(1, (size + threads - 1) / threads);
    }
    count_ = static_cast<int>((size + length_ - 1) / length_);
  }

  /// Runs of equal cost on a CPU, where cost_before(i) is the work in the items before i. No model of cost is exact, so
  /// a large job gets several runs a thread, and those that finish early take some from the others.
  template <class Cost>
  static Chunks balanced(const Traits& traits, std::int64_t size, int per_warp, const Cost& cost_before) {
    constexpr std::int64_t least_shared_work = 1 << 17;  // about 50 us, against 1 us to take a run from another thread
    constexpr std::int64_t most_runs_per_thread = 32;
    Chunks chunks(traits, size, per_warp, cost_before(size));
    if (traits.gpu || chunks.count_ < 2) return chunks;
    chunks.count_ *=
        std::clamp<std::int64_t>(cost_before(size) / chunks.count_ / least_shared_work, 1, most_runs_per_thread);
    chunks.cuts_ = balanced_bounds(size, chunks.count_, cost_before);
    return chunks;
  }

  /// Moves each cut to its place in `preferred`, where there is one for each and that upsets the balance only a little.
  template <class Cost>
  void prefer(const std::vector<std::int64_t>& preferred, const Cost& cost_before) {
    if (preferred.size() != cuts_.size()) return;
    for (std::size_t cut = 0; cut < cuts_.size(); ++cut) {
      const std::int64_t shift = std::abs(cost_before(preferred[cut]) - cost_before(cuts_[cut]));
      if (5 * shift * count_ < cost_before(size_) && cuts_[std::max<std::size_t>(cut, 1) - 1] <= preferred[cut] &&
          preferred[cut] <= cuts_[std::min<std::size_t>(cut + 1, count_)]) {
        cuts_[cut] = preferred[cut];
      }
    }
  }

  int count() const { return count_; }
  ChunkBounds bounds() const { return {cuts_.empty() ? nullptr : cuts_.data(), length_, size_}; }

 private:
  std::vector<std::int64_t> cuts_;
  std::int64_t size_ = 0;
  std::int64_t length_ = 1;
  int count_ = 0;
};

}  // namespace heddle::detail
