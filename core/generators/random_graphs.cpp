// Matrices whose entries are drawn one by one, anywhere. An entry drawn twice is kept once.
#include <algorithm>
#include <utility>

#include "heddle/core/generators/families.hpp"

namespace heddle::detail {
namespace {

template <class DrawEntry>
HostMatrix from_draws(std::int32_t rows, std::int64_t draws, const Randomness& random, const DrawEntry& draw_entry) {
  constexpr std::int64_t batch_size = 1 << 16;
  const HostThreads threads;
  std::vector<std::vector<Triplet>> batches((draws + batch_size - 1) / batch_size);
  threads.run("heddle::generate::entries", static_cast<int>(batches.size()), [&](int batch) {
    std::vector<Triplet> entries(std::min(batch_size, draws - batch * batch_size));
    std::int64_t index = batch * batch_size;
    for (Triplet& entry : entries) entry = draw_entry(draw(random.seed * 8 + 1, index++));
    batches[batch] = std::move(entries);
  });
  const HostMatrix drawn = assemble(rows, rows, std::move(batches), Mirror::none);
  const auto values = allocate<double>("heddle::matrix::values", drawn.entries());
  threads.run_ranges("heddle::generate::values", rows, [&](std::int64_t begin, std::int64_t end) {
    for (auto row = static_cast<std::int32_t>(begin); row < end; ++row) {
      for (std::int64_t at = drawn.row_offsets()[row]; at < drawn.row_offsets()[row + 1]; ++at) {
        values[at] = random.weight(row, drawn.column_indices()[at]);
      }
    }
  });
  return {rows, rows, drawn.row_offsets(), drawn.column_indices(), values};
}

// A seeded permutation of the numbers below 2^scale: each step is one to one.
std::int32_t scramble(std::uint64_t vertex, int scale, std::uint64_t key) {
  const std::uint64_t mask = (std::uint64_t{1} << scale) - 1;
  for (int round = 0; round < 2; ++round, key = key >> 32 | key << 32) {
    vertex = (vertex * (key | 1) + (key >> 8)) & mask;
    vertex ^= vertex >> (scale / 2 + 1);
  }
  return static_cast<std::int32_t>(vertex);
}

}  // namespace

HostMatrix uniform(int scale, std::int32_t degree, const Randomness& random) {
  const std::int32_t rows = 1 << scale;
  return from_draws(rows, std::int64_t{degree} << scale, random, [=](std::uint64_t bits) {
    return Triplet{below(bits, rows), below(bits << 32, rows), 1};
  });
}

// Graph 500's probabilities for the four quadrants: 57%, 19%, 19% and 5%. As there, vertices are then renumbered, or
// the heavy ones would share a few cache lines.
HostMatrix rmat(int scale, std::int32_t degree, const Randomness& random) {
  const std::uint64_t key = random.bits(2, 0, 0);
  return from_draws(1 << scale, std::int64_t{degree} << scale, random, [=](std::uint64_t state) {
    std::uint64_t row = 0;
    std::uint64_t column = 0;
    std::uint64_t bits = 0;
    for (int level = 0; level < scale; ++level, bits >>= 16) {
      if (level % 4 == 0) bits = mix(state + level);
      const std::uint64_t hundredths = (bits & 0xFFFF) * 100 >> 16;
      const std::uint64_t quadrant = int{hundredths >= 57} + int{hundredths >= 76} + int{hundredths >= 95};
      row = row << 1 | quadrant >> 1;
      column = column << 1 | (quadrant & 1);
    }
    return Triplet{scramble(row, scale, key), scramble(column, scale, key), 1};
  });
}

}  // namespace heddle::detail
