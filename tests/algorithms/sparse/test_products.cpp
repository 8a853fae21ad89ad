// Every variant, on every backend, against a plain product.
#include "heddle/tests/algorithms/sparse/fixtures.hpp"

namespace heddle::test {
namespace {

template <class Scalar, class Offset>
void check_every_variant(const HostMatrix& matrix, std::size_t cache_bytes, const Numbers& x) {
  const Numbers spoiled(matrix.rows(), not_a_number);
  const Numbers earlier = small_integers(matrix.rows(), 2);
  const Numbers overwritten = reference_product(matrix, 1, x, 0, spoiled);
  const Numbers added = reference_product(matrix, -2, x, 0.5, earlier);
  for_each_space([&](const auto& space) {
    for (const SpmvVariantName& variant : spmv_variant_names) {
      if (variant.variant == SpmvVariant::timed) continue;  // it only picks among the others
      INFO(variant.name << ", cache " << cache_bytes);
      const auto plan = try_plan<Scalar, Offset>(space, matrix, {variant.variant, 0, cache_bytes});
      if (!plan) continue;
      CHECK(difference(product(space, *plan, 1, x, 0, spoiled), overwritten) == "");
      CHECK(difference(product(space, *plan, -2, x, 0.5, earlier), added) == "");
    }
  });
}

}  // namespace

TEST_CASE("every variant is right on every named shape", "[shapes]") {
  for (const Shape& shape : named_shapes()) {
    INFO(shape.name);
    const Numbers x = small_integers(shape.matrix.columns(), 1);
    check_every_variant<double, std::int32_t>(shape.matrix, 0, x);
    check_every_variant<float, std::int64_t>(shape.matrix, tiny_cache, x);
  }
}

TEST_CASE("every variant is right on seeded random shapes", "[random]") {
  const unsigned seeds = detail::is_gpu<Kokkos::DefaultExecutionSpace> ? 48 : 150;  // a GPU may be emulated
  for (unsigned seed = 1; seed <= seeds; ++seed) {
    INFO("seed " << seed);
    const HostMatrix matrix = random_shape(seed);
    const Numbers x = small_integers(matrix.columns(), seed);
    check_every_variant<double, std::int64_t>(matrix, tiny_cache, x);
    check_every_variant<float, std::int32_t>(matrix, 0, x);
  }
}

TEST_CASE("an infinity in x reaches only the rows that store its column", "[padding]") {
  for (const Shape& shape : named_shapes()) {
    INFO(shape.name);
    Numbers x = small_integers(shape.matrix.columns(), 1);
    for (std::size_t column = 0; column < x.size(); column += 61) x[column] = infinity;
    check_every_variant<double, std::int32_t>(shape.matrix, tiny_cache, x);
  }
}

TEST_CASE("an infinite value reaches only the rows that store it", "[padding]") {
  for (const char* spec : {"stencil5:9", "rmat:8"}) {
    INFO(spec);
    const HostMatrix pattern = generate_matrix(spec);
    const Numbers ones(pattern.columns(), 1);
    check_every_variant<double, std::int32_t>(with_values(pattern, [](int, int) { return infinity; }), 0, ones);
    const auto first_infinite = [](int row, int column) { return row + column < 3 ? infinity : 2; };
    check_every_variant<double, std::int32_t>(with_values(pattern, first_infinite), tiny_cache, ones);
  }
}

TEST_CASE("the one-shot product is right on every named shape", "[plans]") {
  for (const Shape& shape : named_shapes()) {
    INFO(shape.name);
    const Numbers x = small_integers(shape.matrix.columns(), 1);
    const Numbers earlier = small_integers(shape.matrix.rows(), 2);
    for_each_space([&](const auto& space) {
      const auto matrix = convert<double, std::int32_t>(space, shape.matrix);
      const auto input = upload<double>(space, x);
      const auto y = upload<double>(space, earlier);
      spmv(space, 2, matrix, input, -1, y);
      CHECK(difference(download(space, y), reference_product(shape.matrix, 2, x, -1, earlier)) == "");
    });
  }
}

TEST_CASE("with alpha zero, y is only scaled", "[plans]") {
  const HostMatrix matrix = generate_matrix("stencil5:2");
  for_each_space([&](const auto& space) {
    const SpmvPlan plan = *try_plan(space, matrix, {});
    CHECK(product(space, plan, 0, Numbers(4, not_a_number), 3, {1, 2, 3, 4}) == Numbers{3, 6, 9, 12});
    CHECK(product(space, plan, 0, Numbers(4, 1), 0, Numbers(4, not_a_number)) == Numbers(4, 0));
  });
}

TEST_CASE("no value loses a bit", "[plans]") {
  // Each row has one entry and x is 1, so y must be the values themselves: 256 of them fit a dictionary, 257 do not.
  for (const int distinct : {1, 256, 257}) {
    const auto value_of = [=](int row, int) { return 1 / 3.0 + (row % distinct) * 0x1p-52; };
    const HostMatrix matrix = make_matrix(
        1000, 1000, [](int row) { return std::vector<int>{row * 7 % 1000}; }, value_of);
    const Numbers values(matrix.values().data(), matrix.values().data() + 1000);
    for_each_space([&](const auto& space) {
      for (const SpmvVariant variant : {SpmvVariant::sliced, SpmvVariant::tiled}) {
        const SpmvPlan plan = *try_plan(space, matrix, {variant, 0, tiny_cache});
        CHECK_THAT(plan.explanation(), contains(distinct == 1     ? "one value"
                                                : distinct == 256 ? "dictionary of 256"
                                                                  : "plain"));
        CHECK(difference(product(space, plan, 1, Numbers(1000, 1), 0, values), values) == "");
      }
    });
  }
}

}  // namespace heddle::test
