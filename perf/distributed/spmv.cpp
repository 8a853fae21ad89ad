// The spmv workload over ranks.
#include "heddle/algorithms/sparse/distributed/spmv.hpp"

#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/distributed/rank_workload.hpp"
#include "heddle/perf/distributed/reference.hpp"
#include "heddle/perf/workloads/sparse/general/general.hpp"
#include "heddle/perf/workloads/sparse_product.hpp"

namespace heddle::perf {
namespace {

struct SpreadProduct {
  detail::SpreadMatrix matrix;
  HostArray<const double> x;  // a complex element is two numbers
  bool transposed;
};

template <class Scalar>
HostArray<const Scalar> scalars_from(const HostArray<const double>& numbers) {
  HostArray<const Scalar> result;
  if constexpr (detail::is_complex<Scalar>) {
    using Real = detail::RealOf<Scalar>;
    const auto values = detail::allocate<Scalar>("heddle::converted", numbers.size() / 2);
    for (std::size_t at = 0; at < values.size(); ++at)
      values[at] = Scalar(static_cast<Real>(numbers[2 * at]), static_cast<Real>(numbers[2 * at + 1]));
    result = values;
  } else {
    result = detail::converted<Scalar>(numbers);
  }
  return result;
}

template <class Scalar>
CsrMatrix<Kokkos::HostSpace, Scalar, std::int64_t> block_of_scalars(const HostMatrix& block) {
  constexpr int parts = detail::is_complex<Scalar> ? 2 : 1;
  HostArray<const std::int64_t> offsets = block.row_offsets();
  HostArray<const std::int32_t> indices = block.column_indices();
  if (parts == 2) {
    const auto halved = detail::allocate<std::int64_t>("heddle::matrix::row_offsets", offsets.size());
    const auto paired = detail::allocate<std::int32_t>("heddle::matrix::column_indices", indices.size() / 2);
    for (std::size_t row = 0; row < halved.size(); ++row) halved[row] = offsets[row] / 2;
    for (std::size_t at = 0; at < paired.size(); ++at) paired[at] = indices[2 * at] / 2;
    offsets = halved;
    indices = paired;
  }
  return {block.rows(), block.columns() / parts, offsets, indices, scalars_from<Scalar>(block.values())};
}

HostMatrix conjugate_of(const HostMatrix& block) {
  const auto values = detail::allocate<double>("heddle::matrix::values", block.entries());
  for (std::size_t at = 0; at < values.size(); ++at)
    values[at] = at % 2 == 0 ? block.values()[at] : -block.values()[at];
  return block.with_values(values);
}

// Each part of a complex product is a real one, of the matrix's parts side by side with those of x.
template <class Real>
std::optional<std::string> product_mismatch(const SpreadProduct& product, const std::vector<double>& y) {
  const int parts = product.matrix.parts;
  std::vector<double> x = with_halo(product.matrix, product.x.data());
  std::optional<std::string> mismatch;
  for (int part = 0; part < parts; ++part) {
    for (std::size_t at = 0; parts == 2 && at < x.size(); at += 2) {
      x[at + 1] = -x[at + 1];
      if (part == 1) std::swap(x[at], x[at + 1]);
    }
    std::vector<Real> got(y.size() / parts);
    for (std::size_t row = 0; row < got.size(); ++row) got[row] = static_cast<Real>(y[row * parts + part]);
    for_each_piece(product.matrix, [&](std::int32_t first, const HostMatrix& rows) {
      const std::optional<std::string> found = first_mismatch(rows, x.data(), got.data() + first);
      if (mismatch || !found) return;
      mismatch = "counting from row " + std::to_string(first) + " of rank " +
                 std::to_string(product.matrix.rows.ranks().rank()) + ", " + *found;
    });
  }
  return mismatch;
}

template <class Space, class Scalar>
class SpmvOnRanks final : public RankTrial {
 public:
  using Real = detail::RealOf<Scalar>;

  SpmvOnRanks(std::shared_ptr<const SpreadProduct> product, const SpmvOptions& options, bool gpu_aware)
      : product_(std::move(product)),
        plan_(space_, ranks().handle(), rows_of(product_->matrix.local), options, {gpu_aware, false}),
        x_(detail::to_device(space_, scalars_from<Scalar>(product_->x))),
        y_(detail::allocate<Scalar, Space>("heddle::y", product_->matrix.rows.count())) {
    Kokkos::deep_copy(space_, y_, Scalar(std::numeric_limits<Real>::quiet_NaN()));
  }

  void run(int times) override {
    for (int time = 0; time < times; ++time) plan_.apply(space_, Scalar(1), x_, Scalar(0), y_);
    detail::fence(space_, "heddle::wait");
  }

  void assess(Run& run) const override {
    const detail::SpreadMatrix& matrix = product_->matrix;
    const std::vector<double> y = numbers_of_y();
    long double squares = 0;
    for (const double number : y) squares += static_cast<long double>(number) * number;
    const std::int64_t entries = matrix.entries();
    const detail::DrawnPair shape = shape_as_given(matrix, product_->transposed);
    run.result = {{"rows", shape.row},
                  {"columns", shape.column},
                  {"entries", ranks().sum(entries)},
                  {"norm", static_cast<double>(std::sqrt(sum_over(ranks(), squares)))}};
    const std::optional<std::string> mismatch = product_mismatch<Real>(*product_, y);
    run.mismatch = mismatch.value_or("");
    run.verified = !mismatch;
    run.chosen = name_of(plan_.variant());
    run.explanation = plan_.explanation();
    run.flops = 2.0 * entries * matrix.parts * matrix.parts;
    run.bytes = static_cast<double>(plan_.bytes_moved());
  }

  void write(const std::string& path) const override {
    write_spread_vector(path, product_->matrix.rows, numbers_of_y().data(), product_->matrix.parts);
  }

  HaloShape halo() const override { return plan_.halo(); }
  Traffic traffic() const override { return plan_.traffic(); }

 private:
  static detail::HostSplit<Scalar> rows_of(const detail::LocalRows& local) {
    return {block_of_scalars<Scalar>(local.own), block_of_scalars<Scalar>(local.halo), local.halo_columns};
  }

  const Communicator& ranks() const { return product_->matrix.rows.ranks(); }

  std::vector<double> numbers_of_y() const {
    const HostArray<Scalar> y = detail::to_host(space_, y_);
    const auto* const numbers = reinterpret_cast<const Real*>(y.data());
    return {numbers, numbers + y.size() * product_->matrix.parts};
  }

  Space space_;
  std::shared_ptr<const SpreadProduct> product_;
  DistributedSpmvPlan<Space, Scalar> plan_;
  Array<const Scalar, Space> x_;
  Array<Scalar, Space> y_;
};

HostArray<const double> x_of(const Request& request, const detail::SpreadMatrix& matrix) {
  const detail::RowLayout& layout = matrix.columns;
  if (request.has("--x")) return detail::load_spread_vector(request.option("--x"), layout, matrix.parts);
  const HostArray<double> x("heddle::x", std::size_t{1} * layout.count() * matrix.parts);
  for (std::int32_t own = 0; own < layout.count(); ++own)
    x[std::int64_t{own} * matrix.parts] = static_cast<double>(1 + layout.index_of(own) % 7);
  return x;
}

std::unique_ptr<RankTrial> plan_product(const Request& request, const std::shared_ptr<const SpreadProduct>& product) {
  SpmvOptions options;
  options.strip_columns = std::stoi(request.option("--strip-columns", "0"));
  options = with_variant(options, request.variants.at(0), request.emulated());
  const bool gpu_aware = request.has("--gpu-aware");
  std::unique_ptr<RankTrial> trial;
  with_space(request, [&](const auto& space) {
    with_scalar(request, [&](auto real) {
      using Space = std::decay_t<decltype(space)>;
      if (product->matrix.parts == 2) {
        trial = std::make_unique<SpmvOnRanks<Space, Kokkos::complex<decltype(real)>>>(product, options, gpu_aware);
      } else {
        trial = std::make_unique<SpmvOnRanks<Space, decltype(real)>>(product, options, gpu_aware);
      }
    });
  });
  return trial;
}

}  // namespace

RankProblem load_spmv_on_ranks(const Request& request, const Communicator& ranks) {
  const bool conjugated = request.has("--conjugate-transpose");
  const bool transposed = conjugated || request.has("--transpose");
  detail::SpreadMatrix matrix = load_spread_matrix(
      ranks, spread_input(request, ranks, {"--x", "--strip-columns", "--transpose", "--conjugate-transpose"}),
      transposed);
  if (conjugated && matrix.parts == 2) {
    matrix.local.own = conjugate_of(matrix.local.own);
    matrix.local.halo = conjugate_of(matrix.local.halo);
  }
  const auto product = std::make_shared<const SpreadProduct>(SpreadProduct{matrix, x_of(request, matrix), transposed});
  require_precision(request, matrix, product->x);
  RankProblem problem = matrix_problem(matrix, transposed);
  if (transposed) problem.description += conjugated ? ", conjugated and transposed" : ", transposed";
  problem.plan = [&request, product] { return plan_product(request, product); };
  return problem;
}

}  // namespace heddle::perf
