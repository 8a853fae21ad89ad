// Bandwidth is the best rate at which the backend sums an array several times the size of its cache. It is a rate of
// reading because sparse kernels mostly read. One sequential stream does not saturate a core, so several are tried.
#include "heddle/perf/collect/platform.hpp"

#include "heddle/backends/memory.hpp"
#include "heddle/backends/pack.hpp"
#include "heddle/core/chunks.hpp"
#include "heddle/perf/collect/bandwidth.hpp"
#include "heddle/perf/collect/ceilings.hpp"
#include "heddle/perf/collect/stamp.hpp"
#include "heddle/perf/collect/timing.hpp"

namespace heddle::perf {
namespace {

template <class Space>
struct StreamKernel {
  static constexpr const char* label = "heddle::bandwidth";
  detail::ChunkBounds chunks;  // of groups of lanes
  int streams;                 // 0 writes the array
  double* data;
  double* sums;

  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const detail::Warp<Space>& warp) const {
    using Lanes = detail::Pack<Space, double>;
    constexpr int lanes = detail::lanes_of<Space>;
    double* const first = data + chunks.at<Space>(chunk) * lanes + warp.lane * Lanes::width;
    const std::int64_t groups = chunks.at<Space>(chunk + 1) - chunks.at<Space>(chunk);
    if (streams == 0) {
      for (std::int64_t group = 0; group < groups; ++group) Lanes::all(1.0 / (group + 3)).store(first + group * lanes);
      return;
    }
    const std::int64_t length = groups / streams * lanes;
    Lanes total = Lanes::all(0);
    for (std::int64_t at = 0; at < length; at += lanes) {
      for (int stream = 0; stream < streams; ++stream) {
        detail::prefetch(first + stream * length + at, 1024);
        total.add_product(Lanes::load(first + stream * length + at), Lanes::all(1));
      }
    }
    const double sum = warp.sum(total.total());
    if (warp.lane == 0) sums[chunk] = sum;
  }
};

template <class Space>
std::optional<double> measure_bandwidth(const Space& space, const Traits& traits, const MemorySharers& sharers) {
  constexpr int groups_per_warp = 64;
  constexpr std::size_t group_bytes = detail::lanes_of<Space> * sizeof(double);
  const std::size_t wanted =
      std::max<std::size_t>(8 * traits.cache_bytes, std::size_t{traits.gpu ? 1024U : 256U} << 20) / sharers.count;
  const auto groups = static_cast<std::int64_t>(wanted / group_bytes / groups_per_warp * groups_per_warp);
  const detail::Chunks chunks(traits, groups, groups_per_warp, groups);
  Array<double, Space> data;
  Array<double, Space> sums;
  try {
    sums = detail::allocate<double, Space>("heddle::bandwidth::sums", chunks.count());
    data = detail::allocate<double, Space>("heddle::bandwidth::data", groups * detail::lanes_of<Space>);
  } catch (const std::exception&) {
    data = Array<double, Space>();  // which need not stop the kernels
  }
  if (!sharers.all(data.size() != 0)) return std::nullopt;
  const auto pass = [&](int streams) {
    sharers.all(true);
    return seconds_of([&] {
      detail::for_each_warp(space, chunks.count(),
                            StreamKernel<Space>{chunks.bounds(), streams, data.data(), sums.data()});
      detail::fence(space, "heddle::bandwidth");
      sharers.all(true);
    });
  };
  pass(0);
  double best = pass(1);
  for (int round = 0; round < 5; ++round) {
    for (const int streams : {1, 2, 4, 8}) best = std::min(best, pass(streams));
  }
  return static_cast<double>(detail::bytes_of(data)) / best;
}

std::string compiler_version() {
#ifdef __CUDACC_VER_MAJOR__
  return "nvcc " + std::to_string(__CUDACC_VER_MAJOR__) + "." + std::to_string(__CUDACC_VER_MINOR__);
#else
  return HEDDLE_COMPILER;
#endif
}

}  // namespace

std::string dotted_version(int version) {
  return std::to_string(version / 10000) + "." + std::to_string(version / 100 % 100) + "." +
         std::to_string(version % 100);
}

std::optional<double> bandwidth_of(const Request& request, const MemorySharers& sharers) {
  std::optional<double> bandwidth;
  with_space(request, [&](const auto& space) { bandwidth = measure_bandwidth(space, traits_of(space), sharers); });
  return bandwidth;
}

Platform platform_of(const Request& request) {
  Platform platform;
  with_space(request, [&](const auto& space) {
    const Traits traits = traits_of(space);
    platform = {device_name_of(space), traits.workers, traits.cache_bytes,
                std::nullopt,          HEDDLE_VERSION, dotted_version(detail::kokkos_version),
                compiler_version()};
    if (request.emulated() || !request.counters.empty()) return;
    try {
      if (request.explain) platform.ceilings = measure_ceilings(space, traits);
      if (request.measure_bandwidth) platform.bandwidth = bandwidth_of(request);
    } catch (const std::exception&) {
      platform.bandwidth.reset();  // there is no room for the array, which need not stop the kernels
    }
  });
  platform.machine = machine_name();
  platform.date = present_date();
  return platform;
}

}  // namespace heddle::perf
