// What counts a CPU's work between a kernel's start and its end, on all the threads of the process.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace heddle::perf {

/// In the order of CpuKernel's fields.
enum class Counter { cycles, instructions, branches, branch_misses, data_accesses, l1_misses, last_level_misses };
constexpr std::size_t counter_kinds = 7;
using Counters = std::array<double, counter_kinds>;

struct Reading {
  Counters counts{};
  Counters shares{};  ///< of the interval in which each counter ran; 0 for one that the probe lacks
};

class Probe {
 public:
  virtual ~Probe() = default;
  virtual const char* name() const = 0;
  /// Whether the kernels' times matter too, so that only as many launches are counted as costs them little.
  virtual bool must_be_cheap() const = 0;
  virtual void start() = 0;
  virtual Reading stop() = 0;
};

/// An event as perf_event_open names it.
struct PerfEvent {
  Counter counter;
  std::uint32_t type;
  std::uint64_t config;
};

std::vector<PerfEvent> hardware_events();

/// Counts those events that the system allows. Null if it allows none.
std::unique_ptr<Probe> perf_event_probe(const std::vector<PerfEvent>& events = hardware_events());

/// Turns Callgrind's instrumentation on, and takes the dumps that it writes to `folder`/callgrind.PID.
std::unique_ptr<Probe> callgrind_probe(const std::string& folder);

/// Called with a kernel's label as it begins, and with null as it ends. Has Callgrind dump what ran between the two,
/// under that label, for MiC.
void mark_kernel(const char* label);

/// The variables by which the command tells a process where to leave its files, and which tool it runs under.
constexpr const char* folder_variable = "HEDDLE_PROFILE_FOLDER";
constexpr const char* counters_variable = "HEDDLE_PROFILE_COUNTERS";

}  // namespace heddle::perf
