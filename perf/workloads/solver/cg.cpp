// The cg workload: A * x = b by conjugate gradients, from x = 0. Its variants are those of the product.
#include <algorithm>
#include <variant>

#include "heddle/core/io/writers.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/workloads/linear_system.hpp"
#include "heddle/perf/workloads/workload.hpp"

namespace heddle::perf {
namespace {

// The commonest reason for a failure, if it applies: an entry that differs from its mirror by more than rounding.
std::string asymmetry_of(const HostMatrix& matrix) {
  const std::int32_t* columns = matrix.column_indices().data();
  for (std::int32_t row = 0; row < matrix.rows(); ++row) {
    for (std::int64_t at = matrix.row_offsets()[row]; at < matrix.row_offsets()[row + 1]; ++at) {
      const std::int32_t* end = columns + matrix.row_offsets()[columns[at] + 1];
      const std::int32_t* found = std::lower_bound(columns + matrix.row_offsets()[columns[at]], end, row);
      const double mirror = found != end && *found == row ? matrix.values()[found - columns] : 0;
      if (!(std::abs(matrix.values()[at] - mirror) > 1e-6 * std::abs(mirror))) continue;
      std::ostringstream text;
      text.precision(8);
      text << ". The matrix is not symmetric: counting from 1, entry (" << row + 1 << ", " << columns[at] + 1 << ") is "
           << matrix.values()[at] << " and its mirror is " << mirror;
      return text.str();
    }
  }
  return "";
}

template <class Space, class Scalar>
class CgTrial final : public Trial {
 public:
  CgTrial(const LinearSystem<Space, Scalar>& system, CgPlan<Space, Scalar> plan, const CgOptions& options)
      : system_(system), plan_(std::move(plan)), options_(options) {}

  void run(int times) override {
    for (int time = 0; time < times; ++time) {
      system_.set_x(0);
      result_ = plan_.solve(system_.space, system_.b, system_.x, options_);
    }
  }

  void assess(Run& run) const override {
    const HostMatrix& matrix = system_.host_matrix;
    judge_cg(run, result_, options_, system_.residual());
    if (!result_.converged()) run.mismatch += asymmetry_of(matrix);
    run.explanation = plan_.explanation();
    count_cg_work(run, result_, matrix, plan_.bytes_moved());
  }

  void write(const std::string& path) const override {
    write_vector(path, detail::converted<double>(detail::to_host(system_.space, system_.x)));
  }

 private:
  const LinearSystem<Space, Scalar>& system_;
  CgPlan<Space, Scalar> plan_;
  CgOptions options_;
  CgResult result_;
};

template <class Space, class Scalar>
class CgProblem final : public Problem {
 public:
  CgProblem(const Space& space, const HostMatrix& matrix, const HostArray<const double>& b, Request request)
      : system_(space, matrix, b), matrix_(placed(space, matrix)), request_(std::move(request)) {}

  std::string describe() const override { return describe_matrix(system_.host_matrix); }
  void reset() override { system_.set_x(std::numeric_limits<Scalar>::quiet_NaN()); }

  std::unique_ptr<Trial> plan(const std::string& variant) override {
    const CgSetup setup = cg_setup(request_, variant);
    const Space& space = system_.space;
    return std::make_unique<CgTrial<Space, Scalar>>(
        system_,
        matrix_.index() == 0 ? Plan(space, std::get<0>(matrix_), setup) : Plan(space, std::get<1>(matrix_), setup),
        cg_options(request_));
  }

 private:
  using Plan = CgPlan<Space, Scalar>;
  using Matrix =
      std::variant<typename Plan::template Matrix<std::int32_t>, typename Plan::template Matrix<std::int64_t>>;

  static Matrix placed(const Space& space, const HostMatrix& matrix) {
    if (matrix.entries() <= std::numeric_limits<std::int32_t>::max())
      return convert<Scalar, std::int32_t>(space, matrix);
    return convert<Scalar, std::int64_t>(space, matrix);
  }

  LinearSystem<Space, Scalar> system_;
  Matrix matrix_;
  Request request_;
};

std::unique_ptr<Problem> load_cg(const Request& request) {
  cg_options(request);  // a bad option is refused before a large matrix is read
  const HostMatrix matrix = load_square_matrix(request.inputs.at(0), request.seed);
  const HostArray<const double> b =
      request.has("--rhs") ? read_vector(request.option("--rhs"), matrix.rows()) : row_sums(matrix);
  std::unique_ptr<Problem> problem;
  with_space(request, [&](const auto& space) {
    with_scalar(request, [&](auto scalar) {
      problem = std::make_unique<CgProblem<std::decay_t<decltype(space)>, decltype(scalar)>>(space, matrix, b, request);
    });
  });
  return problem;
}

}  // namespace

Workload cg_workload() {
  WorkloadInfo info;
  info.name = "cg";
  info.summary = "conjugate gradients for a symmetric positive definite matrix";
  info.inputs = {"MATRIX"};
  info.options = cg_option_infos();
  info.variants = {"csr-scalar", "csr-vector", "kokkos-kernels", "merge", "sliced", "diagonal", "auto"};
  info.default_variant = "auto";
  info.compared_variants = {"csr-scalar", "auto"};
  info.default_precision = "f64";
  for (const GeneratorUsage& usage : matrix_generators()) {
    if (usage.summary.find("positive definite") != std::string::npos)
      info.generators.push_back({usage.form, usage.summary});
  }
  return {info, load_cg, [](const Request& request) {
            write_matrix_market(request.output, generate_matrix(request.inputs.at(0), request.seed));
          }};
}

}  // namespace heddle::perf
