// Matrices of points on a grid. Each is a weighted Laplacian with fixed values on its border: an entry off the diagonal
// is minus its link's weight, and the diagonal is the sum of a row's weights, plus one for each link that it lacks.
// That is symmetric, diagonally dominant and, at the border, strictly so; hence positive definite.
#include <algorithm>
#include <array>
#include <cstdlib>

#include "heddle/core/generators/families.hpp"

namespace heddle::detail {
namespace {

auto laplacian(const Randomness& random, int most_links) {
  return [=](std::int64_t row, const Recipe::Columns& columns, double* values) {
    double sum = most_links + 1 - static_cast<double>(columns.size());
    double* diagonal = nullptr;
    for (const std::int64_t column : columns) {
      if (column == row) {
        diagonal = values++;
        continue;
      }
      *values = -random.weight(std::min(row, column), std::max(row, column));
      sum -= *values++;
    }
    *diagonal = sum;
  };
}

// Calls visit(neighbour, axes) in rising order for a point and those around it, `axes` being how many they differ in.
template <class Visit>
void around(std::int64_t point, std::int64_t side, std::int64_t layers, const Visit& visit) {
  const std::int64_t x = point % side;
  const std::int64_t y = point / side % side;
  const std::int64_t z = point / side / side;
  for (std::int64_t k = std::max<std::int64_t>(z - 1, 0); k <= std::min(z + 1, layers - 1); ++k) {
    for (std::int64_t j = std::max<std::int64_t>(y - 1, 0); j <= std::min(y + 1, side - 1); ++j) {
      for (std::int64_t i = std::max<std::int64_t>(x - 1, 0); i <= std::min(x + 1, side - 1); ++i) {
        visit((k * side + j) * side + i, std::abs(i - x) + std::abs(j - y) + std::abs(k - z));
      }
    }
  }
}

// Points are shuffled within runs, each of which is worked out when it is first needed.
class ShuffledRuns {
 public:
  ShuffledRuns(std::int64_t points, const Randomness& random) : points_(points), random_(random) {}

  std::int64_t point_of(std::int64_t node) { return node - node % length + run_at(node).point_of[node % length]; }
  std::int64_t node_of(std::int64_t point) { return point - point % length + run_at(point).node_of[point % length]; }

 private:
  static constexpr int length = 256;
  static constexpr int kept = 64;  // three lines of a mesh with thousands of points a side

  struct Run {
    std::int64_t first = -1;
    std::array<std::uint8_t, length> point_of;
    std::array<std::uint8_t, length> node_of;
  };

  const Run& run_at(std::int64_t member) {
    Run& run = runs_[member / length % kept];
    if (run.first == member - member % length) return run;
    run.first = member - member % length;
    const auto count = static_cast<int>(std::min<std::int64_t>(length, points_ - run.first));
    for (int node = 0; node < count; ++node) {
      run.point_of[node] = static_cast<std::uint8_t>(node);
      std::swap(run.point_of[node], run.point_of[node - below(random_.bits(1, run.first + node, 0), node + 1)]);
    }
    for (int node = 0; node < count; ++node) run.node_of[run.point_of[node]] = static_cast<std::uint8_t>(node);
    return run;
  }

  std::int64_t points_;
  Randomness random_;
  std::vector<Run> runs_ = std::vector<Run>(kept);
};

}  // namespace

Recipe stencil(int points, std::int32_t side, const Randomness& random) {
  const std::int64_t layers = points == 5 || points == 9 ? 1 : side;
  const int most_axes = points == 5 || points == 7 ? 1 : 3;
  const auto columns_of = [=](std::int64_t row, Recipe::Columns& columns) {
    around(row, side, layers, [&](std::int64_t neighbour, std::int64_t axes) {
      if (axes <= most_axes) columns.push_back(neighbour);
    });
  };
  return {layers * side * side, columns_of, laplacian(random, points - 1)};
}

// As in a mesh of tetrahedra, a node has some 15 neighbours, in no regular pattern: it keeps the six along the axes and
// a random 45% of the other twenty, and nodes are renumbered at random within runs of 256.
Recipe finite_elements(std::int32_t side, std::int32_t block, const Randomness& random) {
  const std::int64_t plane = std::int64_t{side} * side;
  // One for the planes below a node, one for its own and one for those above, so that none evicts another's runs.
  std::vector<ShuffledRuns> shuffles(3, ShuffledRuns(plane * side, random));
  const auto columns_of = [=](std::int64_t row, Recipe::Columns& columns) mutable {
    const std::int64_t point = shuffles[1].point_of(row / block);
    const std::int64_t corner = point - point % plane;
    std::array<std::int64_t, 27> linked;
    int count = 0;
    around(point, side, side, [&](std::int64_t neighbour, std::int64_t axes) {
      const std::uint64_t bits = random.bits(2, std::min(point, neighbour), std::max(point, neighbour));
      ShuffledRuns& shuffle = shuffles[(neighbour >= corner) + (neighbour >= corner + plane)];
      if (axes <= 1 || below(bits, 100) < 45) linked[count++] = shuffle.node_of(neighbour);
    });
    std::sort(linked.begin(), linked.begin() + count);
    for (int link = 0; link < count; ++link) {
      for (std::int32_t unknown = 0; unknown < block; ++unknown) columns.push_back(linked[link] * block + unknown);
    }
  };
  return {plane * side * block, columns_of, laplacian(random, 27 * block - 1)};
}

}  // namespace heddle::detail
