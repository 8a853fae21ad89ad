// The forms that a CPU's sweep gives a matrix. A few iterations must equal the textbook's, which any entry that is
// lost, doubled or read too soon would upset.
#include <set>

#include "heddle/tests/algorithms/sparse/cg_fixtures.hpp"

namespace heddle::test {
namespace {

const CgSetup small_cache{true, {SpmvVariant::automatic, 0, tiny_cache}};
const CgOptions few_steps{0, 3};

// Symmetric, with more distinct values than a dictionary holds, and dominated by its diagonal.
double dominant(int row, int column) {
  return row == column ? 40 + row % 7 : varied(std::min(row, column), std::max(row, column)) / 20;
}

HostMatrix with_links(int rows, const std::function<std::vector<int>(int)>& later_neighbours) {
  std::vector<std::set<int>> columns(rows);
  for (int row = 0; row < rows; ++row) {
    columns[row].insert(row);
    for (const int other : later_neighbours(row)) {
      if (other >= rows) continue;
      columns[row].insert(other);
      columns[other].insert(row);
    }
  }
  return make_matrix(
      rows, rows, [&](int row) { return std::vector(columns[row].begin(), columns[row].end()); }, dominant);
}

HostMatrix with_columns(const HostMatrix& a, const std::function<void(int, std::vector<int>&)>& edit) {
  const auto columns_of = [&](int row) {
    const std::int32_t* indices = a.column_indices().data();
    std::vector<int> columns(indices + a.row_offsets()[row], indices + a.row_offsets()[row + 1]);
    edit(row, columns);
    return columns;
  };
  return make_matrix(a.rows(), a.rows(), columns_of, dominant);
}

template <class Scalar = double, class Matcher>
void check_steps(const HostMatrix& a, const Matcher& form, const CgSetup& setup = small_cache) {
  const Numbers b = small_integers(a.rows(), 1);
  const Numbers expected = textbook(a, b, few_steps).x;
  const double residual = residual_of(a, b, expected);
  const double allowed = 1000 * std::numeric_limits<Scalar>::epsilon();
  for_each_space([&](const auto& space) {
    auto plan = cg_plan<Scalar>(space, a, setup);
    CHECK_THAT(plan.explanation(), form);
    const Solved got = solve(space, plan, b, few_steps);
    CHECK(distance(got.x, expected) < allowed);
    CHECK(std::abs(got.result.residual - residual) < allowed);
  });
}

}  // namespace

TEST_CASE("a mesh is folded, in blocks if it has them", "[sweeps]") {
  check_steps(generate_matrix("fem:23:1"),
              contains("folded along the diagonal, which leaves 5") && !contains("blocks"));
  check_steps(generate_matrix("fem:18:2"), contains("in blocks of 2 x 2"));
  const HostMatrix elastic = generate_matrix("fem:15:3");
  check_steps(elastic, contains("in blocks of 3 x 3"));
  check_steps<float>(elastic, contains("in blocks of 3 x 3"));
  check_steps(elastic, contains("sweep. Product: slices"), {true, {SpmvVariant::sliced}});
}

TEST_CASE("rows of any length, and columns beyond 16 bits, are folded or kept apart", "[sweeps]") {
  const auto links = [](int row) {
    std::vector<int> others{row + 1 + row % 3};
    for (int link = 0; link < (row % 50 == 0 ? row % 23 : 1); ++link)
      others.push_back(row + 5 + (row + 7 * link) % 900);
    if (row % 97 == 0) others.insert(others.end(), {row + 65023, row + 65024, row + 65025, row + 65536});
    return others;
  };
  check_steps(with_links(70001, links), contains("folded"));
}

TEST_CASE("a matrix that is symmetric but for one entry is not folded", "[sweeps]") {
  const HostMatrix a = with_links(6144, [](int row) { return std::vector{row + 1, row + 2 + row % 40}; });
  check_steps(a, contains("folded"));
  const auto in_one_row = [&](const std::function<void(std::vector<int>&)>& edit) {
    return with_columns(a, [&](int row, std::vector<int>& columns) {
      if (row == 700) edit(columns);
    });
  };
  const auto whole = contains("sliced");
  check_steps(changed(a, [](int row, int column, double value) { return row == 700 && column == 701 ? 9 : value; }),
              whole);
  check_steps(in_one_row([](std::vector<int>& columns) { columns.pop_back(); }), whole);
  check_steps(in_one_row([](std::vector<int>& columns) { columns.erase(columns.begin()); }), whole);
  check_steps(in_one_row([](std::vector<int>& columns) { std::reverse(columns.begin(), columns.end()); }), whole);
  for (const int wild : {-1, 6144}) {
    const HostMatrix unsound = in_one_row([=](std::vector<int>& columns) { columns.back() = wild; });
    for_each_space([&](const auto& space) { CHECK_THROWS_AS(cg_plan(space, unsound, small_cache), OperandError); });
  }
}

TEST_CASE("blocks that one node lacks are folded as single numbers", "[sweeps]") {
  const auto unlink = [](int row, std::vector<int>& columns) {
    if (row == 3 || row == 4) columns.erase(std::find(columns.begin(), columns.end(), 7 - row));
  };
  check_steps(with_columns(generate_matrix("fem:16:3"), unlink), contains("folded") && !contains("blocks"));
}

TEST_CASE("a stencil keeps its smallest form, and its holes stay empty", "[sweeps]") {
  const HostMatrix a = generate_matrix("stencil27:17");
  check_steps(a, contains("a stencil of 27 diagonals, of which symmetry leaves 14"));
  check_steps<float>(a, contains("a stencil of 27"));
  check_steps(generate_matrix("stencil7:21:constant"), contains("each with one value"));
  check_steps(generate_matrix("stencil7:23"), contains("sweep. Product: diagonals without"),
              {true, {SpmvVariant::diagonal}});
  check_steps(changed(a, [](int row, int column, double value) { return row < column ? 0.9 * value : value; }),
              contains("a stencil of 27") && !contains("symmetry"));
  const auto drop_first = [](int row, std::vector<int>& columns) {
    if (row % 100 == 50) columns.erase(columns.begin());
  };
  check_steps(with_columns(generate_matrix("stencil5:70"), drop_first), contains("symmetry leaves 3"));
}

TEST_CASE("a stencil with large planes is swept in tiles", "[sweeps]") {
  // Half of this cache, which is smaller than any processor's, holds the eight streams of 3,100 rows.
  const CgSetup setup{true, {SpmvVariant::automatic, 0, sizeof(float) * 2 * 8 * 3100}};
  check_steps<float>(with_links(40003,
                                [](int row) {
                                  return std::vector{row + 100, row + 5000};
                                }),
                     contains("in 3 tiles"), setup);
}

TEST_CASE("new values may change the form, and lose the symmetry", "[sweeps]") {
  for (const char* spec : {"fem:13:3", "stencil7:17:constant"}) {
    INFO(spec);
    const HostMatrix a = generate_matrix(spec);
    const Numbers b = small_integers(a.rows(), 1);
    const HostMatrix lopsided =
        changed(a, [](int row, int column, double value) { return row < column ? value / 2 : value; });
    for_each_space([&](const auto& space) {
      auto plan = cg_plan(space, a, small_cache);
      for (const HostMatrix& version : {with_values(a, dominant), lopsided, a}) {
        plan.update_values(space, version.values());
        CHECK(distance(solve(space, plan, b, few_steps).x, textbook(version, b, few_steps).x) < 1e-12);
      }
    });
  }
}

TEST_CASE("a sweep sends rows that are up to date, and sums rows once they are complete", "[sweeps]") {
  for (const char* spec : {"fem:19:1", "stencil7:19"}) {
    INFO(spec);
    // The coupling supplies one link, as another process would.
    const HostMatrix a = generate_matrix(spec);
    const int one = 1500;
    const int other = a.rows() - 1500;
    const double* next = a.values().data();
    const HostMatrix linked = with_values(
        with_columns(a,
                     [&](int row, std::vector<int>& columns) {
                       if (row == one || row == other) columns.push_back(one + other - row);
                     }),
        [&](int row, int column) { return std::minmax(row, column) == std::minmax(one, other) ? 2 : *next++; });
    const Numbers b = small_integers(a.rows(), 1);
    for_each_space([&](const auto& space) {
      auto plan = cg_plan(space, a, small_cache);
      Numbers sent;
      CgCoupling<std::decay_t<decltype(space)>> coupling;
      coupling.sent_rows = coupling.coupled_rows = {one, other};
      coupling.start = [&](const auto&, const auto& x) { sent = {x[one], x[other]}; };
      coupling.finish = [&](const auto&, const auto& y) {
        y[one] += 2 * sent[1];
        y[other] += 2 * sent[0];
      };
      plan.set_coupling(space, coupling);
      CHECK(distance(solve(space, plan, b, few_steps).x, textbook(linked, b, few_steps).x) < 1e-12);
    });
  }
}

}  // namespace heddle::test
