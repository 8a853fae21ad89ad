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
  return [=](std::int32_t row, const std::vector<std::int32_t>& columns, double* values) {
    double sum = most_links + 1 - static_cast<double>(columns.size());
    double* diagonal = nullptr;
    for (const std::int32_t column : columns) {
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
void around(std::int32_t point, std::int32_t side, std::int32_t layers, const Visit& visit) {
  const std::int32_t x = point % side;
  const std::int32_t y = point / side % side;
  const std::int32_t z = point / side / side;
  for (std::int32_t k = std::max(z - 1, 0); k <= std::min(z + 1, layers - 1); ++k) {
    for (std::int32_t j = std::max(y - 1, 0); j <= std::min(y + 1, side - 1); ++j) {
      for (std::int32_t i = std::max(x - 1, 0); i <= std::min(x + 1, side - 1); ++i) {
        visit((k * side + j) * side + i, std::abs(i - x) + std::abs(j - y) + std::abs(k - z));
      }
    }
  }
}

}  // namespace

HostMatrix stencil(int points, std::int32_t side, const Randomness& random) {
  const std::int32_t layers = points == 5 || points == 9 ? 1 : side;
  const int most_axes = points == 5 || points == 7 ? 1 : 3;
  const auto columns_of = [=](std::int32_t row, std::vector<std::int32_t>& columns) {
    around(row, side, layers, [&](std::int32_t neighbour, int axes) {
      if (axes <= most_axes) columns.push_back(neighbour);
    });
  };
  return from_rows(side * side * layers, columns_of, laplacian(random, points - 1));
}

// As in a mesh of tetrahedra, a node has some 15 neighbours, in no regular pattern: it keeps the six along the axes and
// a random 45% of the other twenty, and nodes are renumbered at random within runs of 256.
HostMatrix finite_elements(std::int32_t side, std::int32_t block, const Randomness& random) {
  constexpr std::int32_t run = 256;
  const std::int32_t nodes = side * side * side;
  std::vector<std::int32_t> point_of(nodes);
  std::vector<std::int32_t> node_of(nodes);
  for (std::int32_t node = 0; node < nodes; ++node) {
    point_of[node] = node;
    std::swap(point_of[node], point_of[node - below(random.bits(1, node, 0), node % run + 1)]);
  }
  for (std::int32_t node = 0; node < nodes; ++node) node_of[point_of[node]] = node;

  const auto columns_of = [&](std::int32_t row, std::vector<std::int32_t>& columns) {
    const std::int32_t point = point_of[row / block];
    std::array<std::int32_t, 27> linked;
    int count = 0;
    around(point, side, side, [&](std::int32_t neighbour, int axes) {
      const std::uint64_t bits = random.bits(2, std::min(point, neighbour), std::max(point, neighbour));
      if (axes <= 1 || below(bits, 100) < 45) linked[count++] = node_of[neighbour];
    });
    std::sort(linked.begin(), linked.begin() + count);
    for (int link = 0; link < count; ++link) {
      for (std::int32_t unknown = 0; unknown < block; ++unknown) columns.push_back(linked[link] * block + unknown);
    }
  };
  return from_rows(nodes * block, columns_of, laplacian(random, 27 * block - 1));
}

}  // namespace heddle::detail
