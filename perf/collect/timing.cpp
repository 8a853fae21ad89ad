#include "heddle/perf/collect/timing.hpp"

#include <algorithm>

#include "heddle/core/median.hpp"

namespace heddle::perf {
namespace {

constexpr double shortest_sample = 1e-3;
constexpr double lasting_run = 5;  // seconds, beside which a cold start is nothing and six more runs are a long wait
constexpr int largest_batch = 1 << 16;

double time_batch(const Repeatable& kernel, int batch) {
  return seconds_of([&] { kernel(batch); });
}

}  // namespace

Spread spread_of(std::vector<double> samples, int batch) {
  std::sort(samples.begin(), samples.end());
  return {detail::median_of(samples), samples.front(), samples.back(), static_cast<int>(samples.size()), batch};
}

std::vector<Spread> time_in_turn(const std::vector<Repeatable>& kernels, int repeat) {
  std::vector<int> batches(kernels.size(), 1);
  double slowest = 0;
  for (std::size_t index = 0; index < kernels.size() && repeat != 1; ++index) {
    const double first = time_batch(kernels[index], 1);
    if (first >= lasting_run && repeat == 0 && kernels.size() == 1) return {spread_of({first})};
    double seconds = time_batch(kernels[index], 1);
    while (seconds < shortest_sample && batches[index] < largest_batch)
      seconds = time_batch(kernels[index], batches[index] *= 2);
    slowest = std::max(slowest, seconds);
  }
  const int rounds = repeat > 0 ? repeat : static_cast<int>(std::clamp(1 / slowest, 5.0, 31.0));

  std::vector<std::vector<double>> samples(kernels.size());
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t index = 0; index < kernels.size(); ++index) {
      // The kernel before has had the cache, and may have let the threads fall asleep.
      if (kernels.size() > 1 && repeat != 1) kernels[index](1);
      samples[index].push_back(time_batch(kernels[index], batches[index]) / batches[index]);
    }
  }
  std::vector<Spread> spreads;
  for (std::size_t index = 0; index < kernels.size(); ++index)
    spreads.push_back(spread_of(samples[index], batches[index]));
  return spreads;
}

}  // namespace heddle::perf
