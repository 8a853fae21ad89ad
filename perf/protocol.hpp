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

/// How the simt library models a device.
struct ModelOptions {
  std::string device_file;            ///< a device of the user's own, in JSON
  std::string warp_order = "greedy";  ///< or round-robin
  double cache_scale = 1;             ///< of L1 and L2, for an input that was scaled down
  double device_scale = 1;            ///< of the multiprocessors and every rate, likewise
  double l1_scale = 1;                ///< of one level alone, for a sweep
  double l2_scale = 1;
  bool keep_hot = false;  ///< whether L2 keeps what the trial names as hot
};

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

  bool explain = false;  ///< whether to collect what tells why: ceilings, activity and counters, or the device's model
  bool mic = false;      ///< whether to characterize each kernel's instructions, basic blocks and threads
  std::string counters;  ///< callgrind or nsight, if the worker runs under one
  ModelOptions model;
  std::string python;  ///< the interpreter that has a benchmark's peers; empty if there is none

  bool emulated() const { return is_emulated(backend); }
  bool has(const std::string& flag) const { return options.count(flag) != 0; }
  std::string option(const std::string& flag, const std::string& otherwise = "") const {
    return has(flag) ? options.at(flag) : otherwise;
  }
};

struct OptionInfo {
  std::string flag;
  /// N (from 1), COUNT (from 0), NUMBER (finite), choices parted by |, empty for a switch, or any other word for text
  std::string value;
  std::string help;
};

struct WorkloadInfo {
  std::string name;
  std::string summary;
  std::vector<std::string> inputs;  ///< one in brackets may be left out, as may those after it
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
