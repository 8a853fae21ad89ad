// What the command asks of a worker and hears back. Both go through files in memory that the worker inherits, so
// whatever a worker has reported survives its crash, and nothing that it prints can be mistaken for a reply.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "heddle/perf/profile.hpp"

namespace heddle::perf {

struct Request {
  std::string action;  ///< describe, run, generate or bench
  std::string workload;
  std::vector<std::string> inputs;
  std::map<std::string, std::string> options;  ///< the workload's own, by flag
  std::string backend;
  std::vector<std::string> variants;
  std::string precision;
  int repeat = 0;  ///< 0 leaves it to the timer
  std::uint64_t seed = 1;
  bool shuffle = false;  ///< whether the seed also shuffles the order of warps under simt
  std::string output;
  bool measure_bandwidth = false;
  bool standard_inputs = true;  ///< whether a benchmark runs its own inputs too

  bool emulated() const { return backend.rfind("simt:", 0) == 0; }
};

struct OptionInfo {
  std::string flag;
  std::string value;  ///< FILE, N, or choices parted by |
  std::string help;
};

struct WorkloadInfo {
  std::string name;
  std::string summary;
  std::vector<std::string> inputs;
  std::vector<OptionInfo> options;
  std::vector<std::string> variants;
  std::string default_variant;
  std::vector<std::string> compared_variants;  ///< what compare runs unless told; the first is the baseline
  std::string default_precision;
  std::vector<std::vector<std::string>> generators;  ///< the form and summary of each that suits it
};

struct Replies {
  std::vector<WorkloadInfo> workloads;
  std::vector<Run> runs;
  std::vector<BenchCase> cases;
  bool loaded = false;                     ///< whether the input had been read
  std::optional<std::string> input_error;  ///< the user's to fix
  std::optional<std::string> failure;
};

/// A run that has not happened yet, with what the request says of it.
Run blank_run(const Request& request, const std::string& variant);

void write_request(int descriptor, const Request& request);
Request read_request(int descriptor);

/// Appends to what the worker has said.
void write_replies(int descriptor, const Replies& replies);
Replies read_replies(int descriptor);

/// Counts from the JSON text that the simt library gives.
Counts parse_counts(const std::string& text);

}  // namespace heddle::perf
