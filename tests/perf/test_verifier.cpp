// The check behind "verified" must be able to fail.
#include "heddle/perf/workloads/sparse_product.hpp"
#include "heddle/tests/catch.hpp"

namespace heddle::test {

TEST_CASE("the verifier allows rounding and nothing more") {
  const HostMatrix matrix = generate_matrix("stencil5:2:constant");  // 4 on the diagonal, and two of -1
  const auto verdict = [&](const std::vector<double>& x, const std::vector<double>& y) {
    return perf::first_mismatch(matrix, x.data(), y.data()).value_or("right");
  };
  const std::vector<double> ones(4, 1);
  CHECK(verdict(ones, {2, 2, 2, 2 + 4e-16}) == "right");
  CHECK_THAT(verdict(ones, {2, 2, 2, 2 + 1e-13}), contains("y[3] is 2.00000000000009"));
  CHECK_THAT(verdict(ones, {2, NAN, 2, 2}), contains("y[1] is nan, not 2"));
  const std::vector<double> one_infinite{INFINITY, 1, 1, 1};
  CHECK(verdict(one_infinite, {INFINITY, -INFINITY, -INFINITY, 2}) == "right");
  CHECK_THAT(verdict(one_infinite, {INFINITY, -INFINITY, -INFINITY, NAN}), contains("y[3]"));
  CHECK_THAT(verdict(one_infinite, {NAN, -INFINITY, -INFINITY, 2}), contains("y[0]"));
}

}  // namespace heddle::test
