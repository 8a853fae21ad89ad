// The dtw workload.
#include <cmath>
#include <filesystem>

#include "heddle/core/generators/spec.hpp"
#include "heddle/core/hash.hpp"
#include "heddle/core/io/matrix_market.hpp"
#include "heddle/core/io/writers.hpp"
#include "heddle/perf/workloads/wavefront/loops/pair_loop.hpp"
#include "heddle/perf/workloads/wavefront/loops/plain_loops.hpp"

namespace heddle::perf {
namespace {

template <class Scalar>
struct Warping {
  using Item = Scalar;
  using Cell = detail::WarpingCell<Scalar>;

  Cell cell(const Scalar* first, const Scalar* second) const { return {first, second}; }

  Result answer(const HostArray<const Scalar>& last_column) const {
    return {{"distance", last_column.size() == 0 ? HUGE_VAL : double{last_column[last_column.size() - 1]}}};
  }

  Result expected(const std::vector<Scalar>& first, const std::vector<Scalar>& second) const {
    return {{"distance", double{plain_dtw_distance(first, second)}}};
  }
};

HostArray<double> walk_or_file(const std::string& input, std::uint64_t seed) {
  std::error_code ignored;
  if (detail::generator_name(input) != "walk" || std::filesystem::exists(input, ignored)) return read_vector(input);
  const int size = detail::parse_spec(input, "walk:N", {}).numbers.at(0);
  require_memory(input, 64.0 * size);
  auto walk = detail::allocate<double>("heddle::dtw::walk", size);
  double place = 0;
  for (int step = 0; step < size; ++step) walk[step] = place += detail::unit_interval(detail::draw(seed, step)) - 0.5;
  return walk;
}

template <class Scalar>
std::vector<Scalar> series_of(const Request& request, int number) {
  const std::string& input = request.inputs.at(number);
  const HostArray<double> values = walk_or_file(input, 2 * request.seed + number);
  if (values.size() == 0) throw InputError(input, "a series needs at least one number");
  std::vector<Scalar> series(values.size());
  for (std::size_t index = 0; index < series.size(); ++index) {
    if (!(std::abs(values[index]) <= std::numeric_limits<Scalar>::max()))
      throw InputError(input, "number " + std::to_string(index + 1) + " is not finite in " + request.precision);
    series[index] = static_cast<Scalar>(values[index]);
  }
  return series;
}

template <class Scalar>
std::unique_ptr<Loop> load_warping(const Request& request) {
  std::vector<Scalar> first = series_of<Scalar>(request, 0);
  return pair_loop(request, Warping<Scalar>{}, std::move(first), series_of<Scalar>(request, 1));
}

}  // namespace

Workload dtw_workload() {
  Workload workload =
      loop_workload("dtw", "dynamic time warping of two series", {"SERIES", "SERIES"}, {}, [](const Request& request) {
        return request.precision == "f32" ? load_warping<float>(request) : load_warping<double>(request);
      });
  workload.info.generators = {{"walk:N", "a random walk of N steps"}};
  workload.generate = [](const Request& request) {
    write_vector(request.output, walk_or_file(request.inputs.at(0), 2 * request.seed));
  };
  return workload;
}

}  // namespace heddle::perf
