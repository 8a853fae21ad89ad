// The cg workload over ranks.
#include "heddle/algorithms/sparse/distributed/cg.hpp"

#include <cstring>

#include "heddle/core/hash.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/distributed/rank_workload.hpp"
#include "heddle/perf/distributed/reference.hpp"
#include "heddle/perf/workloads/cg_rules.hpp"

namespace heddle::perf {
namespace {

struct SpreadSystem {
  detail::SpreadMatrix matrix;
  HostArray<const double> b;
};

// The commonest reason for a failure. An entry's hash cancels its mirror's, if the two round to the same f32.
bool is_symmetric(const detail::SpreadMatrix& matrix) {
  std::uint64_t balance = 0;
  for (std::int32_t own = 0; own < matrix.rows.count(); ++own) {
    const std::int64_t row = matrix.rows.first() + own;
    matrix.for_each_entry(own, [&](std::int64_t column, double wide) {
      const auto value = static_cast<float>(wide);
      if (column == row || value == 0) return;
      std::uint32_t bits = 0;
      std::memcpy(&bits, &value, sizeof bits);
      const std::uint64_t hash = detail::draw(detail::draw(bits, std::min(row, column)), std::max(row, column));
      balance += row < column ? hash : -hash;
    });
  }
  const std::vector<std::uint64_t> all = matrix.rows.ranks().gather_all(balance);
  return std::accumulate(all.begin(), all.end(), std::uint64_t{0}) == 0;
}

template <class Space, class Scalar>
class CgOnRanks final : public RankTrial {
 public:
  CgOnRanks(std::shared_ptr<const SpreadSystem> system, const Request& request)
      : system_(std::move(system)),
        options_(cg_options(request)),
        plan_(space_, ranks().handle(), detail::in_precision<Scalar>(local()),
              cg_setup(request, request.variants.at(0)), {request.has("--gpu-aware")}),
        b_(detail::to_device(space_, detail::converted<Scalar>(system_->b))),
        x_(detail::allocate<Scalar, Space>("heddle::x", b_.size())) {}

  void run(int times) override {
    for (int time = 0; time < times; ++time) {
      Kokkos::deep_copy(space_, x_, Scalar(0));
      result_ = plan_.solve(space_, b_, x_, options_);
    }
  }

  void assess(Run& run) const override {
    const std::vector<double> wide = with_halo(system_->matrix, answer().data());
    const std::vector<Scalar> x(wide.begin(), wide.end());
    ResidualSquares own;
    for_each_piece(system_->matrix, [&](std::int32_t first, const HostMatrix& rows) {
      const ResidualSquares more = residual_squares(rows, system_->b.data() + first, x.data());
      own = {own.residual + more.residual, own.rhs + more.rhs, own.rounding + more.rounding};
    });
    judge_cg(run, result_, options_,
             {sum_over(ranks(), own.residual), sum_over(ranks(), own.rhs), sum_over(ranks(), own.rounding)});
    if (!result_.converged() && !is_symmetric(system_->matrix)) run.mismatch += ". The matrix is not symmetric";
    run.explanation = plan_.explanation();
    count_cg_work(run, result_, local().own, plan_.bytes_moved());
    run.flops += 2.0 * static_cast<double>((result_.iterations + 1) * local().halo.entries());
  }

  void write(const std::string& path) const override {
    write_spread_vector(path, system_->matrix.rows, answer().data(), 1);
  }

  HaloShape halo() const override { return plan_.halo(); }
  Traffic traffic() const override { return plan_.traffic(); }

 private:
  const Communicator& ranks() const { return system_->matrix.rows.ranks(); }
  const detail::LocalRows& local() const { return system_->matrix.local; }

  HostArray<const double> answer() const {
    detail::fence(space_, "heddle::wait");
    return detail::converted<double>(detail::to_host(space_, x_));
  }

  Space space_;
  std::shared_ptr<const SpreadSystem> system_;
  CgOptions options_;
  DistributedCgPlan<Space, Scalar> plan_;
  Array<const Scalar, Space> b_;
  Array<Scalar, Space> x_;
  CgResult result_;
};

HostArray<const double> rhs_of(const Request& request, const detail::SpreadMatrix& matrix) {
  if (request.has("--rhs")) return detail::load_spread_vector(request.option("--rhs"), matrix.rows, 1);
  const HostArray<double> sums("heddle::b", matrix.rows.count());
  for (std::int32_t row = 0; row < matrix.rows.count(); ++row)
    matrix.for_each_entry(row, [&](std::int64_t, double value) { sums[row] += value; });
  return sums;
}

std::unique_ptr<RankTrial> plan_solver(const Request& request, const std::shared_ptr<const SpreadSystem>& system) {
  std::unique_ptr<RankTrial> trial;
  with_space(request, [&](const auto& space) {
    with_scalar(request, [&](auto scalar) {
      trial = std::make_unique<CgOnRanks<std::decay_t<decltype(space)>, decltype(scalar)>>(system, request);
    });
  });
  return trial;
}

}  // namespace

RankProblem load_cg_on_ranks(const Request& request, const Communicator& ranks) {
  cg_options(request);  // a bad option is refused before a large matrix is read
  const detail::SpreadInput input =
      spread_input(request, ranks, {"--rhs", "--tolerance", "--preconditioner", "--max-iterations"});
  const detail::SpreadMatrix matrix = load_spread_matrix(ranks, input);
  RankProblem problem = matrix_problem(matrix);
  if (matrix.parts != 1 || matrix.rows.size() != matrix.columns.size())
    throw InputError(input.name, "conjugate gradients need a real square matrix, but this is " + problem.description);
  const auto system = std::make_shared<const SpreadSystem>(SpreadSystem{matrix, rhs_of(request, matrix)});
  require_precision(request, matrix, system->b);
  problem.plan = [&request, system] { return plan_solver(request, system); };
  return problem;
}

}  // namespace heddle::perf
