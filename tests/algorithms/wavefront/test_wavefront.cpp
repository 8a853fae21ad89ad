// The general wavefront against the plain loop. The cell hashes its place and all that it reads, in order, so a single
// wrong value anywhere reaches the result.
#include <map>
#include <vector>

#include "heddle/algorithms/wavefront/wavefront.hpp"
#include "heddle/core/error.hpp"
#include "heddle/core/hash.hpp"
#include "heddle/tests/catch.hpp"

namespace heddle::test {
namespace {

using Device = Kokkos::DefaultExecutionSpace;

struct Digest {
  std::uint32_t low = 0;
  std::uint32_t high = 0;

  bool operator==(const Digest& other) const { return low == other.low && high == other.high; }
};

struct HashingCell {
  template <class... Values>
  KOKKOS_INLINE_FUNCTION Digest operator()(int i, int j, Values... values) const {
    Digest digest{static_cast<std::uint32_t>(i) * 0x9E3779B9U, static_cast<std::uint32_t>(j) * 0x85EBCA6BU};
    ((digest = {(digest.high ^ values.low) * 0xC2B2AE35U + 1, (digest.low >> 7) + digest.high + values.high}), ...);
    return digest;
  }
};

// The same, but only if it is handed its own operand, whose size is unlike a value's.
struct OperandCell {
  KOKKOS_INLINE_FUNCTION std::uint16_t operand(int i, int j) const { return static_cast<std::uint16_t>(257 * i + j); }

  template <class... Values>
  KOKKOS_INLINE_FUNCTION Digest operator()(int i, int j, std::uint16_t given, Values... values) const {
    return given == operand(i, j) ? HashingCell{}(i, j, values...) : Digest{};
  }
};

// Gives what a sequential loop never sees if it is asked for a cell inside the loop.
struct HashingBoundary {
  int rows;
  int columns;

  KOKKOS_INLINE_FUNCTION Digest operator()(int i, int j) const {
    return i >= 0 && j >= 0 && j < columns ? Digest{} : HashingCell{}(i + rows, j);
  }
};

// Notes a question about any cell but those of a frame round the loop, for which a user's arrays would have no entry.
struct FrameBoundary {
  int columns;
  int* strayed;

  KOKKOS_INLINE_FUNCTION Digest operator()(int i, int j) const {
    if (i < -1 || j < -1 || j > columns || (i >= 0 && j >= 0 && j < columns)) *strayed = 1;
    return {};
  }
};

struct LoopCase {
  int rows;
  int columns;
  Tile tile;
};

// Round the SIMD lanes, the warp, the rows that go together, and tiles that are smaller than the dependences' reach.
std::vector<LoopCase> loop_cases(std::uint64_t seed) {
  std::vector<LoopCase> cases{{1, 1, {}},       {1, 70, {8, 8}},    {70, 1, {8, 8}},    {9, 11, {1, 1}},
                              {20, 13, {1, 5}}, {13, 20, {5, 1}},   {64, 64, {32, 32}}, {65, 63, {32, 32}},
                              {66, 97, {}},     {37, 140, {61, 9}}, {70, 45, {40, 65}}, {30, 41, {1000, 1000}}};
  cases.push_back({520, 7, {5, 250}});  // whose diagonals are padded
  const auto below = [&](int bound) { return detail::below(detail::mix(++seed), bound); };
  for (int count = detail::is_gpu<Device> ? 3 : 60; count > 0; --count)
    cases.push_back({1 + below(70), 1 + below(130), {1 + below(80), 1 + below(40)}});
  return cases;
}

template <class... Distances>
void check_edges(Dependences<Distances...> reads, int skew) {
  for (const LoopCase& each : loop_cases(1000 * sizeof...(Distances) + skew)) {
    INFO(each.rows << " x " << each.columns << " in tiles of " << to_string(each.tile));
    const HashingBoundary boundary{each.rows, each.columns};
    std::vector<Digest> table;
    const auto at = [&](int i, int j) {
      return i < 0 || j < 0 || j >= each.columns ? boundary(i, j) : table.at(i * each.columns + j);
    };
    std::vector<Digest> last_column;
    for (int i = 0; i < each.rows; ++i) {
      for (int j = 0; j < each.columns; ++j)
        table.push_back(HashingCell{}(i, j, at(i - Distances::rows, j - Distances::columns)...));
      last_column.push_back(table.back());
    }

    EdgeWavefront plan(Device(), reads, each.rows, each.columns, HashingCell{}, boundary, {each.tile});
    REQUIRE(plan.tiling().loop.skew == skew);
    if (each.rows % 4 == 0) plan.apply();  // what one run leaves must not reach the next
    const auto last = plan.apply();
    const auto row = detail::to_host(Device(), last.row);
    const auto column = detail::to_host(Device(), last.column);
    REQUIRE(std::equal(table.end() - each.columns, table.end(), row.data(), row.data() + row.size()));
    REQUIRE(std::equal(last_column.begin(), last_column.end(), column.data(), column.data() + column.size()));
  }
}

// The table is a window of a larger array, whose other cells must stay as they are.
template <class Layout, class Cell = HashingCell, class... Distances>
void check_in_place(Dependences<Distances...> reads, int skew) {
  const int above = std::max({0, Distances::rows...}), below = -std::min({0, Distances::rows...});
  const int left = std::max({0, Distances::columns...}), right = -std::min({0, Distances::columns...});
  for (const LoopCase& each : loop_cases(2000 * sizeof...(Distances) + skew)) {
    INFO(each.rows << " x " << each.columns << " in tiles of " << to_string(each.tile));
    const std::size_t size = static_cast<std::size_t>(each.rows + 2) * (each.columns + 2);
    const auto window = [&](const auto& cells) {
      using Memory = typename std::decay_t<decltype(cells)>::memory_space;
      const Kokkos::View<Digest**, Layout, Memory> whole(cells.data(), each.rows + 2, each.columns + 2);
      return Kokkos::subview(whole, std::make_pair(1, each.rows + 1), std::make_pair(1, each.columns + 1));
    };
    std::vector<Digest> start(size);
    for (std::size_t index = 0; index < size; ++index) start[index] = HashingCell{}(7, static_cast<int>(index));
    const HostArray<Digest> expected = detail::to_array("expected", start);
    const auto plain = window(expected);
    for (int i = above; i < each.rows - below; ++i) {
      for (int j = left; j < each.columns - right; ++j)
        plain(i, j) = HashingCell{}(i, j, plain(i - Distances::rows, j - Distances::columns)...);
    }

    const auto cells = detail::to_device(Device(), detail::to_array("cells", start));
    Tiling tiling;
    WavefrontOptions options{each.tile};
    options.chosen = &tiling;
    wavefront_in_place(Device(), reads, window(cells), Cell{}, options);
    REQUIRE(tiling.loop.skew == skew);
    const auto found = detail::to_host(Device(), cells);
    REQUIRE(std::equal(expected.data(), expected.data() + size, found.data()));
  }
}

using Corner = Dependences<Distance<1, 0>, Distance<0, 1>, Distance<1, 1>>;
using Far = Dependences<Distance<3, 0>, Distance<0, 2>, Distance<2, -3>, Distance<1, 4>>;
using Downward = Dependences<Distance<1, -1>, Distance<1, 1>>;

}  // namespace

TEST_CASE("a wavefront that keeps only edges gives the plain loop's last cells", "[races]") {
  check_edges(Corner{}, 0);
  check_edges(Far{}, 2);
  check_edges(Downward{}, 1);
  check_edges(Dependences<Distance<0, 1>>{}, 0);
}

TEST_CASE("a calibration on a corner asks the boundary only for cells outside the whole loop") {
  WavefrontOptions options;
  if (!detail::is_gpu<Device>) options.cost_source = GENERATE(CostSource::automatic, CostSource::calibration);
  const Array<int, Device> strayed("strayed", 1);
  wavefront_edges(Device(), Downward{}, 64, 200, HashingCell{}, FrameBoundary{200, strayed.data()}, options);
  CHECK(detail::to_host(Device(), strayed)[0] == 0);
}

TEST_CASE("a wavefront in place gives the plain loop's table", "[races]") {
  check_in_place<Kokkos::LayoutRight>(Corner{}, 0);
  check_in_place<Kokkos::LayoutLeft, OperandCell>(Far{}, 2);
  check_in_place<Kokkos::LayoutRight>(Downward{}, 1);
  // Here only the old value that lies below and to the left calls for a skew.
  check_in_place<Kokkos::LayoutRight>(Dependences<Distance<0, 0>, Distance<0, 1>, Distance<-1, 3>, Distance<-2, -1>>{},
                                      3);
}

TEST_CASE("a wavefront that cannot be tiled is refused, with the cause") {
  const auto refusal = [](auto reads, std::int64_t rows, Tile tile = Tile()) {
    return message_of<OperandError>(
        [&] { wavefront_edges(Device(), reads, rows, 5, HashingCell{}, HashingBoundary{}, {tile}); });
  };
  CHECK_THAT(refusal(Dependences<Distance<1, 0>, Distance<-1, 2>>{}, 5),
             contains("(-1, 2) reads a cell that the loop has not computed yet"));
  const auto legality = [](detail::Offset offset, detail::Keeping keeping) {
    return message_of<OperandError>([&] { detail::check_legal({offset}, keeping); });
  };
  CHECK_THAT(legality({0, 0}, detail::Keeping::edges), contains("no tiling is legal"));
  CHECK_THAT(legality({0, -1}, detail::Keeping::edges), contains("no tiling is legal"));
  CHECK_THAT(legality({1, -17}, detail::Keeping::table), contains("(1, -17) reaches more than 16"));
  CHECK_THAT(refusal(Corner{}, -1), contains("-1 rows"));
  CHECK_THAT(refusal(Far{}, 1'500'000'000), contains("with a skew of 2"));
  CHECK_THAT(refusal(Corner{}, 5, {4, 0}), contains("4x0: both sides must be positive"));
  CHECK_THROWS_AS(
      wavefront_edges(Device(), Corner{}, 9'000'000, 5, HashingCell{}, HashingBoundary{}, {Tile{4, 8'000'000}}),
      Declined);
}

TEST_CASE("an empty wavefront has no last cells") {
  CHECK(wavefront_edges(Device(), Far{}, 0, 5, HashingCell{}, HashingBoundary{}).row.size() == 0);
  CHECK(wavefront_edges(Device(), Far{}, 5, 0, HashingCell{}, HashingBoundary{}).column.size() == 0);
}

TEST_CASE("progress never falls, and stays below one") {
  std::vector<double> shares;
  WavefrontOptions options{{8, 8}};
  options.progress = [&](double share) { shares.push_back(share); };
  wavefront_edges(Device(), Corner{}, 40, 8, HashingCell{}, HashingBoundary{}, options);
  CHECK(shares == std::vector{0.0, 0.2, 0.4, 0.6, 0.8});
}

}  // namespace heddle::test
