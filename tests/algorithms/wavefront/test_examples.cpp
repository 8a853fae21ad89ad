// The examples of the general wavefront, against their textbook recurrences.
#include <cmath>
#include <string>
#include <vector>

#include "heddle/algorithms/wavefront/classic.hpp"
#include "heddle/algorithms/wavefront/dtw.hpp"
#include "heddle/backends/spaces.hpp"
#include "heddle/core/error.hpp"
#include "heddle/core/hash.hpp"
#include "heddle/perf/workloads/wavefront/loops/plain_loops.hpp"
#include "heddle/tests/catch.hpp"

namespace heddle::test {
namespace {

using Space = Kokkos::DefaultExecutionSpace;

template <class T>
Array<T, Space> on_device(const std::vector<T>& items) {
  return detail::to_device(Space(), detail::to_array("items", items));
}

Array<char, Space> on_device(const std::string& text) { return on_device(std::vector<char>(text.begin(), text.end())); }

template <class T>
std::vector<T> drawn(std::uint64_t seed, int size, int kinds, T unit = 1) {
  std::vector<T> items(size);
  for (int index = 0; index < size; ++index) items[index] = unit * detail::below(detail::draw(seed, index), kinds);
  return items;
}

int plain_edit_distance(const std::vector<std::uint32_t>& first, const std::vector<std::uint32_t>& second) {
  std::vector table(first.size() + 1, std::vector<int>(second.size() + 1));
  for (std::size_t i = 0; i <= first.size(); ++i) {
    for (std::size_t j = 0; j <= second.size(); ++j) {
      table[i][j] = i == 0 || j == 0 ? static_cast<int>(i + j)
                                     : std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                                                 table[i - 1][j - 1] + (first[i - 1] == second[j - 1] ? 0 : 1)});
    }
  }
  return table.back().back();
}

template <class Scalar>
void check_gauss_seidel(int rows, int columns, const GaussSeidelOptions& options) {
  INFO(rows << " x " << columns << ", " << options.points << " points, " << to_string(options.wavefront.tile));
  std::vector<Scalar> expected = drawn<Scalar>(1, rows * columns, 1000, 0.1);
  const std::vector<Scalar> source = drawn<Scalar>(2, rows * columns, 1000, 0.003);
  const Array<Scalar, Space> cells = on_device(expected), sources = on_device(source);
  gauss_seidel(Space(), RowMajorGrid<Scalar, Space>(cells.data(), rows, columns),
               RowMajorGrid<Scalar, Space>(sources.data(), rows, columns), options);
  perf::plain_gauss_seidel(expected, source, columns, options);
  CHECK(std::equal(expected.begin(), expected.end(), detail::to_host(Space(), cells).data()));
}

}  // namespace

TEST_CASE("the examples give the answers that are known") {
  CHECK(classic_lcs_length(Space(), on_device("ABCBDAB"), on_device("BDCABA")) == 4);
  CHECK(classic_edit_distance(Space(), on_device("kitten"), on_device("sitting")) == 3);
  // GTT-AC against GTTGAC: five matches of 3, less a gap of 2.
  const LocalAlignmentEnd end = smith_waterman(Space(), on_device("TGTTACGG"), on_device("GGTTGACTA"), {3, 3, 2, 2});
  CHECK(std::vector{end.score, end.first_end, end.second_end} == std::vector<std::int64_t>{13, 6, 7});
  // Eight matches of 2, less one gap of three at 5 + 1 + 1.
  CHECK(smith_waterman(Space(), on_device("ACACGGGTATA"), on_device("ACACTATA"), {2, 9, 5, 1}).score == 9);
  CHECK(dtw_distance(Space(), on_device(std::vector{1.0, 2.0, 3.0}), on_device(std::vector{1.0, 1.0, 2.5, 3.0})) ==
        0.5);
}

TEST_CASE("the examples agree with their recurrences round every lane and tile boundary") {
  const std::vector<int> lengths = detail::is_gpu<Space> ? std::vector{0, 1, 32, 33, 65}
                                                         : std::vector{0, 1, 7, 8, 9, 17, 31, 32, 33, 63, 64, 65, 129};
  for (const int rows : lengths) {
    for (const int columns : lengths) {
      const WavefrontOptions options{(rows + columns) % 3 == 0 ? Tile{} : Tile{32, 32}};
      INFO(rows << " x " << columns << " in tiles of " << to_string(options.tile));
      const auto first = drawn<std::uint32_t>(rows, rows, 3, 70000);
      const auto second = drawn<std::uint32_t>(1000 + columns, columns, 3, 70000);
      const auto a = on_device(first), b = on_device(second);
      CHECK(classic_lcs_length(Space(), a, b, options) == perf::plain_lcs_length(first, second));
      CHECK(classic_edit_distance(Space(), a, b, options) == plain_edit_distance(first, second));
      const LocalScoring scoring{1 + rows % 4, columns % 5, rows % 7, columns % 3};
      const LocalAlignmentEnd found = smith_waterman(Space(), a, b, scoring, options);
      const LocalAlignmentEnd best = perf::plain_smith_waterman(first, second, scoring);
      CHECK(std::vector{found.score, found.first_end, found.second_end} ==
            std::vector{best.score, best.first_end, best.second_end});
      const auto x = drawn<double>(rows, rows, 1000, 0.1), y = drawn<double>(columns + 1, columns, 1000, 0.1);
      CHECK(dtw_distance(Space(), on_device(x), on_device(y), options) == perf::plain_dtw_distance(x, y));
    }
  }
  const auto x = drawn<float>(1, 70, 1000, 0.1F), y = drawn<float>(2, 90, 1000, 0.1F);
  CHECK(dtw_distance(Space(), on_device(x), on_device(y)) == perf::plain_dtw_distance(x, y));
}

TEST_CASE("a classic plan has its own symbols, and runs again") {
  const ClassicPlan plan = plan_classic_edit(Space(), on_device("kitten"), on_device("sitting"));
  CHECK(classic_edit_distance(Space(), on_device("mitten"), on_device("mittens")) == 1);
  CHECK(std::vector{plan(), plan()} == std::vector<std::int64_t>{3, 3});
}

TEST_CASE("Gauss-Seidel has the bits of the sequential sweep", "[races]") {
  const int points = GENERATE(5, 9);
  for (const Tile tile : {Tile{}, Tile{32, 32}, Tile{47, 5}}) {
    check_gauss_seidel<double>(67, 131, {points, 2, {tile}});
    check_gauss_seidel<float>(99, 66, {points, 1, {tile}});
  }
  check_gauss_seidel<double>(2, 9, {points, 1, {}});
  check_gauss_seidel<double>(3, 3, {points, 3, {}});
}

TEST_CASE("a calibration leaves the user's table alone, and finds costs") {
  Tiling tiling;
  GaussSeidelOptions options;
  options.wavefront.cost_source = CostSource::calibration;
  options.wavefront.chosen = &tiling;
  check_gauss_seidel<double>(30, 70, options);
  CHECK(tiling.calibration_seconds > 0);
  CHECK(tiling.predicted_seconds() > 0);

  options.wavefront.costs = TileCosts{1, 0, 0, 0, 0, 0};
  options.wavefront.tile = {1000, 1000};
  check_gauss_seidel<double>(30, 70, options);
  CHECK(tiling.calibration_seconds == 0);
  CHECK(tiling.predicted_seconds() == 28 * 68);
}

TEST_CASE("the examples refuse operands that do not fit") {
  const RowMajorGrid<double, Space> grid("grid", 4, 5), other("other", 5, 4);
  CHECK_THAT(message_of<OperandError>([&] { gauss_seidel(Space(), grid, other); }),
             contains("4 x 5, but the source is 5 x 4"));
  CHECK_THAT(message_of<OperandError>([&] { gauss_seidel(Space(), grid, grid, {7}); }), contains("not 7"));
  const auto text = on_device(std::string(3000, 'a'));
  CHECK_THAT(message_of<OperandError>([&] { smith_waterman(Space(), text, text, {2, -3}); }), contains("not -3"));
  CHECK_THAT(message_of<OperandError>([&] { smith_waterman(Space(), text, text, {1'000'000}); }),
             contains("largest score"));
}

}  // namespace heddle::test
