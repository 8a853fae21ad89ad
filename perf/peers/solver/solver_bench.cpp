// The solver benchmark: the time to plan and solve A * x = A * 1 with Jacobi, for Heddle and each peer on the same
// arrays. A peer's paths are compared on a few iterations, and its best then solves the system.
#include <algorithm>

#include "heddle/perf/peers/common/contest.hpp"
#include "heddle/perf/peers/peer_operands.hpp"
#include "heddle/perf/peers/solver/kokkos_kernels_cg.hpp"
#include "heddle/perf/worker/worker.hpp"
#include "heddle/perf/workloads/linear_system.hpp"

namespace heddle::perf {
namespace {

// Five structures, one with constant values. As CSR with six vectors in f64, each is 170 to 230 MB for a cache of up to
// 32 MiB, and grows with a larger one.
std::vector<std::string> standard_systems(std::uint64_t cache_bytes) {
  const double growth = std::cbrt(std::max(1.0, static_cast<double>(cache_bytes) / (32 << 20)));
  const auto side = [=](double base) { return std::to_string(std::lround(base * growth)); };
  return {"stencil7:" + side(110), "stencil27:" + side(80), "fem:" + side(48), "fem:" + side(90) + ":1",
          "stencil7:" + side(110) + ":constant"};
}

struct Solver {
  SolverPath path;
  std::vector<double> seconds{};
  std::vector<double> plan_seconds{};
  std::int64_t iterations = 0;
  bool verified = true;
};

// What does not depend on the types.
struct Arena {
  double tolerance;
  std::int64_t limit;
  std::function<void()> wait;
  std::function<void()> spoil_x;
  std::function<ResidualSquares()> residual;

  void run(Solver& solver) const {
    spoil_x();
    wait();
    PeerSolve solve;
    const double planning = seconds_of([&] {
      solve = solver.path.plan();
      wait();
    });
    const double solving = seconds_of([&] {
      solver.iterations = solve(tolerance, limit);
      wait();
    });
    solver.plan_seconds.push_back(planning);
    solver.seconds.push_back(planning + solving);
    // The peers stop on their recurrence's residual, from which the true one drifts a little.
    constexpr double drift = 1.5;
    solver.verified = solver.verified && residual().within(drift * tolerance);
  }

  struct Outlook {
    double seconds;   // that `iterations` would take, the plan included
    double residual;  // after the trial's
  };

  Outlook try_out(const SolverPath& path, std::int64_t iterations) const {
    const std::int64_t trial = std::clamp<std::int64_t>(iterations / 2, 1, 5);
    PeerSolve solve;
    const double planning = seconds_of([&] {
      solve = path.plan();
      wait();
    });
    solve(0, 1);  // touches the vectors
    wait();
    // One disturbed trial must not cost a peer its best path.
    constexpr int trials = 3;
    double solving = std::numeric_limits<double>::infinity();
    for (int time = 0; time < trials; ++time) {
      solving = std::min(solving, seconds_of([&] {
                           solve(0, trial);
                           wait();
                         }));
    }
    return {planning + solving * static_cast<double>(iterations) / static_cast<double>(trial), residual().relative()};
  }

  // Each peer's fastest path among those that take the steps that Heddle does. MKL accepts some that it gets wrong.
  std::vector<Solver> best_of(const std::vector<SolverPath>& paths, const Solver& heddle) const {
    const double expected = try_out(heddle.path, heddle.iterations).residual;
    std::vector<Solver> best;
    std::pair<bool, double> least;
    for (const SolverPath& path : paths) {
      try {
        const Outlook outlook = try_out(path, heddle.iterations);
        const std::pair rank(!(std::abs(outlook.residual - expected) <= expected / 100 + tolerance), outlook.seconds);
        if (best.empty() || best.back().path.name != path.name) {
          best.push_back({path});
        } else if (rank < least) {
          best.back().path = path;
        } else {
          continue;
        }
        least = rank;
      } catch (const Declined&) {
        continue;
      }
    }
    return best;
  }
};

void compete(Arena arena, Solver heddle, const std::vector<SolverPath>& paths, int repeat, BenchCase& result) {
  constexpr double far_behind = 1.25;
  arena.run(heddle);  // warms up, and tells how many iterations there will be
  if (!heddle.verified) throw InputError(result.input, "conjugate gradients do not solve it; 'run cg' says why");
  if (repeat != 1) heddle = {heddle.path, {}, {}, heddle.iterations};
  arena.limit = 2 * heddle.iterations + 10;  // ends a peer that has gone wrong
  std::vector<Solver> peers = arena.best_of(paths, heddle);
  for (int round = 0; round < (repeat > 0 ? repeat : 3); ++round) {
    if (repeat != 1) arena.run(heddle);
    double fastest = std::numeric_limits<double>::infinity();
    for (const Solver& peer : peers) {
      if (round > 0 && peer.verified) fastest = std::min(fastest, peer.seconds[0]);
    }
    for (Solver& peer : peers) {
      if (round == 0 || peer.seconds[0] < far_behind * fastest) arena.run(peer);
    }
  }
  result.seconds = spread_of(heddle.seconds);
  result.plan_seconds = spread_of(heddle.plan_seconds).median;
  result.verified = heddle.verified;
  result.quality_name = "iterations";
  result.quality = static_cast<double>(heddle.iterations);
  for (const Solver& peer : peers) {
    result.peers.push_back({peer.path.name, peer.path.version, peer.path.path, spread_of(peer.seconds),
                            spread_of(peer.plan_seconds).median, peer.verified, static_cast<double>(peer.iterations)});
  }
}

template <class Space, class Scalar>
void run_system(const Space& space, const HostMatrix& on_host, const Request& request, BenchCase& result) {
  const LinearSystem<Space, Scalar> system(space, on_host, row_sums(on_host));
  const auto matrix = convert<Scalar, std::int32_t>(space, on_host);
  const auto a = peer_operands(space, on_host, matrix, system.b.data(), system.x.data(), result.platform.threads);
  if (!a.symmetric) throw InputError(result.input, "the matrix is not symmetric");
  std::vector<SolverPath> paths = kokkos_kernels_solvers<Space>(a);
  if constexpr (!detail::is_gpu<Space>) {
#ifdef HEDDLE_HAS_EIGEN
    for (const SolverPath& path : eigen_solvers(a)) paths.push_back(path);
#endif
#ifdef HEDDLE_HAS_MKL
    for (const SolverPath& path : mkl_solvers(a)) paths.push_back(path);
#endif
  }

  const auto plan = [&]() -> PeerSolve {
    const auto planned = std::make_shared<CgPlan<Space, Scalar>>(space, matrix);
    return [&system, &result, planned](double tolerance, std::int64_t limit) {
      system.set_x(0);
      const std::int64_t iterations = planned->solve(system.space, system.b, system.x, {tolerance, limit}).iterations;
      if (tolerance != 0) result.bytes = static_cast<double>(planned->bytes_moved()) * static_cast<double>(iterations);
      return iterations;
    };
  };
  const double tolerance = cg_options(request).tolerance;
  const Arena arena{tolerance, 10 * std::int64_t{matrix.rows()}, [&] { detail::fence(space, "heddle::wait"); },
                    [&] { system.set_x(std::numeric_limits<Scalar>::quiet_NaN()); }, [&] { return system.residual(); }};
  result.variant = "auto";
  result.input_bytes = static_cast<double>(matrix.bytes());
  compete(arena, {{"heddle", "", "", plan}}, paths, request.repeat, result);
}

}  // namespace

void serve(const Request& request, const Reply& reply) {
  const Platform platform = platform_of(request);
  std::vector<std::string> inputs = request.inputs;
  for (const std::string& input : standard_systems(platform.cache_bytes)) {
    if (request.standard_inputs) inputs.push_back(input);
  }
  for (const std::string& input : inputs) {
    const HostMatrix matrix = load_square_matrix(input, request.seed);
    if (matrix.entries() == 0 || matrix.entries() > std::numeric_limits<std::int32_t>::max())
      throw InputError(input, "the peers take from 1 to 2^31 - 1 entries");
    Replies replies;
    BenchCase& result = replies.cases.emplace_back(blank_case(request, platform, "cg", input));
    result.problem = describe_matrix(matrix);
    with_space(request, [&](const auto& space) {
      with_scalar(request, [&](auto scalar) {
        run_system<std::decay_t<decltype(space)>, decltype(scalar)>(space, matrix, request, result);
      });
    });
    reply(replies);
    log_case(result);
  }
}

}  // namespace heddle::perf
