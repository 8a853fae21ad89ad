// The SpMV benchmark: Heddle's default plan and every peer on the same arrays, each checked, then timed in turn.
#include <cstdio>

#include "heddle/algorithms/sparse/spmv.hpp"
#include "heddle/backends/kokkos_kernels_spmv.hpp"
#include "heddle/perf/collect/peak_memory.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/collect/timing.hpp"
#include "heddle/perf/peers/common/contest.hpp"
#include "heddle/perf/peers/peer_operands.hpp"
#include "heddle/perf/worker/worker.hpp"
#include "heddle/perf/workloads/sparse_product.hpp"

namespace heddle::perf {
namespace {

// Ten structures, one with constant values. As CSR in f64, each is 270 to 420 MB for a cache of up to 64 MiB, and grows
// with a larger one.
std::vector<std::string> standard_inputs(std::uint64_t cache_bytes) {
  int doublings = 0;
  while ((std::uint64_t{64} << 20 << doublings) < cache_bytes) ++doublings;
  const auto side = [=](double base, int dimensions) {
    return std::to_string(std::lround(base * std::exp2(1.0 * doublings / dimensions)));
  };
  return {"stencil27:" + side(100, 3),
          "stencil7:" + side(160, 3),
          "stencil5:" + side(2200, 2) + ":constant",
          "fem:" + side(60, 3),
          "fem:" + side(120, 3) + ":1",
          "banded:" + side(1500000, 1),
          "banded:" + side(2000000, 1) + ":5000:12",
          "hubs:" + side(3000000, 1),
          "rmat:" + std::to_string(22 + doublings),
          "uniform:" + std::to_string(22 + doublings)};
}

// The median of three, each made after the one before is gone.
template <class Plan, class Make>
double time_planning(Plan& plan, const Make& make) {
  std::vector<double> seconds(3);
  for (double& round : seconds) {
    plan = Plan();
    round = seconds_of(make);
  }
  return spread_of(seconds).median;
}

template <class Space, class Scalar>
PeerPath kokkos_kernels_path(const Space& space, const PeerOperands<Scalar>& a, const char* path, int blocks) {
  using Peer = detail::KokkosKernelsSpmv<Space, Scalar, std::int32_t>;
  return {"kokkos-kernels", dotted_version(detail::kokkos_kernels_version), path,
          [space, a, blocks]() -> std::function<void()> {
            const auto peer =
                std::make_shared<Peer>(a.rows, a.columns, a.entries, a.offsets, a.indices, a.values, blocks);
            return [peer, space, a] { peer->multiply(space, 1, a.x, 0, a.y); };
          }};
}

template <class Space, class Scalar>
std::vector<PeerPath> peer_paths(const SparseProduct<Space, Scalar, std::int32_t>& product, int threads) {
  const PeerOperands<Scalar> a =
      peer_operands(product.space, product.host_matrix, product.matrix, product.x.data(), product.y.data(), threads);
  std::vector<PeerPath> paths{kokkos_kernels_path(product.space, a, "default", 0)};
  if constexpr (detail::is_gpu<Space>) {
#ifdef HEDDLE_HAS_CUSPARSE
    for (const PeerPath& path : cusparse_paths(a)) paths.push_back(path);
#endif
  } else {
    paths.push_back(kokkos_kernels_path(product.space, a, "balanced blocks", threads));
#ifdef HEDDLE_HAS_EIGEN
    for (const PeerPath& path : eigen_paths(a)) paths.push_back(path);
#endif
#ifdef HEDDLE_HAS_MKL
    for (const PeerPath& path : mkl_paths(a)) paths.push_back(path);
#endif
  }
  return paths;
}

template <class Space, class Scalar>
void run_case(const Space& space, const HostMatrix& matrix, int repeat, BenchCase& result) {
  const SparseProduct<Space, Scalar, std::int32_t> product(space, matrix, default_x(matrix.columns()));
  std::vector<Repeatable> kernels;
  const auto enter = [&](const std::function<void()>& multiply) {
    kernels.emplace_back([&product, multiply](int times) {
      for (int time = 0; time < times; ++time) multiply();
      product.wait();
    });
    product.spoil_y();
    kernels.back()(1);
    return !product.mismatch();
  };

  std::optional<SpmvPlan<Space, Scalar>> plan;
  const std::optional<double> peak = peak_bytes_added([&] { plan.emplace(space, product.matrix); });
  constexpr std::size_t least_measurable = 16 << 20;  // memory comes in pages of 2 MiB
  if (!detail::is_gpu<Space> && product.matrix.bytes() >= least_measurable) result.plan_peak_bytes = peak;
  result.plan_seconds = time_planning(plan, [&] { plan.emplace(space, product.matrix); });
  result.variant = name_of(plan->variant());
  result.bytes = static_cast<double>(plan->bytes_moved());
  result.input_bytes = static_cast<double>(product.matrix.bytes());
  result.verified = enter([&] { plan->apply(space, 1, product.x, 0, product.y); });

  std::vector<PeerTime> paths;
  for (const PeerPath& path : peer_paths(product, result.platform.threads)) {
    std::function<void()> multiply;
    const double seconds = time_planning(multiply, [&] {
      multiply = path.plan();
      product.wait();
    });
    paths.push_back({path.name, path.version, path.path, {}, seconds, enter(multiply)});
  }

  const std::vector<Spread> spreads = time_in_turn(kernels, repeat);
  result.seconds = spreads[0];
  for (std::size_t index = 0; index < paths.size(); ++index) {
    paths[index].seconds = spreads[index + 1];
    keep_best_path(result.peers, paths[index]);
  }
}

BenchCase bench_input(const Request& request, const Platform& platform, const std::string& input) {
  const HostMatrix matrix = load_matrix(input, request.seed);
  if (matrix.entries() == 0) throw InputError(input, "the matrix has no entries to time");
  if (matrix.entries() > std::numeric_limits<std::int32_t>::max())
    throw InputError(input, "the peers take under 2^31 entries");
  BenchCase result = blank_case(request, platform, "spmv", input);
  result.problem = describe_matrix(matrix);
  with_space(request, [&](const auto& space) {
    with_scalar(request, [&](auto scalar) {
      run_case<std::decay_t<decltype(space)>, decltype(scalar)>(space, matrix, request.repeat, result);
    });
  });
  return result;
}

}  // namespace

void serve(const Request& request, const Reply& reply) {
  const Platform platform = platform_of(request);
  // The user's files come first, so that a bad one is refused before minutes are spent.
  std::vector<std::string> inputs = request.inputs;
  if (request.standard_inputs) {
    for (const std::string& input : standard_inputs(platform.cache_bytes)) inputs.push_back(input);
  }
  for (std::size_t index = 0; index < inputs.size(); ++index) {
    Replies replies;
    replies.cases.push_back(bench_input(request, platform, inputs[index]));
    replies.cases[0].standard = index >= request.inputs.size();
    reply(replies);
    log_case(replies.cases[0]);
  }
}

}  // namespace heddle::perf
