#include "heddle/perf/collect/ceilings.hpp"

namespace heddle::perf {

// The empty statement keeps the compiler from joining the steps or putting them in SIMD registers. The operand is a
// register, since some processors add a constant without executing anything.
void run_integer_steps(int steps) {
  std::uint64_t a = 0, b = 1, c = 2, d = 3, e = 4, f = 5, g = 6, h = 7, operand = 9;
  const auto round = [&] {
    a += operand, b += operand, c += operand, d += operand, e ^= operand, f ^= operand, g ^= operand, h ^= operand;
    asm volatile("" : "+r"(a), "+r"(b), "+r"(c), "+r"(d), "+r"(e), "+r"(f), "+r"(g), "+r"(h), "+r"(operand));
  };
  for (int step = 0; step < steps; ++step) round(), round(), round(), round(), round(), round(), round(), round();
}

double best_seconds_each(const Repeatable& batch) {
  constexpr double shortest_batch = 2e-3;
  constexpr double allowance = 30e-3;
  constexpr int largest_batch = 1 << 28;
  int size = 1;
  const auto time = [&] { return seconds_of([&] { batch(size); }); };
  batch(size);
  // A batch that was only long because its thread was interrupted will not be so twice. And on a busy machine, waking
  // the threads can take longer than the shortest batch, whatever they then do.
  constexpr double over_start = 4;
  const double long_enough = std::max(shortest_batch, over_start * std::min(time(), time()));
  while (size < largest_batch && std::min(time(), time()) < long_enough) size *= 2;
  double best = time();
  for (double spent = best; spent < allowance;) {
    const double seconds = time();
    best = std::min(best, seconds);
    spent += seconds;
  }
  return best / size;
}

}  // namespace heddle::perf
