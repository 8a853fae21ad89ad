// Test matrices, and a plain product to compare with. Values are small multiples of 1/8 and x holds small integers, so
// every sum is exact in f32 in any order: results must be equal, not merely close.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "heddle/algorithms/sparse/spmv.hpp"
#include "heddle/backends/traits.hpp"
#include "heddle/core/generators/generate.hpp"
#include "heddle/tests/catch.hpp"

namespace heddle::test {

using Numbers = std::vector<double>;
constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

template <class Visit>
void for_each_space(const Visit& visit) {
#define HEDDLE_VISIT(Space) \
  {                         \
    INFO(Space::name());    \
    visit(Space());         \
  }
  HEDDLE_FOR_EACH_SPACE(HEDDLE_VISIT)
#undef HEDDLE_VISIT
}

struct Shape {
  std::string name;
  HostMatrix matrix;
};

/// Its columns are columns_of(row), as they come, and its values are value_of(row, column).
HostMatrix make_matrix(int rows, int columns, const std::function<std::vector<int>(int)>& columns_of,
                       const std::function<double(int, int)>& value_of);
HostMatrix with_values(const HostMatrix& pattern, const std::function<double(int, int)>& value_of);

/// More distinct values than a dictionary holds, in no symmetric order.
double varied(int row, int column);

/// Degenerate shapes, and one for each path through the formats.
const std::vector<Shape>& named_shapes();
HostMatrix random_shape(unsigned seed);

Numbers small_integers(int size, unsigned seed);
Numbers reference_product(const HostMatrix& matrix, double alpha, const Numbers& x, double beta, Numbers y);

/// Empty if they are equal, NaNs included; otherwise the first difference.
std::string difference(const Numbers& got, const Numbers& expected);

template <class Scalar, class Space>
Array<Scalar, Space> upload(const Space& space, const Numbers& numbers) {
  return detail::to_device(space,
                           detail::to_array("heddle::test", std::vector<Scalar>(numbers.begin(), numbers.end())));
}

template <class Space, class View>
Numbers download(const Space& space, const View& view) {
  detail::fence(space, "heddle::test");
  const auto on_host = detail::to_host(space, view);
  return {on_host.data(), on_host.data() + on_host.size()};
}

template <class Space, class Scalar, class Offset>
Numbers product(const Space& space, const SpmvPlan<Space, Scalar, Offset>& plan, double alpha, const Numbers& x,
                double beta, const Numbers& y) {
  const auto input = upload<Scalar>(space, x);
  const auto result = upload<Scalar>(space, y);
  plan.apply(space, static_cast<Scalar>(alpha), input, static_cast<Scalar>(beta), result);
  return download(space, result);
}

/// Nothing if the variant declines, which only the two formats with unbounded padding may do.
template <class Scalar = double, class Offset = std::int32_t, class Space>
std::optional<SpmvPlan<Space, Scalar, Offset>> try_plan(const Space& space, const HostMatrix& matrix,
                                                        const SpmvOptions& options) {
  try {
    return SpmvPlan<Space, Scalar, Offset>(space, convert<Scalar, Offset>(space, matrix), options);
  } catch (const Declined&) {
    if (options.variant != SpmvVariant::ell && options.variant != SpmvVariant::diagonal) throw;
    return std::nullopt;
  }
}

/// A cache so small that test matrices get strips, panels and dictionaries.
constexpr std::size_t tiny_cache = 4096;

}  // namespace heddle::test
