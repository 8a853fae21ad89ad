#include <cmath>
#include <limits>

#include "heddle/algorithms/sparse/distributed/cg.hpp"
#include "heddle/algorithms/sparse/distributed/spmv.hpp"
#include "heddle/core/generators/generate.hpp"
#include "heddle/tests/catch.hpp"

namespace heddle::test {
namespace {

using Space = Kokkos::DefaultExecutionSpace;
using detail::Communicator;
using Numbers = std::vector<double>;

// Runs of growing length. With three ranks or more, rank 1's is empty.
struct Cuts {
  std::vector<std::int64_t> starts{0};

  Cuts(int ranks, std::int64_t size) {
    for (int rank = 1; rank <= ranks; ++rank)
      starts.push_back(rank == 2 && ranks > 2 ? starts.back() : size * rank * rank / (ranks * ranks));
  }

  template <class T>
  std::vector<T> part(const std::vector<T>& whole, int rank) const {
    return {whole.begin() + starts[rank], whole.begin() + starts[rank + 1]};
  }
};

template <class T, class From>
Array<T, Space> on_device(const std::vector<From>& items) {
  return detail::to_device(Space(), detail::to_array("test", std::vector<T>(items.begin(), items.end())));
}

template <class T>
std::vector<T> on_host(const Array<T, Space>& array) {
  Space().fence();
  const auto host = detail::to_host(Space(), array);
  return {host.data(), host.data() + host.size()};
}

// One rank's rows. With `far`, the ranks' columns are numbered in falling order and 2^40 apart.
template <class Scalar>
DistributedMatrix<Space::memory_space, Scalar> rows_of(const HostMatrix& whole, const Communicator& ranks,
                                                       const Cuts& rows, const Cuts& columns, bool far = false) {
  const int rank = ranks.rank();
  const auto first_column = [&](int owner) {
    return far ? (std::int64_t{ranks.size() - owner} << 40) : columns.starts[owner];
  };
  std::vector<std::int32_t> offsets{0};
  std::vector<std::int64_t> indices;
  Numbers values;
  for (std::int64_t row = rows.starts[rank]; row < rows.starts[rank + 1]; ++row) {
    for (std::int64_t at = whole.row_offsets()[row]; at < whole.row_offsets()[row + 1]; ++at) {
      const std::int64_t column = whole.column_indices()[at];
      int owner = 0;
      while (columns.starts[owner + 1] <= column) ++owner;
      indices.push_back(first_column(owner) + column - columns.starts[owner]);
      values.push_back(whole.values()[at]);
    }
    offsets.push_back(static_cast<std::int32_t>(values.size()));
  }
  DistributedMatrix<Space::memory_space, Scalar> part{on_device<std::int32_t>(offsets),
                                                      on_device<std::int64_t>(indices), on_device<Scalar>(values)};
  part.own_columns = static_cast<std::int32_t>(columns.starts[rank + 1] - columns.starts[rank]);
  if (far) part.first_column = first_column(rank);
  return part;
}

// The same as two blocks, with the halo's columns in order of appearance.
SplitMatrix<Space::memory_space, double> blocks_of(const HostMatrix& whole, const Cuts& cuts, int rank) {
  const std::int64_t first = cuts.starts[rank];
  const auto rows = static_cast<std::int32_t>(cuts.starts[rank + 1] - first);
  std::vector<std::int64_t> others;
  const auto block = [&](bool own) {
    std::vector<std::int64_t> offsets{0};
    std::vector<std::int64_t> indices;
    Numbers values;
    for (std::int64_t row = first; row < first + rows; ++row) {
      for (std::int64_t at = whole.row_offsets()[row + 1] - 1; at >= whole.row_offsets()[row]; --at) {
        const std::int64_t column = whole.column_indices()[at];
        if (own != (column >= first && column < first + rows)) continue;
        if (!own && std::count(others.begin(), others.end(), column) == 0) others.push_back(column);
        indices.push_back(own ? column - first : std::find(others.begin(), others.end(), column) - others.begin());
        values.push_back(whole.values()[at]);
      }
      offsets.push_back(static_cast<std::int64_t>(values.size()));
    }
    return CsrMatrix<Space::memory_space, double, std::int32_t>(
        rows, own ? rows : static_cast<std::int32_t>(others.size()), on_device<std::int32_t>(offsets),
        on_device<std::int32_t>(indices), on_device<double>(values));
  };
  return {block(true), block(false), on_device<std::int64_t>(others)};
}

HostMatrix doubled(const HostMatrix& matrix) {
  Numbers values(matrix.values().data(), matrix.values().data() + matrix.entries());
  for (double& value : values) value *= 2;
  return matrix.with_values(detail::to_array("test", values));
}

Numbers waves(std::int64_t size) {
  Numbers numbers(size);
  for (std::int64_t at = 0; at < size; ++at) numbers[at] = std::cos(0.7 * at);
  return numbers;
}

Numbers product_alone(const HostMatrix& matrix, double alpha, const Numbers& x, double beta, const Numbers& y) {
  const auto result = on_device<double>(y);
  spmv(Space(), alpha, convert<double, std::int32_t>(Space(), matrix), on_device<double>(x), beta, result);
  return on_host(result);
}

template <class T>
double largest_difference(const std::vector<T>& got, const Numbers& wanted) {
  double largest = got.size() == wanted.size() ? 0 : HUGE_VAL;
  for (std::size_t at = 0; at < std::min(got.size(), wanted.size()); ++at) {
    if (!(std::abs(got[at] - wanted[at]) <= largest))
      largest = std::isnan(got[at]) ? HUGE_VAL : std::abs(got[at] - wanted[at]);
  }
  return largest;
}

template <class Scalar>
void check_product(const Communicator& ranks, const HostMatrix& whole, bool far,
                   const DistributedOptions& options = {}) {
  const Cuts rows(ranks.size(), whole.rows());
  const Cuts columns(ranks.size(), whole.columns());
  const int rank = ranks.rank();
  const double tolerance = 1000 * std::numeric_limits<Scalar>::epsilon();
  const auto part = rows_of<Scalar>(whole, ranks, rows, columns, far);
  DistributedSpmvPlan<Space, Scalar> plan(Space(), ranks.handle(), part, {}, options);
  const Numbers x = waves(whole.columns());
  const auto own_x = on_device<Scalar>(columns.part(x, rank));
  const auto y = on_device<Scalar>(rows.part(Numbers(whole.rows(), NAN), rank));

  plan.apply(Space(), 1, own_x, 0, y);
  Numbers wanted = product_alone(whole, 1, x, 0, Numbers(whole.rows()));
  CHECK(largest_difference(on_host(y), rows.part(wanted, rank)) <= tolerance);

  std::vector<Scalar> halved(part.values.size());
  const auto values = detail::to_host(Space(), part.values);
  for (std::size_t at = 0; at < halved.size(); ++at) halved[at] = values[at] / 2;
  plan.update_values(Space(), on_device<Scalar>(halved));
  plan.apply(Space(), 3, own_x, -2, y);
  wanted = product_alone(whole, 1.5, x, -2, wanted);
  CHECK(largest_difference(on_host(y), rows.part(wanted, rank)) <= tolerance);
}

}  // namespace

TEST_CASE("a distributed product is that of one process") {
  const Communicator ranks(MPI_COMM_WORLD);
  for (const char* spec : {"stencil27:6", "rmat:7", "hubs:150:2", "banded:2"}) {
    INFO(spec);
    check_product<double>(ranks, generate_matrix(spec), false);
  }
  check_product<float>(ranks, generate_matrix("fem:4"), false, {!detail::is_gpu<Space>, false});
  const HostMatrix square = generate_matrix("uniform:6");
  check_product<double>(ranks, {64, 150, square.row_offsets(), square.column_indices(), square.values()}, false);
}

TEST_CASE("global columns may lie past 2^32, in any order of ranks") {
  check_product<double>(Communicator(MPI_COMM_WORLD), generate_matrix("rmat:7"), true);
}

TEST_CASE("a rank's rows may come as two blocks") {
  const Communicator ranks(MPI_COMM_WORLD);
  const HostMatrix whole = generate_matrix("fem:4:1");
  const Cuts cuts(ranks.size(), whole.rows());
  auto blocks = blocks_of(whole, cuts, ranks.rank());
  const auto x = on_device<double>(cuts.part(waves(64), ranks.rank()));
  const auto y = on_device<double>(Numbers(x.size()));
  DistributedSpmvPlan<Space> product(Space(), MPI_COMM_WORLD, blocks);
  const auto other = blocks_of(whole.with_values(detail::to_array("test", waves(whole.entries()))), cuts, ranks.rank());
  product.update_values(Space(), other.own.values(), other.halo.values());
  product.apply(Space(), 1, x, 0, y);
  const Numbers wanted =
      product_alone(whole.with_values(detail::to_array("test", waves(whole.entries()))), 1, waves(64), 0, Numbers(64));
  CHECK(largest_difference(on_host(y), cuts.part(wanted, ranks.rank())) < 1e-13);
  CHECK_THROWS_AS(product.update_values(Space(), blocks.own.values()), OperandError);

  DistributedCgPlan<Space> solver(Space(), MPI_COMM_WORLD, other);
  solver.update_values(Space(), blocks.own.values(), blocks.halo.values());
  const auto b = on_device<double>(cuts.part(product_alone(whole, 1, waves(64), 0, Numbers(64)), ranks.rank()));
  CHECK(solver.solve(Space(), b, y).converged());
  CHECK(largest_difference(on_host(y), on_host(x)) < 1e-6);

  const auto refusal = [&] {
    return message_of<OperandError>([&] { DistributedSpmvPlan<Space>(Space(), MPI_COMM_WORLD, blocks); });
  };
  blocks.halo_columns = on_device<std::int64_t>(Numbers(blocks.halo.columns(), 0));
  if (ranks.size() > 1) CHECK(refusal() == "rank 0: halo_columns holds 0, which is one of its own columns");
  blocks.halo_columns = on_device<std::int64_t>(Numbers(99));
  CHECK_THAT(refusal(), contains("halo_columns has 99 elements"));
}

TEST_CASE("a plan keeps to the communicator that it is given") {
  const Communicator world(MPI_COMM_WORLD);
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world.rank() % 2, 0, &half);
  check_product<double>(Communicator(half), generate_matrix(world.rank() % 2 == 0 ? "stencil5:9" : "uniform:6"), false);
  MPI_Comm_free(&half);
}

TEST_CASE("a complex product crosses ranks") {
  using Complex = Kokkos::complex<double>;
  const Communicator ranks(MPI_COMM_WORLD);
  const std::int64_t next = (ranks.rank() + 1) % ranks.size();
  const DistributedSpmvPlan<Space, Complex> plan(
      Space(), MPI_COMM_WORLD,
      DistributedMatrix<Space::memory_space, Complex>{on_device<std::int32_t>(std::vector{0, 1}),
                                                      on_device<std::int64_t>(std::vector{next}),
                                                      on_device<Complex>(std::vector{Complex(2, 3)})});
  const auto y = on_device<Complex>(Numbers{0});
  plan.apply(Space(), Complex(1), on_device<Complex>(std::vector{Complex(ranks.rank(), 1)}), Complex(0), y);
  CHECK(on_host(y)[0].real() == 2 * next - 3);
  CHECK(on_host(y)[0].imag() == 3 * next + 2);
}

TEST_CASE("a grid's slabs send one line to each neighbour") {
  const Communicator ranks(MPI_COMM_WORLD);
  constexpr int side = 30;
  Cuts cuts(ranks.size(), 0);
  for (int rank = 0; rank <= ranks.size(); ++rank) cuts.starts[rank] = side * side * rank / ranks.size();
  const DistributedSpmvPlan<Space> plan(Space(), MPI_COMM_WORLD,
                                        rows_of<double>(generate_matrix("stencil5:30"), ranks, cuts, cuts));
  const auto x = on_device<double>(Numbers(side * side / ranks.size(), 1));
  const auto y = on_device<double>(Numbers(x.size()));
  for (int time = 0; time < 3; ++time) plan.apply(Space(), 1, x, 0, y);
  const int neighbors = (ranks.rank() > 0 ? 1 : 0) + (ranks.rank() < ranks.size() - 1 ? 1 : 0);
  CHECK(plan.halo().neighbors == neighbors);
  CHECK(plan.halo().received == side * neighbors);
  CHECK(plan.traffic().messages == 3 * neighbors);
  CHECK(plan.traffic().bytes_sent == 3 * 8 * side * neighbors);
  CHECK(plan.traffic().reductions == 3);
}

TEST_CASE("distributed conjugate gradients take the steps of one process") {
  const Communicator ranks(MPI_COMM_WORLD);
  const HostMatrix whole = generate_matrix(GENERATE(as<std::string>(), "stencil7:6", "fem:3", "stencil5:1"));
  const bool jacobi = whole.rows() != 81;
  const Cuts cuts(ranks.size(), whole.rows());
  const Numbers b = waves(whole.rows());
  const auto alone = on_device<double>(Numbers(b.size()));
  const CgResult wanted = CgPlan<Space>(Space(), convert<double, std::int32_t>(Space(), whole), {jacobi})
                              .solve(Space(), on_device<double>(b), alone);

  DistributedCgPlan<Space> plan(Space(), MPI_COMM_WORLD, rows_of<double>(whole, ranks, cuts, cuts, true), {jacobi});
  const auto own_b = on_device<double>(cuts.part(b, ranks.rank()));
  const auto x = on_device<double>(Numbers(own_b.size()));
  const CgResult result = plan.solve(Space(), own_b, x);
  CHECK(result.converged());
  CHECK(std::abs(result.iterations - wanted.iterations) <= 1);
  CHECK(largest_difference(on_host(x), cuts.part(on_host(alone), ranks.rank())) <= 1e-7);
  CHECK(plan.traffic().reductions <= result.iterations + 12);

  CHECK(plan.solve(Space(), own_b, x).iterations == 0);
  Numbers spoiled = b;
  spoiled.back() = NAN;
  CHECK(plan.solve(Space(), on_device<double>(cuts.part(spoiled, ranks.rank())), x).status == CgStatus::not_finite);
  CHECK(plan.solve(Space(), on_device<double>(Numbers(x.size())), x).iterations == 0);

  plan.set_preconditioner(
      Space(), [](const Space& space, const auto& in, const auto& out) { Kokkos::deep_copy(space, out, in); });
  CHECK(plan.solve(Space(), own_b, x).converged());
  CHECK(largest_difference(on_host(x), cuts.part(on_host(alone), ranks.rank())) <= 1e-7);
}

TEST_CASE("ranks that sweep a folded matrix or a stencil take the same steps, with new values too") {
  if (detail::is_gpu<Space>) return;  // which has no sweep
  const Communicator ranks(MPI_COMM_WORLD);
  const bool mesh = GENERATE(true, false);
  const std::string spec = mesh ? "fem:30:1" : "stencil7:30";
  const Cuts cuts(ranks.size(), 27000);
  const Numbers b = waves(27000);
  const CgOptions few_steps{0, 4};
  const CgSetup small_cache{true, {SpmvVariant::automatic, 0, 1 << 16}};
  DistributedCgPlan<Space> plan(Space(), MPI_COMM_WORLD, rows_of<double>(generate_matrix(spec), ranks, cuts, cuts),
                                small_cache);
  if (ranks.rank() == ranks.size() - 1)
    CHECK(plan.explanation().find(mesh ? "folded" : "a stencil of 7") != std::string::npos);
  for (const HostMatrix& whole : {generate_matrix(spec), doubled(generate_matrix(spec))}) {
    const auto alone = on_device<double>(Numbers(b.size()));
    CgPlan<Space>(Space(), convert<double, std::int32_t>(Space(), whole), {true, {SpmvVariant::csr_scalar}})
        .solve(Space(), on_device<double>(b), alone, few_steps);
    const auto own_b = on_device<double>(cuts.part(b, ranks.rank()));
    const auto x = on_device<double>(Numbers(own_b.size()));
    CHECK(plan.solve(Space(), own_b, x, few_steps).iterations == 4);
    CHECK(largest_difference(on_host(x), cuts.part(on_host(alone), ranks.rank())) <= 1e-11);
    plan.update_values(Space(), rows_of<double>(doubled(whole), ranks, cuts, cuts).values);
  }
}

TEST_CASE("a bad argument on one rank is thrown on all") {
  const Communicator ranks(MPI_COMM_WORLD);
  const bool last = ranks.rank() == ranks.size() - 1;
  const std::string culprit = ranks.size() == 1 ? "" : "rank " + std::to_string(ranks.size() - 1) + ": ";
  const HostMatrix whole = generate_matrix("stencil5:6");
  const Cuts cuts(ranks.size(), whole.rows());
  const auto good = rows_of<double>(whole, ranks, cuts, cuts);
  const auto refusal = [](const std::function<void()>& action) { return message_of<OperandError>(action); };
  const auto plan_with = [&](const std::function<void(std::decay_t<decltype(good)>&)>& spoil) {
    auto part = good;
    if (last) spoil(part);
    return refusal([&] { DistributedSpmvPlan<Space>(Space(), MPI_COMM_WORLD, part); });
  };
  CHECK(plan_with([](auto& part) { part.column_indices = on_device<std::int64_t>(Numbers(part.values.size(), 36)); }) ==
        culprit + "column 36 belongs to no rank");
  CHECK(plan_with([](auto& part) {
          part.row_offsets = on_device<std::int32_t>(Numbers{0, 1});
        }).find(culprit + "row_offsets") == 0);
  CHECK(plan_with([](auto& part) { part.own_columns = -1; }).find(culprit + "a rank cannot") == 0);
  if (ranks.size() > 1)
    CHECK(plan_with([](auto& part) { part.first_column = 0; }).find("belongs to both") != std::string::npos);
  CHECK(refusal([&] { DistributedSpmvPlan<Space>(Space(), MPI_COMM_NULL, good); }) ==
        "the communicator is MPI_COMM_NULL");
  SpmvOptions transposed;
  if (last) transposed.operation = SpmvOperation::transposed;
  CHECK_THROWS_AS(DistributedSpmvPlan<Space>(Space(), MPI_COMM_WORLD, good, transposed), OperandError);

  DistributedSpmvPlan<Space> product(Space(), MPI_COMM_WORLD, good);
  DistributedCgPlan<Space> solver(Space(), MPI_COMM_WORLD, good);
  const auto x = on_device<double>(cuts.part(waves(36), ranks.rank()));
  const auto y = on_device<double>(Numbers(x.size()));
  const auto longer = on_device<double>(Numbers(x.size() + (last ? 1 : 0)));
  CHECK(refusal([&] { product.apply(Space(), 1, x, 0, longer); }).find(culprit + "it has") == 0);
  CHECK(refusal([&] { product.apply(Space(), 1, x, 0, last ? x : y); }) == culprit + "x and y overlap");
  CHECK(refusal([&] {
          product.update_values(Space(), last ? decltype(good.values)(x) : good.values);
        }).find(culprit + "values has") == 0);
  CHECK(refusal([&] { solver.solve(Space(), x, longer); }).find(culprit + "it has") == 0);
  CHECK_THROWS_AS(solver.solve(Space(), x, y, {last ? -1 : 1e-8}), OperandError);

  int calls = 0;
  solver.set_preconditioner(Space(), [&](const Space& space, const auto& in, const auto& out) {
    if (last && ++calls == 3) throw std::runtime_error("a singular block");
    Kokkos::deep_copy(space, out, in);
  });
  CHECK(message_of<Error>([&] { solver.solve(Space(), x, y); }) == culprit + "a singular block");

  // None of that has left a message behind.
  product.apply(Space(), 1, x, 0, y);
  CHECK(largest_difference(on_host(y), cuts.part(product_alone(whole, 1, waves(36), 0, Numbers(36)), ranks.rank())) <
        1e-13);
  CHECK(solver.solve(Space(), x, y).converged());
}

}  // namespace heddle::test
