// Matrices whose entries are drawn one by one, anywhere. An entry drawn twice is kept once.
#include <algorithm>
#include <utility>

#include "heddle/core/generators/families.hpp"
#include "heddle/core/generators/random_pairs.hpp"

namespace heddle::detail {

HostMatrix from_draws(const Recipe& recipe) {
  constexpr std::int64_t batch_size = 1 << 16;
  const auto rows = static_cast<std::int32_t>(recipe.rows);
  const HostThreads threads;
  std::vector<std::vector<Triplet>> batches((recipe.draws + batch_size - 1) / batch_size);
  threads.run("heddle::generate::entries", static_cast<int>(batches.size()), [&](int batch) {
    std::vector<Triplet> entries(std::min(batch_size, recipe.draws - batch * batch_size));
    std::int64_t index = batch * batch_size;
    Recipe::Columns column(1);
    for (Triplet& entry : entries) {
      const DrawnPair pair = recipe.drawn(index++);
      entry = {static_cast<std::int32_t>(pair.row), static_cast<std::int32_t>(column[0] = pair.column), 0};
      recipe.fill(pair.row, column, &entry.value);
    }
    batches[batch] = std::move(entries);
  });
  return assemble(rows, rows, std::move(batches), Mirror::none, true);
}

Recipe uniform(int scale, std::int32_t degree, const Randomness& random) {
  return drawn_recipe(std::int64_t{1} << scale, std::int64_t{degree} << scale, random, UniformPairs{scale});
}

Recipe rmat(int scale, std::int32_t degree, const Randomness& random) {
  return drawn_recipe(std::int64_t{1} << scale, std::int64_t{degree} << scale, random,
                      KroneckerPairs{scale, random.bits(2, 0, 0)});
}

}  // namespace heddle::detail
