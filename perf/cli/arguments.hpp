// The command line, checked.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heddle/perf/cli/workers.hpp"

namespace heddle::perf {

struct Arguments {
  std::string command;
  Request request;  ///< for trace, its inputs are the program and its arguments
  std::vector<std::string> backends;
  int threads = 0;
  bool json = false;
  bool quiet = false;
  std::string output;
  std::string save;
};

/// Nothing if it has answered --help or --version. Throws InputError for bad usage. A workload's own options and
/// variants come from its worker.
std::optional<Arguments> parse_arguments(const std::vector<std::string>& words, Workers& workers);

/// Every backend's name.
std::vector<std::string> backend_names();

}  // namespace heddle::perf
