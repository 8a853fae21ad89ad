// The solver benchmark's price of distribution: two ranks on this machine beside one process with as many threads as
// both. Each sample is a whole command that plans and solves once.
#pragma once

#include <string>
#include <vector>

#include "heddle/perf/cli/arguments.hpp"
#include "heddle/perf/profile/json.hpp"

namespace heddle::perf {

struct SolveTimes {
  Spread seconds;  ///< to plan and solve
  double plan_seconds = 0;
  std::int64_t iterations = 0;
};

struct RanksCase {
  std::string input;
  int threads = 0;  ///< of the one process, and of both ranks together
  SolveTimes alone;
  SolveTimes on_ranks;
  bool verified = true;
};

/// Where ranks cannot be started, it says why on standard error and returns no more cases.
std::vector<RanksCase> bench_ranks(const Arguments& arguments, Workers& workers);

std::string ranks_bench_report(const std::vector<RanksCase>& cases);
Json ranks_bench_json(const std::vector<RanksCase>& cases);

}  // namespace heddle::perf
