#include "heddle/perf/workloads/sparse/general/general.hpp"

#include "heddle/algorithms/sparse/spmv.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/workloads/sparse_product.hpp"

namespace heddle::perf {
namespace {

// What a trial needs of a plan and its vectors, whatever their types.
struct Multiplier {
  virtual ~Multiplier() = default;
  virtual void run(int times) const = 0;
  virtual void explain(Run& run) const = 0;
};

// x and y on the backend, as real numbers in the layout that was asked for.
template <class Space, class Real>
class LaidOut {
 public:
  LaidOut(const Space& on, const HostProduct& product, bool by_rows)
      : space(on),
        product_(product),
        by_rows_(by_rows),
        y_(detail::allocate<Real, Space>("heddle::y", product.y_size() * product.vectors * product.parts)) {
    require_in_range<Real>(product.values);
    require_in_range<Real>(HostArray<const double>(product.x.data(), product.x.size()));
    const auto x = detail::allocate<Real>("heddle::x", product.x.size());
    for (std::size_t at = 0; at < x.size(); ++at) x[place_of(at, product.x_size())] = static_cast<Real>(product.x[at]);
    x_ = detail::to_device(space, x);
  }

  template <class Scalar>
  auto x() const {
    return view<Scalar>(x_.data(), product_.x_size());
  }
  template <class Scalar>
  auto y() const {
    return view<Scalar>(y_.data(), product_.y_size());
  }

  void spoil_y() const { Kokkos::deep_copy(space, y_, std::numeric_limits<Real>::quiet_NaN()); }

  std::vector<double> fetch_y() const {
    const HostArray<Real> on_host = detail::to_host(space, y_);
    std::vector<double> numbers(on_host.size());
    for (std::size_t at = 0; at < numbers.size(); ++at) numbers[at] = on_host[place_of(at, product_.y_size())];
    return numbers;
  }

  Space space;

 private:
  std::size_t place_of(std::size_t at, std::size_t size) const {
    const std::size_t element = at / product_.parts;
    return by_rows_ ? at
                    : (element % product_.vectors * size + element / product_.vectors) * product_.parts +
                          at % product_.parts;
  }

  template <class Scalar>
  auto view(Real* data, std::size_t size) const {
    const Kokkos::LayoutStride layout(size, by_rows_ ? product_.vectors : 1, product_.vectors, by_rows_ ? 1 : size);
    return Kokkos::View<Scalar**, Kokkos::LayoutStride, typename Space::memory_space>(reinterpret_cast<Scalar*>(data),
                                                                                      layout);
  }

  const HostProduct& product_;
  bool by_rows_;
  Array<Real, Space> x_;
  Array<Real, Space> y_;
};

template <class Space, class Scalar, class Offset>
struct PlannedMultiplier final : Multiplier {
  using Plan = SpmvPlan<Space, Scalar, Offset>;
  const LaidOut<Space, detail::RealOf<Scalar>>& vectors;
  Plan plan;

  PlannedMultiplier(const LaidOut<Space, detail::RealOf<Scalar>>& laid_out, const typename Plan::Matrix& matrix,
                    const SpmvOptions& options)
      : vectors(laid_out), plan(laid_out.space, matrix, options) {}

  void run(int times) const override {
    const auto x = vectors.template x<Scalar>();
    const auto y = vectors.template y<Scalar>();
    for (int time = 0; time < times; ++time) plan.apply(vectors.space, Scalar(1), x, Scalar(0), y);
    detail::fence(vectors.space, "heddle::wait");
  }

  void explain(Run& run) const override {
    const auto x = vectors.template x<Scalar>();
    const auto y = vectors.template y<Scalar>();
    run.chosen = name_of(plan.variant());
    run.explanation = plan.explanation(x, y);
    run.bytes = static_cast<double>(plan.bytes_moved(x, y));
  }
};

class GeneralProblem final : public Problem {
 public:
  GeneralProblem(const Request& request, const AnyMatrix& matrix, const SpmvOptions& given, bool narrow)
      : product(matrix, given.operation, std::stoi(request.option("--vectors", "1")),
                request.has("--x") ? std::optional(request.option("--x")) : std::nullopt),
        single(request.precision == "f32"),
        options_(given),
        emulated_(request.emulated()) {
    const bool by_rows = request.option("--layout") == "rows";
    with_space(request, [&](const auto& space) {
      single ? place<float>(space, by_rows, narrow) : place<double>(space, by_rows, narrow);
    });
  }

  std::string describe() const override { return product.describe(); }
  void reset() override { spoil_y_(); }
  std::unique_ptr<Trial> plan(const std::string& variant) override;

  HostProduct product;
  bool single;
  std::function<std::vector<double>()> fetch_y;

 private:
  template <class Real, class Space>
  void place(const Space& space, bool by_rows, bool narrow) {
    using Complex = Kokkos::complex<Real>;
    const auto vectors = std::make_shared<LaidOut<Space, Real>>(space, product, by_rows);
    spoil_y_ = [vectors] { vectors->spoil_y(); };
    fetch_y = [vectors] { return vectors->fetch_y(); };
    if (const auto* real = std::get_if<HostMatrix>(&product.matrix)) {
      narrow ? place<Real, std::int32_t>(*vectors, *real) : place<Real, std::int64_t>(*vectors, *real);
    } else {
      const auto& complex = std::get<ComplexHostMatrix>(product.matrix);
      narrow ? place<Complex, std::int32_t>(*vectors, complex) : place<Complex, std::int64_t>(*vectors, complex);
    }
  }

  template <class Scalar, class Offset, class Space, class Real, class Matrix>
  void place(const LaidOut<Space, Real>& vectors, const Matrix& on_host) {
    const auto matrix = convert<Scalar, Offset>(vectors.space, on_host);
    make_ = [&vectors, matrix](const SpmvOptions& options) -> Multiplier* {
      return new PlannedMultiplier<Space, Scalar, Offset>(vectors, matrix, options);
    };
  }

  SpmvOptions options_;
  bool emulated_;
  std::function<void()> spoil_y_;
  std::function<Multiplier*(const SpmvOptions&)> make_;
};

class GeneralTrial final : public Trial {
 public:
  GeneralTrial(const GeneralProblem& problem, std::unique_ptr<Multiplier> multiplier)
      : problem_(problem), multiplier_(std::move(multiplier)) {}

  void run(int times) override { multiplier_->run(times); }

  void assess(Run& run) const override {
    const HostProduct& product = problem_.product;
    const std::vector<double> y = problem_.fetch_y();
    long double squares = 0;
    for (const long double part : y) squares += part * part;
    run.result = {{"rows", std::int64_t{product.rows}},
                  {"columns", std::int64_t{product.columns}},
                  {"entries", product.entries()},
                  {"norm", static_cast<double>(std::sqrt(squares))}};
    run.mismatch = product.first_mismatch(y, problem_.single).value_or("");
    run.verified = run.mismatch.empty();
    run.flops = 2.0 * product.parts * product.parts * product.vectors * static_cast<double>(product.entries());
    multiplier_->explain(run);
  }

  void write(const std::string& path) const override { problem_.product.write(path, problem_.fetch_y()); }

 private:
  const GeneralProblem& problem_;
  std::unique_ptr<Multiplier> multiplier_;
};

std::unique_ptr<Trial> GeneralProblem::plan(const std::string& variant) {
  return std::make_unique<GeneralTrial>(*this,
                                        std::unique_ptr<Multiplier>(make_(with_variant(options_, variant, emulated_))));
}

}  // namespace

std::unique_ptr<Problem> load_general_product(const Request& request, const AnyMatrix& matrix,
                                              const SpmvOptions& options, bool narrow_offsets) {
  return std::make_unique<GeneralProblem>(request, matrix, options, narrow_offsets);
}

}  // namespace heddle::perf
