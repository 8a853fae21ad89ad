// Conjugate gradients on every backend: the steps, the ways to end, and what a plan promises.
#include <thread>

#include "heddle/tests/algorithms/sparse/cg_fixtures.hpp"

namespace heddle::test {
namespace {

HostMatrix diagonal_matrix(const Numbers& values) {
  const auto rows = static_cast<int>(values.size());
  return make_matrix(
      rows, rows, [](int row) { return std::vector{row}; }, [&](int row, int) { return values[row]; });
}

template <class Space>
LinearOperator<Space> product_with(const Space& space, const HostMatrix& a) {
  return [matrix = convert<double, std::int32_t>(space, a)](const Space& on, const Array<const double, Space>& x,
                                                            const Array<double, Space>& y) {
    spmv(on, 1, matrix, x, 0, y);
  };
}

// Kokkos Tools callbacks are plain functions, so what they see has to be global.
struct SolveEvents {
  int fences = 0;
  int allocations = 0;
  int kernels = 0;
  int foreign_kernels = 0;
} seen;

void count_kernel(const char* label, std::uint32_t, std::uint64_t*) {
  ++seen.kernels;
  if (std::string(label).rfind("heddle::", 0) != 0) ++seen.foreign_kernels;
}
// Kokkos 4 adds a fence of its own before it tells a tool of a kernel.
void count_fence(const char* label, std::uint32_t, std::uint64_t*) {
  if (std::string(label).rfind("Kokkos::Tools::", 0) != 0) ++seen.fences;
}
void count_allocation(Kokkos_Profiling_SpaceHandle, const char*, const void*, std::uint64_t) { ++seen.allocations; }

SolveEvents events_of(const std::function<void()>& action) {
  namespace tools = Kokkos::Tools::Experimental;
  seen = {};
  tools::set_begin_parallel_for_callback(count_kernel);
  tools::set_begin_fence_callback(count_fence);
  tools::set_allocate_data_callback(count_allocation);
  action();
  tools::set_begin_parallel_for_callback(nullptr);
  tools::set_begin_fence_callback(nullptr);
  tools::set_allocate_data_callback(nullptr);
  return seen;
}

// Two threads, each on an instance of its own, solve and multiply at once.
template <class Space>
void check_two_threads(const Space& first, const Space& second) {
  const std::vector<Space> spaces{first, second};
  const std::vector<HostMatrix> matrices{generate_matrix("stencil5:14"), generate_matrix("fem:4")};
  std::vector<std::function<Numbers()>> jobs;
  for (int job = 0; job < 2; ++job) {
    const Space& space = spaces[job];
    const auto b = upload<double>(space, small_integers(matrices[job].rows(), job));
    const auto x = upload<double>(space, Numbers(b.size()));
    const auto solver = std::make_shared<CgPlan<Space>>(cg_plan(space, matrices[job]));
    const auto product = std::make_shared<SpmvPlan<Space>>(*try_plan(space, matrices[job], {}));
    jobs.emplace_back([=] {
      product->apply(space, 1, b, 0, x);
      solver->solve(space, b, x);
      return download(space, x);
    });
  }
  const std::vector<Numbers> alone{jobs[0](), jobs[1]()};
  const auto repeat = [&](int job, bool* same) {
    for (int round = 0; round < (detail::is_gpu<Space> ? 2 : 50); ++round) *same &= jobs[job]() == alone[job];
  };
  bool same[2] = {true, true};
  std::thread other(repeat, 1, &same[1]);
  repeat(0, &same[0]);
  other.join();
  CHECK((same[0] && same[1]));
}

}  // namespace

TEST_CASE("CG takes the textbook's steps to the solution", "[cg]") {
  for (const char* spec : {"stencil5:13", "stencil7:7:constant", "fem:4"}) {
    const HostMatrix a = generate_matrix(spec);
    const Numbers b = small_integers(a.rows(), 1);
    for (const bool jacobi : {true, false}) {
      INFO(spec << (jacobi ? ", Jacobi" : ""));
      const Solved expected = textbook(a, b, {}, jacobi);
      for_each_space([&](const auto& space) {
        auto plan = cg_plan(space, a, {jacobi});
        const Solved got = solve(space, plan, b);
        CHECK(got.result.converged());
        CHECK(std::abs(got.result.iterations - expected.result.iterations) <= 1);
        CHECK(got.result.residual <= 1e-8);
        CHECK(std::abs(got.result.residual - residual_of(a, b, got.x)) < 1e-13);
        CHECK(solve(space, plan, b).x == got.x);
        // An odd and an even count, since x moves in every other iteration.
        for (const std::int64_t limit : {1, 4, 5}) {
          const Solved early = solve(space, plan, b, {0, limit});
          CHECK(early.result.status == CgStatus::iteration_limit);
          CHECK(early.result.iterations == limit);
          CHECK(distance(early.x, textbook(a, b, {0, limit}, jacobi).x) < 1e-12);
        }
      });
    }
  }
}

TEST_CASE("CG works in f32, with wide offsets, and on each kind of product", "[cg]") {
  const HostMatrix a = generate_matrix("stencil7:6");
  const Numbers b = small_integers(a.rows(), 1);
  for_each_space([&](const auto& space) {
    for (const SpmvVariant variant : {SpmvVariant::automatic, SpmvVariant::merge, SpmvVariant::sliced,
                                      SpmvVariant::diagonal, SpmvVariant::kokkos_kernels}) {
      INFO(name_of(variant));
      auto plan = cg_plan<float, std::int64_t>(space, a, {true, {variant}});
      const Solved got = solve(space, plan, b, {1e-5});
      CHECK(got.result.converged());
      CHECK(residual_of(a, b, got.x) < 1.1e-5);
    }
    auto plan = cg_plan<float>(space, a);
    const CgResult result = solve(space, plan, b, {1e-12}).result;
    CHECK(result.status == CgStatus::stagnated);
    CHECK(result.residual < 1e-6);
  });
}

TEST_CASE("a system of many blocks adds up all their sums", "[cg]") {
  const HostMatrix a = generate_matrix("stencil5:100");
  const Numbers b = small_integers(a.rows(), 1);
  const Numbers expected = textbook(a, b, {0, 3}).x;
  for_each_space([&](const auto& space) {
    const auto x = upload<double>(space, Numbers(b.size()));
    CHECK(cg(space, convert<double, std::int32_t>(space, a), upload<double>(space, b), x, {0, 3}).iterations == 3);
    CHECK(distance(download(space, x), expected) < 1e-12);
  });
}

TEST_CASE("a zero right-hand side or an exact first guess takes no iteration", "[cg]") {
  const HostMatrix a = generate_matrix("stencil5:6:constant");
  const Numbers exact = small_integers(a.rows(), 1);
  for_each_space([&](const auto& space) {
    auto plan = cg_plan(space, a);
    const auto check = [](const Solved& got, const Numbers& x) {
      CHECK(got.result.converged());
      CHECK(got.result.iterations == 0);
      CHECK(got.result.residual == 0);
      CHECK(got.x == x);
    };
    check(solve(space, plan, Numbers(a.rows()), {}, exact), Numbers(a.rows()));
    check(solve(space, plan, times(a, exact), {0}, exact), exact);
    auto empty = cg_plan(space, diagonal_matrix({}));
    check(solve(space, empty, {}), {});
    CHECK(distance(solve(space, plan, times(a, exact), {1e-12}, small_integers(a.rows(), 2)).x, exact) < 1e-10);
  });
}

TEST_CASE("the scale of b changes no digit", "[cg]") {
  const HostMatrix a = generate_matrix("stencil5:5");
  const auto scaled = [](Numbers numbers, int exponent) {
    for (double& number : numbers) number = std::ldexp(number, exponent);
    return numbers;
  };
  const Numbers b = small_integers(a.rows(), 1);
  for_each_space([&](const auto& space) {
    auto plan = cg_plan(space, a);
    const Numbers x = solve(space, plan, b).x;
    for (const int exponent : {-800, 800}) CHECK(solve(space, plan, scaled(b, exponent)).x == scaled(x, exponent));
  });
}

TEST_CASE("breakdown and NaN are reported as such, and leave the plan usable", "[cg]") {
  const HostMatrix a = generate_matrix("stencil5:5");
  const Numbers b = small_integers(a.rows(), 1);
  for_each_space([&](const auto& space) {
    const auto status = [&](const HostMatrix& matrix, bool jacobi) {
      auto plan = cg_plan(space, matrix, {jacobi});
      return solve(space, plan, Numbers(matrix.rows(), 1)).result.status;
    };
    const HostMatrix indefinite =
        changed(a, [](int row, int column, double value) { return row == column ? 1 : value; });
    const HostMatrix hollow = make_matrix(
        2, 2, [](int row) { return std::vector{1 - row}; }, [](int, int) { return 1; });
    CHECK(status(hollow, true) == CgStatus::breakdown);
    for (const bool jacobi : {true, false}) {
      CHECK(status(indefinite, jacobi) == CgStatus::breakdown);
      CHECK(status(diagonal_matrix({1, -2, 3}), jacobi) == CgStatus::breakdown);
      CHECK(status(diagonal_matrix({0, 0}), jacobi) == CgStatus::breakdown);
      CHECK(status(diagonal_matrix({1, not_a_number}), jacobi) == CgStatus::not_finite);
      CHECK(status(diagonal_matrix({1, infinity}), jacobi) == CgStatus::not_finite);
    }

    auto plan = cg_plan(space, a);
    const Numbers clean = solve(space, plan, b).x;
    Numbers spoilt = b;
    spoilt.back() = not_a_number;
    CHECK(solve(space, plan, spoilt).result.status == CgStatus::not_finite);
    CHECK(std::isnan(solve(space, plan, b, {}, spoilt).result.residual));
    plan.update_values(space, upload<double>(space, Numbers(a.entries(), not_a_number)));
    CHECK(solve(space, plan, b).result.status == CgStatus::not_finite);
    plan.update_values(space, detail::to_device(space, a.values()));
    CHECK(solve(space, plan, b).x == clean);
  });
}

TEST_CASE("CG takes the caller's operator, diagonal and preconditioner", "[cg]") {
  const HostMatrix a = changed(generate_matrix("stencil5:7"), [](int row, int column, double value) {
    return value * (1 + row % 5) * (1 + column % 5);
  });
  const Numbers b = small_integers(a.rows(), 1);
  Numbers weights = diagonal_of(a);
  for (double& weight : weights) weight = 1 / weight;
  for_each_space([&](const auto& space) {
    CgPlan<std::decay_t<decltype(space)>> plan(space, a.rows(), product_with(space, a));
    const auto follows = [&](bool jacobi) {
      return distance(solve(space, plan, b, {0, 6}).x, textbook(a, b, {0, 6}, jacobi).x) < 1e-11;
    };
    CHECK(follows(false));
    plan.set_jacobi(space, upload<double>(space, diagonal_of(a)));
    CHECK(follows(true));
    plan.set_preconditioner(space, product_with(space, diagonal_matrix(weights)));
    CHECK(follows(true));
    CHECK(std::abs(solve(space, plan, b).result.iterations - textbook(a, b).result.iterations) <= 1);
    plan.set_preconditioner(space, product_with(space, diagonal_matrix(Numbers(b.size(), -1))));
    CHECK(solve(space, plan, b).result.status == CgStatus::breakdown);
    plan.set_preconditioner(space, [](const auto&, const auto&, const auto&) { throw std::domain_error("mine"); });
    CHECK_THROWS_AS(solve(space, plan, b), std::domain_error);
    plan.set_preconditioner(space, {});
    CHECK(follows(false));
  });
}

TEST_CASE("an iteration waits once, and a solve allocates nothing", "[cg]") {
  const HostMatrix a = generate_matrix("stencil5:12");
  for_each_space([&](const auto& space) {
    auto plan = cg_plan(space, a);
    const auto b = upload<double>(space, small_integers(a.rows(), 1));
    for (const bool own_preconditioner : {false, true}) {
      if (own_preconditioner)
        plan.set_preconditioner(space, product_with(space, diagonal_matrix(Numbers(a.rows(), 1))));
      const auto events = [&](std::int64_t limit) {
        const auto x = upload<double>(space, Numbers(a.rows()));
        return events_of([&] { plan.solve(space, b, x, {0, limit}); });
      };
      const SolveEvents few = events(2);
      const SolveEvents many = events(12);
      CHECK(many.fences - few.fences == 10);
      CHECK(many.kernels - few.kernels <= 10 * (own_preconditioner ? 5 : 4));
      CHECK(many.allocations == 0);
      CHECK(many.foreign_kernels == 0);
    }
  });
}

TEST_CASE("two host threads each use a plan of their own", "[cg]") {
#if defined(KOKKOS_ENABLE_SERIAL) && !defined(HEDDLE_DEVICE_ONLY)
  check_two_threads(Kokkos::Serial(), Kokkos::Serial());
#endif
#ifdef KOKKOS_ENABLE_CUDA
  cudaStream_t streams[2] = {};
  for (cudaStream_t& stream : streams)
    REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  check_two_threads(Kokkos::Cuda(streams[0]), Kokkos::Cuda(streams[1]));
  for (cudaStream_t stream : streams) cudaStreamDestroy(stream);
#endif
}

TEST_CASE("a solver refuses what does not fit, by name", "[cg]") {
  const HostMatrix a = generate_matrix("stencil5:2");
  for_each_space([&](const auto& space) {
    const auto refusal = [](const std::function<void()>& action) { return message_of<OperandError>(action); };
    const auto with_column = [](int columns, int column) {
      return make_matrix(
          2, columns, [=](int row) { return std::vector{row * column}; }, varied);
    };
    CHECK_THAT(refusal([&] { cg_plan(space, with_column(3, 1)); }), contains("2 rows and 3 columns"));
    CHECK_THAT(refusal([&] { cg_plan(space, with_column(2, 2)); }), contains("column_indices holds 2"));
    auto plan = cg_plan(space, a);
    const Numbers b(4, 1);
    const auto both = upload<double>(space, b);
    CHECK_THAT(refusal([&] { solve(space, plan, {1}); }), contains("b has 1 elements, but the system has 4 rows"));
    CHECK_THAT(refusal([&] { solve(space, plan, b, {}, {1}); }), contains("x has 1 elements"));
    CHECK_THAT(refusal([&] { solve(space, plan, b, {not_a_number}); }), contains("tolerance"));
    CHECK_THAT(refusal([&] { solve(space, plan, b, {1e-8, -1}); }), contains("max_iterations"));
    CHECK_THAT(refusal([&] { plan.solve(space, both, both); }), contains("overlap"));
    CHECK_THAT(refusal([&] { plan.update_values(space, both); }), contains("values has 4 elements"));
    CHECK(solve(space, plan, b).result.converged());
  });
}

}  // namespace heddle::test
