// The spmv workload: y = A * x.
#include "heddle/algorithms/sparse/spmv.hpp"

#include "heddle/core/io/complex_matrix_market.hpp"
#include "heddle/core/io/writers.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/workloads/sparse/general/general.hpp"
#include "heddle/perf/workloads/sparse_product.hpp"
#include "heddle/perf/workloads/workload.hpp"

namespace heddle::perf {
namespace {

template <class Space, class Scalar, class Offset>
class SpmvTrial final : public Trial {
 public:
  SpmvTrial(const SparseProduct<Space, Scalar, Offset>& product, const SpmvOptions& options)
      : product_(product), plan_(product.space, product.matrix, options) {}

  void run(int times) override {
    for (int time = 0; time < times; ++time) plan_.apply(product_.space, 1, product_.x, 0, y_);
    product_.wait();
  }

  void assess(Run& run) const override {
    const HostArray<Scalar> y = detail::to_host(product_.space, y_);
    long double squares = 0;
    for (std::size_t row = 0; row < y.size(); ++row) squares += static_cast<long double>(y[row]) * y[row];
    run.result = {{"rows", std::int64_t{product_.matrix.rows()}},
                  {"columns", std::int64_t{product_.matrix.columns()}},
                  {"entries", product_.matrix.entries()},
                  {"norm", static_cast<double>(std::sqrt(squares))}};
    run.mismatch = product_.mismatch().value_or("");
    run.verified = run.mismatch.empty();
    run.chosen = name_of(plan_.variant());
    run.explanation = plan_.explanation();
    run.flops = 2.0 * product_.matrix.entries();
    run.bytes = static_cast<double>(plan_.bytes_moved());
  }

  void write(const std::string& path) const override {
    write_vector(path, detail::converted<double>(detail::to_host(product_.space, y_)));
  }

 private:
  const SparseProduct<Space, Scalar, Offset>& product_;
  Array<Scalar, Space> y_ = product_.y;
  SpmvPlan<Space, Scalar, Offset> plan_;
};

template <class Space, class Scalar, class Offset>
class SpmvProblem final : public Problem {
 public:
  SpmvProblem(const Space& space, const HostMatrix& matrix, const HostArray<const double>& x,
              const SpmvOptions& options, bool emulated)
      : product_(space, matrix, x), options_(options), emulated_(emulated) {}

  std::string describe() const override { return describe_matrix(product_.host_matrix); }
  void reset() override { product_.spoil_y(); }

  std::unique_ptr<Trial> plan(const std::string& variant) override {
    return std::make_unique<SpmvTrial<Space, Scalar, Offset>>(product_, with_variant(options_, variant, emulated_));
  }

 private:
  SparseProduct<Space, Scalar, Offset> product_;
  SpmvOptions options_;
  bool emulated_;
};

std::unique_ptr<Problem> load_spmv(const Request& request) {
  const std::string& input = request.inputs.at(0);
  const AnyMatrix any = names_generator(input) ? generate_matrix(input, request.seed) : read_any_matrix_market(input);
  SpmvOptions options;
  options.strip_columns = std::stoi(request.option("--strip-columns", "0"));
  if (request.has("--transpose")) options.operation = SpmvOperation::transposed;
  if (request.has("--conjugate-transpose")) options.operation = SpmvOperation::conjugate_transposed;
  const bool fits_narrow =
      std::visit([](const auto& held) { return held.entries(); }, any) <= std::numeric_limits<std::int32_t>::max();
  const bool narrow = request.option("--offsets", fits_narrow ? "32" : "64") == "32";
  if (narrow && !fits_narrow) throw InputError(input, "it has too many entries for --offsets 32");
  if (any.index() != 0 || options.operation != SpmvOperation::plain || request.option("--vectors", "1") != "1")
    return load_general_product(request, any, options, narrow);

  const auto& matrix = std::get<HostMatrix>(any);
  const HostArray<const double> x =
      request.has("--x") ? read_vector(request.option("--x"), matrix.columns()) : default_x(matrix.columns());
  std::unique_ptr<Problem> problem;
  with_space(request, [&](const auto& space) {
    with_scalar(request, [&](auto scalar) {
      using Space = std::decay_t<decltype(space)>;
      if (narrow) {
        problem = std::make_unique<SpmvProblem<Space, decltype(scalar), std::int32_t>>(space, matrix, x, options,
                                                                                       request.emulated());
      } else {
        problem = std::make_unique<SpmvProblem<Space, decltype(scalar), std::int64_t>>(space, matrix, x, options,
                                                                                       request.emulated());
      }
    });
  });
  return problem;
}

}  // namespace

Workload spmv_workload() {
  WorkloadInfo info;
  info.name = "spmv";
  info.summary = "sparse matrix times vector";
  info.inputs = {"MATRIX"};
  info.options = {{"--x", "FILE", "x, a number a line or Matrix Market (default x[j] = 1 + j mod 7)"},
                  {"--transpose", "", "Multiply by the transpose"},
                  {"--conjugate-transpose", "", "Multiply by the conjugate transpose"},
                  {"--vectors", "N", "Multiply this many vectors at once (default 1)"},
                  {"--layout", "columns|rows", "Which lie together in memory, with --vectors (default columns)"},
                  {"--offsets", "32|64", "Bits in a row offset (default 32, if that is enough)"},
                  {"--strip-columns", "N", "Strip width of csr-blocked (default: from the cache size)"}};
  for (const SpmvVariantName& known : spmv_variant_names) info.variants.emplace_back(known.name);
  info.default_variant = "auto";
  info.compared_variants = {"csr-scalar", "kokkos-kernels", "auto"};
  info.default_precision = "f64";
  for (const GeneratorUsage& usage : matrix_generators()) info.generators.push_back({usage.form, usage.summary});
  return {info, load_spmv, [](const Request& request) {
            write_matrix_market(request.output, generate_matrix(request.inputs.at(0), request.seed));
          }};
}

}  // namespace heddle::perf
