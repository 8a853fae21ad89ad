// The command line, checked.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "heddle/perf/cli/workers.hpp"

namespace heddle::perf {

struct Arguments {
  std::string command;
  Request request;  ///< for profile and trace, its inputs are the program and its arguments
  std::vector<std::string> backends;
  std::map<std::string, std::string> device_files;  ///< of the user's own devices, by backend
  std::vector<int> threads;
  bool json = false;
  bool quiet = false;
  bool quick = false;
  std::string output;
  std::string save;
  std::string report;
  std::string csv;
  std::string timeline;
  std::string dot;

  /// 0 leaves it to OpenMP.
  int one_thread_count() const { return threads.empty() ? 0 : threads[0]; }

  void choose_backend(Request& asked, const std::string& backend) const {
    asked.model.device_file = device_files.count(backend) != 0 ? device_files.at(backend) : "";
    asked.backend = backend;
  }
};

/// Nothing if it has answered --help or --version. Throws InputError for bad usage. A workload's own options and
/// variants come from its worker.
std::optional<Arguments> parse_arguments(const std::vector<std::string>& words, Workers& workers);

/// Every built-in backend's name.
std::vector<std::string> backend_names();

/// Fills in what the user left out, and checks the arguments against each other.
void complete_arguments(Arguments& arguments, const std::optional<WorkloadInfo>& workload);

}  // namespace heddle::perf
