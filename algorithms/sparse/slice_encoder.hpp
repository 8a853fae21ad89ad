// Writes slices in the smallest of the encodings that slice_layout.hpp describes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <limits>
#include <memory>
#include <vector>

#include "heddle/algorithms/sparse/slice_layout.hpp"

namespace heddle::detail {

constexpr int most_groups = std::numeric_limits<std::uint8_t>::max();

/// Words whose number is not known in advance. They grow by blocks, so that none is copied and little is spare.
class WordStream {
 public:
  explicit WordStream(std::int64_t expected = 0) : block_size_(std::min(expected + most_per_slice, largest_block)) {}

  std::int64_t size() const { return size_; }

  /// Room for one slice's words, which count once they are kept.
  std::int32_t* room() {
    if (blocks_.empty() || blocks_.back().used + most_per_slice > block_size_) {
      blocks_.push_back({std::unique_ptr<std::int32_t[]>(new std::int32_t[block_size_]), 0});
      advise_huge_pages(blocks_.back().words.get(), block_size_ * sizeof(std::int32_t));
    }
    return blocks_.back().words.get() + blocks_.back().used;
  }

  void keep(std::int64_t count) {
    blocks_.back().used += count;
    size_ += count;
  }

  void copy_to(std::int32_t* out) const {
    for (const Block& block : blocks_) out = std::copy_n(block.words.get(), block.used, out);
  }

 private:
  static constexpr std::int64_t most_per_slice = 16 + most_groups * 33;
  static constexpr std::int64_t largest_block = 1 << 22;

  struct Block {
    std::unique_ptr<std::int32_t[]> words;
    std::int64_t used;
  };

  std::vector<Block> blocks_;
  std::int64_t block_size_;
  std::int64_t size_ = 0;
};

/// The slices of one run of rows, with positions counted from its start.
struct SliceBatch {
  std::vector<Slice> slices;
  WordStream words;
  std::vector<RowBlock> windows;
  std::vector<SplitRow> splits;
  std::vector<EntrySpan> slots;
  std::int64_t steps = 0;
};

template <int lanes>
class SliceEncoder {
 public:
  /// The columns of each lane: `length` of them, `stride` apart.
  struct Lanes {
    std::array<const std::int32_t*, lanes> columns{};
    std::array<int, lanes> length{};
    int stride = 1;

    int longest() const { return *std::max_element(length.begin(), length.end()); }
    int shortest() const { return *std::min_element(length.begin(), length.end()); }
  };

  explicit SliceEncoder(SliceBatch& batch) : batch_(batch) {}

  /// Adds a diagonal slice, if every lane's columns lie on the diagonals of the longest lane.
  bool add_diagonal(const Lanes& of, Target kind, std::int32_t target) {
    const int guide = static_cast<int>(std::max_element(of.length.begin(), of.length.end()) - of.length.begin());
    const int steps = of.length[guide];
    const int stride = of.stride;
    const std::int32_t* leading = of.columns[guide];
    const bool full = of.shortest() == steps;
    std::int32_t* const words = batch_.words.room();
    if (!full) std::fill_n(words, steps, 0);
    for (int lane = 0; lane < lanes; ++lane) {
      const std::int32_t* columns = of.columns[lane];
      const int shift = lane - guide;
      if (full) {
        std::int32_t differences = 0;
        for (int step = 0; step < steps; ++step)
          differences |= columns[step * stride] ^ (leading[step * stride] + shift);
        if (differences != 0) return false;
        continue;
      }
      int found = 0;
      for (int step = 0; step < steps && found < of.length[lane]; ++step) {
        if (columns[found * stride] != leading[step * stride] + shift) continue;
        words[step] |= static_cast<std::int32_t>(1U << lane);
        ++found;
      }
      if (found < of.length[lane]) return false;
    }
    const int size = full ? steps : 2 * steps;
    // A slot's number is not final yet, so its columns count from zero.
    const std::int32_t origin = kind == Target::slot ? 0 : target;
    for (int step = 0; step < steps; ++step) words[size - steps + step] = leading[step * stride] - guide - origin;

    const auto same = std::find_if(recent_.begin(), recent_.end(), [&](const Written& earlier) {
      return earlier.size == size && std::equal(words, words + size, earlier.words);
    });
    const bool shared = same != recent_.end();
    add(shared ? same->position : batch_.words.size(), target, steps, full ? steps : 0, 1, Columns::diagonal, kind);
    if (!shared) {
      recent_[oldest_++ % recent_.size()] = {words, batch_.words.size(), size};
      batch_.words.keep(size);
    }
    return true;
  }

  /// Adds a slice that lists its columns. `rows` is for Target::listed.
  void add_gathered(const Lanes& of, Target kind, std::int32_t target, const std::uint16_t* rows = nullptr) {
    const int run = of.stride == 1 ? common_run(of) : 1;
    const int groups = of.longest() / run;
    const int full_groups = of.shortest() / run;
    std::int32_t* const words = batch_.words.room();
    std::int32_t* out = words;
    if (kind == Target::listed) {
      std::memcpy(out, rows, lanes * sizeof(std::uint16_t));
      out += lanes / 2;
    }

    // An idle lane repeats the longest one's column, which costs no further cache line; the kernel masks it out.
    const int guide = static_cast<int>(std::max_element(of.length.begin(), of.length.end()) - of.length.begin());
    const int jump = run * of.stride;
    std::fill_n(out, groups - full_groups, 0);
    for (int lane = 0; lane < lanes; ++lane) {
      const int own = of.length[lane] / run;
      for (int group = 0; group < own; ++group) table_[group][lane] = of.columns[lane][group * jump];
      for (int group = own; group < groups; ++group) table_[group][lane] = of.columns[guide][group * jump];
      for (int group = full_groups; group < own; ++group)
        out[group - full_groups] |= static_cast<std::int32_t>(1U << lane);
    }
    out += groups - full_groups;

    const bool narrow = write_narrow(out, groups);
    if (!narrow) std::memcpy(out, table_.data(), groups * sizeof(table_[0]));
    out += groups * (narrow ? 1 + lanes / 2 : lanes);
    add(batch_.words.size(), target, groups, full_groups, run, narrow ? Columns::narrow : Columns::wide, kind);
    batch_.words.keep(out - words);
  }

 private:
  struct Written {
    const std::int32_t* words;
    std::int64_t position;
    int size;
  };

  void add(std::int64_t first_word, std::int32_t target, int groups, int full_groups, int run, Columns columns,
           Target kind) {
    batch_.slices.push_back({static_cast<std::uint32_t>(batch_.steps), static_cast<std::uint32_t>(first_word), target,
                             static_cast<std::uint8_t>(groups), static_cast<std::uint8_t>(full_groups),
                             static_cast<std::uint8_t>(run),
                             static_cast<std::uint8_t>(static_cast<int>(columns) | static_cast<int>(kind) << 2)});
    batch_.steps += groups * run;
  }

  bool write_narrow(std::int32_t* out, int groups) const {
    for (int group = 0; group < groups; ++group) {
      std::int32_t least = table_[group][0];
      for (const std::int32_t column : table_[group]) least = std::min(least, column);
      std::array<std::uint16_t, lanes> deltas;
      std::int32_t spread = 0;
      for (int lane = 0; lane < lanes; ++lane) {
        spread |= table_[group][lane] - least;
        deltas[lane] = static_cast<std::uint16_t>(table_[group][lane] - least);
      }
      if (spread > std::numeric_limits<std::uint16_t>::max()) return false;
      out[group] = least;
      std::memcpy(out + groups + group * (lanes / 2), deltas.data(), sizeof deltas);
    }
    return true;
  }

  // The largest block size, up to 8, that cuts every lane into runs of consecutive columns.
  static int common_run(const Lanes& of) {
    for (int lane = 0; lane < lanes; ++lane) {
      if (of.length[lane] == 1 || (of.length[lane] > 1 && of.columns[lane][1] != of.columns[lane][0] + 1)) return 1;
    }
    for (int run = 8; run > 1; --run) {
      bool fits = std::all_of(of.length.begin(), of.length.end(), [=](int length) { return length % run == 0; });
      for (int lane = 0; lane < lanes && fits; ++lane) {
        const std::int32_t* columns = of.columns[lane];
        for (int start = 0; start < of.length[lane] && fits; start += run) {
          for (int step = 1; step < run; ++step) fits &= columns[start + step] == columns[start] + step;
        }
      }
      if (fits) return run;
    }
    return 1;
  }

  SliceBatch& batch_;
  std::array<std::array<std::int32_t, lanes>, most_groups> table_;
  std::array<Written, 4> recent_{};  // the words of the last few different diagonal slices
  unsigned oldest_ = 0;
};

}  // namespace heddle::detail
