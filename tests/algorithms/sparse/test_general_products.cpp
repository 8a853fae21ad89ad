// Transposed, multi-vector, strided and complex products, against sums that are exact.
#include <complex>

#include "heddle/tests/algorithms/sparse/fixtures.hpp"

namespace heddle::test {
namespace {

using Complexes = std::vector<std::complex<double>>;

// A vector's elements are `stride` apart, and the vectors `vector_stride`.
struct Placing {
  std::size_t size;
  std::size_t count;
  bool by_rows;

  std::size_t stride() const { return by_rows ? count + 1 : 1; }
  std::size_t vector_stride() const { return by_rows ? 1 : size + 3; }
  std::size_t at(std::size_t element, std::size_t vector) const {
    return element * stride() + vector * vector_stride();
  }
  int span() const { return static_cast<int>(at(size, count)); }

  template <class Scalar, class View>
  auto view(const View& numbers) const {
    return Kokkos::View<Scalar**, Kokkos::LayoutStride, typename View::memory_space>(
        reinterpret_cast<Scalar*>(numbers.data()), Kokkos::LayoutStride(size, stride(), count, vector_stride()));
  }
};

// A complex number is two neighbouring reals.
struct Problem {
  HostMatrix pattern;
  SpmvOperation operation;
  int parts;
  Placing from;
  Placing to;

  std::complex<double> get(const Numbers& numbers, std::size_t at) const {
    return {numbers[at * parts], parts == 2 ? numbers[at * parts + 1] : 0};
  }

  Numbers expected(const Numbers& values, std::complex<double> alpha, const Numbers& x, double beta, Numbers y) const {
    const bool plain = operation == SpmvOperation::plain;
    for (std::size_t vector = 0; vector < to.count; ++vector) {
      Complexes sums(to.size);
      for (int row = 0; row < pattern.rows(); ++row) {
        for (std::int64_t at = pattern.row_offsets()[row]; at < pattern.row_offsets()[row + 1]; ++at) {
          const int column = pattern.column_indices()[at];
          const auto value =
              operation == SpmvOperation::conjugate_transposed ? std::conj(get(values, at)) : get(values, at);
          sums[plain ? row : column] += value * get(x, from.at(plain ? column : row, vector));
        }
      }
      for (std::size_t row = 0; row < to.size; ++row) {
        const std::size_t at = to.at(row, vector);
        const std::complex<double> result = alpha * sums[row] + (beta == 0 ? 0 : beta * get(y, at));
        y[at * parts] = result.real();
        if (parts == 2) y[at * parts + 1] = result.imag();
      }
    }
    return y;
  }
};

// The gaps between y's elements are compared too, and the second product has new values.
template <class Scalar, class Offset>
void check_general(const HostMatrix& pattern, const SpmvOptions& options, std::size_t vectors, bool by_rows) {
  using Real = detail::RealOf<Scalar>;
  constexpr int parts = std::is_same_v<Scalar, Real> ? 1 : 2;
  Problem problem{pattern,
                  options.operation,
                  parts,
                  {static_cast<std::size_t>(pattern.columns()), vectors, by_rows},
                  {static_cast<std::size_t>(pattern.rows()), vectors, by_rows}};
  if (options.operation != SpmvOperation::plain) std::swap(problem.from, problem.to);
  INFO(name_of(options.variant) << ", " << vectors << (by_rows ? " by rows" : " by columns"));
  const Numbers x = small_integers(problem.from.span() * parts, 1);
  const auto entries = static_cast<int>(pattern.entries());
  const std::complex<double> alpha(-2, parts - 1);
  Scalar own_alpha = -2;
  if constexpr (parts == 2) own_alpha.imag() = 1;
  for_each_space([&](const auto& space) {
    using Space = std::decay_t<decltype(space)>;
    const auto scalars = [&](const Array<Real, Space>& reals) {
      return Array<const Scalar, Space>(reinterpret_cast<const Scalar*>(reals.data()), entries);
    };
    const auto real = convert<Real, Offset>(space, pattern);
    const auto input = upload<Real>(space, x);
    std::optional<SpmvPlan<Space, Scalar, Offset>> plan;
    for (const int beta : {0, 2}) {
      const Numbers values = small_integers(entries * parts, 2 + beta);
      const auto held = upload<Real>(space, values);
      if (plan) {
        plan->update_values(space, scalars(held));
      } else {
        plan.emplace(space,
                     CsrMatrix<typename Space::memory_space, Scalar, Offset>(
                         real.rows(), real.columns(), real.row_offsets(), real.column_indices(), scalars(held)),
                     options);
      }
      const int span = problem.to.span() * parts;
      const Numbers y = beta == 0 ? Numbers(span, not_a_number) : small_integers(span, 3);
      const auto output = upload<Real>(space, y);
      plan->apply(space, own_alpha, problem.from.view<const Scalar>(input), Scalar(static_cast<Real>(beta)),
                  problem.to.view<Scalar>(output));
      CHECK(difference(download(space, output), problem.expected(values, alpha, x, beta, y)) == "");
    }
  });
}

SpmvOptions options_for(SpmvVariant variant, SpmvOperation operation = SpmvOperation::plain) {
  return {variant, 0, 0, operation};
}

}  // namespace

TEST_CASE("transposed, multi-vector and complex products are right on every named shape", "[general]") {
  constexpr std::size_t counts[] = {2, 3, 5, 8, 11};
  std::size_t turn = 0;
  for (const Shape& shape : named_shapes()) {
    INFO(shape.name);
    if (shape.matrix.columns() > 50000) continue;  // its transpose is nearly all empty rows, as another shape is
    const std::size_t count = counts[++turn % 5];
    const SpmvVariant by_rows = turn % 2 == 0 ? SpmvVariant::csr_scalar : SpmvVariant::csr_vector;
    check_general<double, std::int32_t>(shape.matrix, options_for(SpmvVariant::automatic, SpmvOperation::transposed), 1,
                                        false);
    check_general<double, std::int32_t>(shape.matrix, {}, count, turn % 3 == 0);
    check_general<float, std::int64_t>(shape.matrix, options_for(by_rows, SpmvOperation::transposed), turn % 4, true);
    check_general<Kokkos::complex<double>, std::int32_t>(
        shape.matrix, options_for(SpmvVariant::automatic, static_cast<SpmvOperation>(turn % 3)), count, turn % 2 == 0);
    check_general<Kokkos::complex<float>, std::int64_t>(
        shape.matrix, options_for(by_rows, SpmvOperation::conjugate_transposed), 1, false);
  }
}

TEST_CASE("several vectors are right on a matrix that a CPU takes block by block", "[general]") {
  for (const char* spec : {"stencil5:100", "fem:17:1"})
    check_general<double, std::int32_t>(generate_matrix(spec), {}, 3, false);
}

TEST_CASE("views of any layout are taken, and overlaps are told from interleaving", "[general]") {
  const HostMatrix a = with_values(generate_matrix("stencil5:3"), varied);
  for_each_space([&](const auto& space) {
    using Memory = typename std::decay_t<decltype(space)>::memory_space;
    const SpmvPlan plan = *try_plan(space, a, {});
    const Numbers numbers = small_integers(18, 1);
    const auto both = upload<double>(space, numbers);
    const Kokkos::View<double**, Kokkos::LayoutRight, Memory> table(both.data(), 9, 2);
    const Kokkos::View<double**, Kokkos::LayoutLeft, Memory> one(both.data(), 9, 1);
    plan.apply(space, 1, Kokkos::subview(table, Kokkos::ALL, 0), 0, Kokkos::subview(table, Kokkos::ALL, 1));
    Numbers x;
    Numbers y;
    for (const double number : download(space, both)) (x.size() == y.size() ? x : y).push_back(number);
    CHECK(y == reference_product(a, 1, x, 0, x));
    CHECK_THAT(message_of<OperandError>([&] { plan.apply(space, 1, table, 0, table); }), contains("overlap"));
    CHECK_THAT(message_of<OperandError>([&] { plan.apply(space, 1, table, 0, one); }),
               contains("x has 2 vectors, but y has 1"));
  });
}

}  // namespace heddle::test
