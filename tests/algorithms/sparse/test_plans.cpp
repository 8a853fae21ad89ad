// What a plan chooses, refuses and promises.
#include <KokkosSparse_CrsMatrix.hpp>

#include "heddle/core/crs_matrix.hpp"
#include "heddle/tests/algorithms/sparse/fixtures.hpp"

namespace heddle::test {
namespace {

template <class Space>
std::string explain(const Space& space, const HostMatrix& matrix, const SpmvOptions& options) {
  return SpmvPlan<Space>(space, convert<double, std::int32_t>(space, matrix), options).explanation();
}

const HostMatrix& shape_named(const std::string& name) {
  const auto& shapes = named_shapes();
  return std::find_if(shapes.begin(), shapes.end(), [&](const Shape& shape) { return shape.name == name; })->matrix;
}

// Kokkos Tools callbacks are plain functions, so what they see has to be global.
struct Events {
  std::vector<std::string> labels;
  int allocations = 0;
  int open_regions = 0;
} events;

void watch_events(bool on) {
  namespace tools = Kokkos::Tools::Experimental;
  tools::set_begin_parallel_for_callback(
      on ? +[](const char* label, std::uint32_t, std::uint64_t*) { events.labels.emplace_back(label); } : nullptr);
  tools::set_allocate_data_callback(on ? +[](Kokkos_Profiling_SpaceHandle, const char* label, const void*, std::uint64_t) {
    events.labels.emplace_back(label);
    ++events.allocations;
  } : nullptr);
  tools::set_push_region_callback(on ? +[](const char*) { ++events.open_regions; } : nullptr);
  tools::set_pop_region_callback(on ? +[]() { --events.open_regions; } : nullptr);
}

}  // namespace

TEST_CASE("the default plan follows the structure, and says why", "[plans]") {
  for_each_space([](const auto& space) {
    CHECK_THAT(explain(space, generate_matrix("banded:2000:3"), {}),
               contains("diagonal, because the entries fill 100%"));
    CHECK_THAT(explain(space, generate_matrix("uniform:10:4"), {}), contains("sliced, because x stays in cache"));
    const SpmvOptions small_cache{SpmvVariant::automatic, 0, 1 << 14};
    CHECK_THAT(explain(space, generate_matrix("banded:20000:100:6"), small_cache), contains("sliced, because only"));
    const bool gpu = traits_of(space).gpu;
    CHECK_THAT(explain(space, generate_matrix("uniform:15:4"), small_cache),
               contains(gpu ? "too short to cut" : "tiled, because"));
    if (gpu) CHECK_THAT(explain(space, generate_matrix("fem:4"), {}), contains("merge, because the rows are too few"));
  });
}

TEST_CASE("a timed plan is one of its candidates, and right", "[plans]") {
  const HostMatrix& matrix = shape_named("blocks");
  const Numbers x = small_integers(matrix.columns(), 1);
  for_each_space([&](const auto& space) {
    const SpmvPlan plan = *try_plan(space, matrix, {SpmvVariant::timed});
    CHECK(plan.variant() != SpmvVariant::timed);
    CHECK_THAT(plan.explanation(), contains("because it was the fastest"));
    CHECK(difference(product(space, plan, 1, x, 0, x), reference_product(matrix, 1, x, 0, x)) == "");
  });
}

TEST_CASE("formats use the compression that the matrix allows", "[plans]") {
  for_each_space([](const auto& space) {
    const SpmvOptions sliced{SpmvVariant::sliced};
    CHECK_THAT(explain(space, shape_named("one dense row"), sliced), contains("100% shared diagonals"));
    CHECK_THAT(explain(space, generate_matrix("banded:2048:4"), sliced), contains("100% shared diagonals"));
    CHECK_THAT(explain(space, generate_matrix("banded:4096:500:8"), sliced), contains("100% 16-bit"));
    CHECK_THAT(explain(space, shape_named("columns too far apart for 16 bits"), sliced), !contains(" 0% 32-bit"));
    CHECK_THAT(explain(space, generate_matrix("fem:8:4"), sliced), contains("100% in blocks"));
    const SpmvOptions diagonal{SpmvVariant::diagonal};
    CHECK_THAT(explain(space, shape_named("symmetric stencil"), diagonal), contains("27, of which symmetry leaves 14"));
    CHECK_THAT(explain(space, shape_named("symmetric but for one entry"), diagonal), !contains("symmetry"));
    CHECK_THAT(explain(space, shape_named("constant stencil"), diagonal), contains("9, each with one value"));
    CHECK_THAT(explain(space, shape_named("dense"), {SpmvVariant::csr_blocked, 10}), contains("strips: 7"));
  });
}

TEST_CASE("the sliced format moves fewer bytes than CSR", "[plans]") {
  for (const char* spec : {"stencil27:16", "fem:10", "banded:8192:500:12", "rmat:12:16"}) {
    INFO(spec);
    const HostMatrix matrix = generate_matrix(spec);
    for_each_space([&](const auto& space) {
      const std::size_t csr = try_plan(space, matrix, {SpmvVariant::csr_scalar})->bytes_moved();
      CHECK(csr == static_cast<std::size_t>(12 * matrix.entries() + 20 * matrix.rows() + 4));
      CHECK(try_plan(space, matrix, {SpmvVariant::sliced})->bytes_moved() < csr);
    });
  }
}

TEST_CASE("HYB's width is the least that under a third of the rows exceed, level by level", "[plans]") {
  // Of every 16 rows, 12 have 2 entries, 3 have 5 and one has 9.
  const auto columns_of = [](int row) { return std::vector<int>(row % 16 == 0 ? 9 : row % 4 == 0 ? 5 : 2, row); };
  const HostMatrix matrix = make_matrix(1 << 19, 1 << 19, columns_of, [](int, int) { return 1; });
  for_each_space([&](const auto& space) {
    CHECK(explain(space, matrix, {SpmvVariant::hyb}) == "ELL of width 2, and 33% of the entries in COO");
    CHECK(explain(space, matrix, {SpmvVariant::hyb_recursive}) ==
          "ELL of width 2 + 3 + 4, and 0% of the entries in COO");
  });
}

TEST_CASE("a format whose padding would explode is declined with the reason", "[plans]") {
  for_each_space([](const auto& space) {
    const auto reason = [&](const char* name, SpmvVariant variant) {
      return message_of<Declined>([&] { explain(space, shape_named(name), {variant}); });
    };
    CHECK_THAT(reason("arrow", SpmvVariant::ell), contains("padding every row to the longest (2500)"));
    CHECK_THAT(reason("arrow", SpmvVariant::diagonal), contains("more than 11 diagonals"));
    CHECK_THAT(reason("falling columns on diagonals", SpmvVariant::diagonal), contains("must rise"));
  });
}

TEST_CASE("a plan takes new values, whatever form the old ones had", "[plans]") {
  const HostMatrix pattern = generate_matrix("stencil5:24");
  const Numbers x = small_integers(pattern.columns(), 1);
  const std::vector<HostMatrix> versions{with_values(pattern, [](int, int) { return 2; }),
                                         with_values(pattern, [](int row, int column) { return (row + column) % 5; }),
                                         with_values(pattern, varied),
                                         with_values(pattern, [](int, int) { return -1; })};
  for_each_space([&](const auto& space) {
    for (const SpmvVariantName& variant : spmv_variant_names) {
      INFO(variant.name);
      SpmvPlan plan = *try_plan(space, pattern, {variant.variant, 0, tiny_cache});
      for (const HostMatrix& version : versions) {
        plan.update_values(space, detail::to_device(space, version.values()));
        CHECK(difference(product(space, plan, 1, x, 0, x), reference_product(version, 1, x, 0, x)) == "");
      }
      CHECK_THROWS_AS(plan.update_values(space, upload<double>(space, {1, 2})), OperandError);
    }
  });
}

TEST_CASE("variants without atomics repeat their bits", "[plans]") {
  const HostMatrix matrix = generate_matrix("hubs:5000:3");  // its sums do round, and its long rows are split
  const Numbers x = small_integers(matrix.columns(), 1);
  for_each_space([&](const auto& space) {
    for (const SpmvVariant variant : {SpmvVariant::automatic, SpmvVariant::csr_vector, SpmvVariant::csr_blocked,
                                      SpmvVariant::merge, SpmvVariant::sliced, SpmvVariant::tiled}) {
      INFO(name_of(variant));
      const auto once = [&] { return product(space, *try_plan(space, matrix, {variant}), 1, x, 0, x); };
      CHECK(difference(once(), once()) == "");
    }
  });
}

TEST_CASE("kernels and views carry Heddle's labels, and apply allocates nothing", "[plans]") {
  const HostMatrix& matrix = shape_named("symmetric stencil");
  for_each_space([&](const auto& space) {
    const auto x = upload<double>(space, small_integers(matrix.columns(), 1));
    const auto y = upload<double>(space, Numbers(matrix.rows()));
    for (const SpmvVariantName& variant : spmv_variant_names) {
      if (variant.variant == SpmvVariant::kokkos_kernels) continue;
      INFO(variant.name);
      events = {};
      watch_events(true);
      const auto plan = try_plan(space, matrix, {variant.variant});
      const Events planned = events;
      plan->apply(space, 1, x, 0, y);
      watch_events(false);
      CHECK(events.labels.size() > planned.labels.size());
      CHECK(events.allocations == planned.allocations);
      CHECK(events.open_regions == 0);
      for (const std::string& label : events.labels) {
        CHECK_THAT(label, contains("heddle::") || contains("Kokkos::View::destruction"));
      }
      download(space, y);
    }
  });
}

TEST_CASE("a Kokkos Kernels matrix is taken without a copy, and may go before the plan", "[plans]") {
  for_each_space([](const auto& space) {
    using Space = std::decay_t<decltype(space)>;
    using Crs =
        KokkosSparse::CrsMatrix<double, int, Kokkos::Device<Space, typename Space::memory_space>, void, std::size_t>;
    auto crs = std::make_unique<Crs>("a", 2, 3, 3, upload<double>(space, {1, 2, 3}),
                                     upload<std::size_t>(space, {0, 1, 3}), upload<int>(space, {2, 0, 1}));
    const SpmvPlan<Space, double, std::int64_t> plan(space, as_csr(*crs), {SpmvVariant::merge});
    CHECK(plan.matrix().values().data() == crs->values.data());
    const auto offsets = crs->graph.row_map;
    crs.reset();
    CHECK(offsets.use_count() > 1);
    CHECK(product(space, plan, 1, {1, 10, 100}, 0, {0, 0}) == Numbers{100, 32});
  });
}

#ifdef KOKKOS_ENABLE_CUDA
TEST_CASE("every variant runs on the caller's stream", "[plans]") {
  const HostMatrix& matrix = shape_named("symmetric stencil");
  const Numbers x = small_integers(matrix.columns(), 1);
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  {
    const Kokkos::Cuda space(stream);
    for (const SpmvVariantName& variant : spmv_variant_names) {
      INFO(variant.name);
      CHECK(difference(product(space, *try_plan(space, matrix, {variant.variant}), 1, x, 0, x),
                       reference_product(matrix, 1, x, 0, x)) == "");
    }
  }
  cudaStreamDestroy(stream);
}
#endif

TEST_CASE("operands that do not fit are refused by name", "[plans]") {
  for_each_space([](const auto& space) {
    const auto refusal = [&](const std::vector<std::int64_t>& offsets, const std::vector<std::int32_t>& indices) {
      return message_of<OperandError>([&] {
        explain(space,
                {2, 3, detail::to_array("offsets", offsets), detail::to_array("indices", indices),
                 detail::to_array("values", Numbers{1, 2})},
                {});
      });
    };
    CHECK_THAT(refusal({0, 2}, {0, 1}), contains("row_offsets has 2 elements, but a matrix of 2 rows needs 3"));
    CHECK_THAT(refusal({0, 1, 2}, {0}), contains("column_indices has 1 elements, but values has 2"));
    CHECK_THAT(refusal({1, 2, 3}, {0, 1}), contains("runs from 1 to 3"));
    CHECK_THAT(refusal({0, 5, 2}, {0, 1}), contains("falls after row 1"));
    CHECK_THAT(refusal({0, 1, 2}, {0, 3}), contains("holds 3, but the matrix has 3 columns"));
    CHECK_THAT(refusal({0, 1, 2}, {-1, 2}), contains("holds -1"));

    SpmvPlan plan = *try_plan(space, generate_matrix("stencil5:2"), {});
    CHECK_THAT(message_of<OperandError>([&] { product(space, plan, 1, Numbers(5), 0, Numbers(4)); }),
               contains("4 rows and 4 columns, but y has 4 elements and x has 5"));
    const auto both = upload<double>(space, Numbers(4));
    CHECK_THAT(message_of<OperandError>([&] { plan.apply(space, 1, both, 0, both); }), contains("overlap"));
  });
}

}  // namespace heddle::test
