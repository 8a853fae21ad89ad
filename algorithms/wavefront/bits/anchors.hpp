// Cuts two related sequences into pieces that correspond. Runs of symbols are sampled from the rows; one that the
// columns hold just once is an anchor, and the longest chain of anchors that rises on both sides gives the cuts. The
// pieces' distances add up to the cost of a path, so a poor cut can make that cost high but never wrong.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

#include "heddle/algorithms/wavefront/bits/pair.hpp"

namespace heddle::detail::bits {

struct Anchor {
  int row;
  int column;
};

/// In order of their rows.
template <class Symbol>
std::vector<Anchor> anchors_of(const Pair<Symbol>& pair) {
  constexpr int run = 24;  // by chance, DNA of 10^9 bases holds one in 300,000 such runs
  constexpr int spacing = 256;
  constexpr int absent = -1;
  constexpr int repeated = -2;
  struct Sample {
    std::uint64_t hash;
    Anchor anchor;
  };
  const auto hash_of = [](const Symbol* symbols) {
    std::uint64_t words[run * sizeof(Symbol) / 8];
    std::memcpy(words, symbols, sizeof(words));
    std::uint64_t hash = 0;
    for (const std::uint64_t word : words) hash = ((hash << 29 | hash >> 35) ^ word) * 0x9E3779B97F4A7C15;
    return hash;
  };
  // Of samples that share a slot, the last will do.
  const int slot_bits = bit_width(static_cast<std::uint32_t>(pair.rows / spacing)) + 1;
  std::vector<Sample> samples(std::size_t{1} << slot_bits, Sample{0, {absent, absent}});
  for (int row = 0; row + run <= pair.rows; row += spacing) {
    const std::uint64_t hash = hash_of(pair.down + row);
    samples[hash >> (64 - slot_bits)] = {hash, {row, absent}};
  }
  for (int column = 0; column + run <= pair.columns; ++column) {
    const std::uint64_t hash = hash_of(pair.across + column);
    Sample& sample = samples[hash >> (64 - slot_bits)];
    if (sample.hash == hash) sample.anchor.column = sample.anchor.column == absent ? column : repeated;
  }
  std::vector<Anchor> anchors;
  for (const Sample& sample : samples) {
    if (sample.anchor.row >= 0 && sample.anchor.column >= 0) anchors.push_back(sample.anchor);
  }
  std::sort(anchors.begin(), anchors.end(), [](Anchor a, Anchor b) { return a.row < b.row; });
  return anchors;
}

/// Pieces that cover both sequences, last first.
template <class Symbol>
std::vector<Pair<Symbol>> corresponding_pieces(const Pair<Symbol>& pair) {
  constexpr int least_rows = 2048;  // shorter pieces would cost more to set up than to compare
  const std::vector<Anchor> anchors = anchors_of(pair);
  std::vector<int> ends;  // for each length, the chain that ends furthest left
  std::vector<int> before(anchors.size());
  for (int index = 0; index < static_cast<int>(anchors.size()); ++index) {
    const auto longer = std::partition_point(ends.begin(), ends.end(),
                                             [&](int end) { return anchors[end].column < anchors[index].column; });
    before[index] = longer == ends.begin() ? -1 : longer[-1];
    (longer == ends.end() ? ends.emplace_back() : *longer) = index;
  }
  std::vector<Pair<Symbol>> pieces;
  Anchor end{pair.rows, pair.columns};
  for (int index = ends.empty() ? -1 : ends.back(); index >= 0; index = before[index]) {
    const Anchor cut = anchors[index];
    if (end.row - cut.row < least_rows) continue;
    pieces.push_back({pair.down + cut.row, pair.across + cut.column, end.row - cut.row, end.column - cut.column});
    end = cut;
  }
  pieces.push_back({pair.down, pair.across, end.row, end.column});
  return pieces;
}

}  // namespace heddle::detail::bits
