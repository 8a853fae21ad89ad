#include <cmath>
#include <cstring>
#include <set>
#include <vector>

#include "heddle/core/generators/generate.hpp"
#include "heddle/core/hash.hpp"
#include "heddle/tests/catch.hpp"
#include "heddle/tests/core/same_matrix.hpp"

namespace heddle::test {
namespace {

std::int64_t length_of(const HostMatrix& matrix, int row) {
  return matrix.row_offsets()[row + 1] - matrix.row_offsets()[row];
}

std::int64_t longest_row_of(const HostMatrix& matrix) {
  std::int64_t longest = 0;
  for (int row = 0; row < matrix.rows(); ++row) longest = std::max(longest, length_of(matrix, row));
  return longest;
}

// Symmetric, and elimination meets only positive pivots.
bool is_positive_definite(const HostMatrix& matrix) {
  const int size = matrix.rows();
  std::vector<std::vector<double>> a(size, std::vector<double>(size));
  for (int row = 0; row < size; ++row) {
    for (auto at = matrix.row_offsets()[row]; at < matrix.row_offsets()[row + 1]; ++at)
      a[row][matrix.column_indices()[at]] = matrix.values()[at];
  }
  for (int row = 0; row < size; ++row) {
    for (int column = 0; column < row; ++column) {
      if (a[row][column] != a[column][row]) return false;
    }
  }
  for (int pivot = 0; pivot < size; ++pivot) {
    if (a[pivot][pivot] < 1e-6) return false;
    for (int row = pivot + 1; row < size; ++row) {
      const double factor = a[row][pivot] / a[pivot][pivot];
      for (int column = pivot; column < size; ++column) a[row][column] -= factor * a[pivot][column];
    }
  }
  return true;
}

}  // namespace

TEST_CASE("stencils and meshes are symmetric positive definite") {
  const std::string spec =
      GENERATE("stencil5:9", "stencil9:9", "stencil7:5", "stencil27:5", "stencil27:1", "fem:4", "fem:7:1");
  INFO(spec);
  CHECK(is_positive_definite(generate_matrix(spec)));
  CHECK(is_positive_definite(generate_matrix(spec + ":constant")));
}

TEST_CASE("a seed gives the same matrix in every release") {
  const auto [spec, fingerprint] = GENERATE(table<std::string, std::uint64_t>({{"stencil5:9", 349555U},
                                                                               {"stencil9:9", 11131U},
                                                                               {"stencil7:6", 621288U},
                                                                               {"stencil27:6:constant", 504791U},
                                                                               {"fem:9", 798469U},
                                                                               {"fem:27:1", 433327U},
                                                                               {"banded:500:40:6", 971681U},
                                                                               {"hubs:700:3", 757886U},
                                                                               {"uniform:9", 885281U},
                                                                               {"rmat:11:5", 720273U}}));
  INFO(spec);
  const HostMatrix matrix = generate_matrix(spec, 7);
  std::uint64_t hash = 0;
  for (int row = 0; row < matrix.rows(); ++row) {
    for (auto at = matrix.row_offsets()[row]; at < matrix.row_offsets()[row + 1]; ++at) {
      std::uint64_t bits = 0;
      std::memcpy(&bits, &matrix.values()[at], sizeof bits);
      hash = detail::draw(detail::draw(hash + row, matrix.column_indices()[at]), bits);
    }
  }
  CHECK(hash % 1000000 == fingerprint);
}

TEST_CASE("generators have the shapes that they name") {
  CHECK(generate_matrix("stencil5:10").entries() == 5 * 100 - 4 * 10);
  CHECK(generate_matrix("stencil9:10").entries() == 28 * 28);
  CHECK(generate_matrix("stencil7:10").entries() == 7 * 1000 - 6 * 100);
  CHECK(generate_matrix("Stencil27:10").entries() == 28 * 28 * 28);
  CHECK(generate_matrix("banded:100:2").entries() == 5 * 100 - 6);
  CHECK(generate_matrix("fem:5:4").rows() == 500);
  const HostMatrix hubs = generate_matrix("hubs:4000:2");
  CHECK(length_of(hubs, 1) > 1800);
  CHECK(length_of(hubs, 2) < 8);
  CHECK(longest_row_of(generate_matrix("uniform:12")) < 30);
  CHECK(longest_row_of(generate_matrix("rmat:12")) > 300);
}

TEST_CASE("a generator's matrix is well formed, and follows its seed") {
  const std::string spec =
      GENERATE("stencil27:20", "fem:9", "banded:9000:50:9", "hubs:9000", "rmat:13", "uniform:13:3", "rmat:1");
  INFO(spec);
  const HostMatrix matrix = generate_matrix(spec, 5);
  CHECK(same_matrix(matrix, generate_matrix(spec, 5)));
  CHECK_FALSE(same_matrix(matrix, generate_matrix(spec, 6)));
  bool rising = true;
  for (int row = 0; row < matrix.rows(); ++row) {
    std::int32_t previous = -1;
    for (auto at = matrix.row_offsets()[row]; at < matrix.row_offsets()[row + 1]; ++at) {
      rising &= matrix.column_indices()[at] > previous && matrix.column_indices()[at] < matrix.columns();
      previous = matrix.column_indices()[at];
    }
  }
  CHECK(rising);
  const auto distinct = [](const HostMatrix& of) {
    return std::set<double>(of.values().data(), of.values().data() + of.entries()).size();
  };
  CHECK(2 * distinct(matrix) >= static_cast<std::size_t>(matrix.entries()));
  CHECK(distinct(generate_matrix(spec + ":constant")) <= 2);
}

TEST_CASE("a bad spec is refused with its form") {
  const auto refusal = [](const char* spec) { return message_of<InputError>([=] { generate_matrix(spec); }); };
  CHECK_THAT(refusal("stencil3:4"), contains("no such generator; there are stencil5"));
  CHECK_THAT(refusal("stencil7"), contains("expected stencil7:N"));
  CHECK_THAT(refusal("stencil7:4:4"), contains("expected stencil7:N"));
  CHECK_THAT(refusal("rmat:0"), contains("'0' is not a whole number"));
  CHECK_THAT(refusal("rmat:1e3"), contains("'1e3' is not a whole number"));
  CHECK_THAT(refusal("rmat:31"), contains("past the limit"));
  CHECK_THAT(refusal("rmat:5000"), contains("past the limit"));
  CHECK_THAT(refusal("uniform:30:2000000"), contains("GB of memory"));
}

}  // namespace heddle::test
