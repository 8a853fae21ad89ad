// The C interface, in a program that has started Kokkos itself. The Fortran test covers starting and stopping it.
#include "heddle/algorithms/sparse/bindings/heddle.h"
#include "heddle/tests/algorithms/sparse/fixtures.hpp"

namespace heddle::test {
namespace {

using Integers = std::vector<int>;

// The second difference, times the number at `context`. A factor of 0 is a failure.
int second_difference(int rows, const double* x, double* y, void* context) {
  const double factor = *static_cast<double*>(context);
  for (int row = 0; row < rows; ++row)
    y[row] = factor * (2 * x[row] - (row > 0 ? x[row - 1] : 0) - (row + 1 < rows ? x[row + 1] : 0));
  return factor == 0 ? 7 : 0;
}

int halve(int rows, const double* x, double* y, void*) {
  for (int row = 0; row < rows; ++row) y[row] = x[row] / 2;
  return 0;
}

bool near(const Numbers& x, const Numbers& expected) {
  return std::equal(x.begin(), x.end(), expected.begin(), [](double a, double b) { return std::abs(a - b) < 1e-10; });
}

}  // namespace

TEST_CASE("C multiplies, with a copy of the matrix or with the caller's arrays", "[c]") {
  REQUIRE(heddle_initialize() == HEDDLE_OK);
  Integers offsets{1, 3, 4};
  Integers indices{1, 3, 2};
  Numbers values{1, 2, 3};
  heddle_spmv* plan = nullptr;
  REQUIRE(heddle_spmv_create(&plan, 2, 3, offsets.data(), indices.data(), values.data(), HEDDLE_ONE_BASED) ==
          HEDDLE_OK);
  values = {4, 5, 6};
  const Numbers x{1, 10, 100, not_a_number, 2, 20, 200};
  Numbers y{1, 2, -7, 3, 4};
  CHECK(heddle_spmv_apply_many(plan, 2, 1, x.data(), 4, 1, y.data(), 3) == HEDDLE_OK);
  CHECK(y == Numbers{202, 32, -7, 405, 64});
  CHECK(heddle_spmv_update_values(plan, values.data()) == HEDDLE_OK);
  y = {not_a_number, not_a_number};
  CHECK(heddle_spmv_apply(plan, 2, x.data(), 0, y.data()) == HEDDLE_OK);
  CHECK(y == Numbers{1008, 120});
  CHECK(heddle_spmv_apply_many(plan, 2, 1, x.data(), 2, 0, y.data(), 2) == HEDDLE_BAD_ARGUMENT);
  CHECK_THAT(heddle_last_error(), contains("x has a stride of 2"));
  CHECK(heddle_spmv_apply(plan, 1, nullptr, 0, y.data()) == HEDDLE_BAD_ARGUMENT);
  CHECK(heddle_spmv_destroy(plan) == HEDDLE_OK);
  CHECK(std::string(heddle_last_error()).empty());

  const Kokkos::DefaultExecutionSpace space;
  const auto starts = upload<int>(space, {0, 2, 3});
  const auto columns = upload<int>(space, {0, 2, 1});
  const auto numbers = upload<double>(space, values);
  const auto input = upload<double>(space, {1, 10});
  const auto output = upload<double>(space, Numbers(3));
  REQUIRE(heddle_spmv_create(&plan, 2, 3, starts.data(), columns.data(), numbers.data(),
                             HEDDLE_BORROW | HEDDLE_ON_DEVICE | HEDDLE_TRANSPOSED) == HEDDLE_OK);
  CHECK(heddle_spmv_apply(plan, 1, input.data(), 0, output.data()) == HEDDLE_OK);
  CHECK(download(space, output) == Numbers{4, 60, 5});
  CHECK(heddle_spmv_destroy(plan) == HEDDLE_OK);
  CHECK(heddle_finalize() == HEDDLE_OK);
  CHECK(Kokkos::is_initialized());
}

TEST_CASE("C refuses a bad matrix with a code and a cause, and makes no plan", "[c]") {
  const Numbers values{1, 2};
  const auto refusal = [&](int rows, const Integers& offsets, const Integers& indices, int flags) -> std::string {
    heddle_cg* plan = nullptr;
    CHECK(heddle_cg_create(&plan, rows, offsets.data(), indices.data(), values.data(), flags) == HEDDLE_BAD_ARGUMENT);
    CHECK(plan == nullptr);
    return heddle_last_error();
  };
  CHECK_THAT(refusal(-1, {0}, {}, 0), contains("rows is -1"));
  CHECK_THAT(refusal(2, {1, 2, 3}, {1, 2}, 0), contains("must rise from 0"));
  CHECK_THAT(refusal(2, {0, 3, 2}, {0, 1}, 0), contains("falls"));
  CHECK_THAT(refusal(2, {0, 1, 2}, {0, 2}, 0), contains("holds 2"));
  CHECK_THAT(refusal(2, {1, 2, 3}, {0, 1}, HEDDLE_ONE_BASED), contains("counts from 1"));
  CHECK_THAT(refusal(2, {0, 1, 2}, {}, 0), contains("indices is null"));
  CHECK_THAT(refusal(2, {0, 1, 2}, {0, 1}, HEDDLE_TRANSPOSED), contains("flags"));
  CHECK(heddle_cg_solve(nullptr, nullptr, nullptr, 0, 0, nullptr) == HEDDLE_BAD_ARGUMENT);
  CHECK(heddle_cg_destroy(nullptr) == HEDDLE_OK);
}

TEST_CASE("C solves with a matrix or with callbacks, and gives each ending its code", "[c]") {
  const Integers offsets{0, 2, 5, 7};
  const Integers indices{0, 1, 0, 1, 2, 1, 2};
  Numbers values{2, -1, -1, 2, -1, -1, 2};
  const Numbers b{0, 0, 4};
  Numbers x;
  heddle_cg* plan = nullptr;
  heddle_cg_result result{};
  const auto solve_within = [&](int limit) {
    x.assign(3, 0);
    return heddle_cg_solve(plan, b.data(), x.data(), 1e-12, limit, &result);
  };
  REQUIRE(heddle_cg_create(&plan, 3, offsets.data(), indices.data(), values.data(), 0) == HEDDLE_OK);
  CHECK(solve_within(-1) == HEDDLE_OK);
  CHECK(result.iterations == 3);
  CHECK(near(x, {1, 2, 3}));
  CHECK(solve_within(1) == HEDDLE_ITERATION_LIMIT);
  CHECK_THAT(heddle_last_error(), contains("still 0.5 after 1 iteration"));
  CHECK(x == Numbers{0, 0, 2});
  for (const auto& [value, code] : {std::pair(-2.0, HEDDLE_BREAKDOWN), std::pair(not_a_number, HEDDLE_NOT_FINITE)}) {
    values[0] = value;
    CHECK(heddle_cg_update_values(plan, values.data()) == HEDDLE_OK);
    CHECK(solve_within(-1) == code);
  }
  CHECK(heddle_cg_destroy(plan) == HEDDLE_OK);

  double factor = 2;
  REQUIRE(heddle_cg_create_operator(&plan, 3, second_difference, &factor, 0) == HEDDLE_OK);
  CHECK(heddle_cg_set_preconditioner(plan, halve, nullptr) == HEDDLE_OK);
  CHECK(solve_within(-1) == HEDDLE_OK);
  CHECK(near(x, {0.5, 1, 1.5}));
  CHECK(heddle_cg_update_values(plan, values.data()) == HEDDLE_BAD_ARGUMENT);
  factor = 0;
  CHECK(solve_within(-1) == HEDDLE_CALLBACK_FAILED);
  CHECK_THAT(heddle_last_error(), contains("returned 7"));
  CHECK(heddle_cg_destroy(plan) == HEDDLE_OK);
}

}  // namespace heddle::test
