// Times kernels by the host's clock.
#pragma once

#include <chrono>
#include <functional>
#include <vector>

#include "heddle/perf/profile.hpp"

namespace heddle::perf {

template <class Action>
double seconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Runs a kernel that many times and waits for the last to finish.
using Repeatable = std::function<void(int)>;

/// The spread of `repeat` samples of each kernel, taken in turn so that all meet the same noise. With `repeat` 1 each
/// runs exactly once. Otherwise each is warmed up, and one too quick for the clock runs in batches. With 0, the number
/// of samples is what fits in about a second each, from 5 to 31.
std::vector<Spread> time_in_turn(const std::vector<Repeatable>& kernels, int repeat);

Spread spread_of(std::vector<double> samples, int batch = 1);

}  // namespace heddle::perf
