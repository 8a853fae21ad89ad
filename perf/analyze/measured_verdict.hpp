// What holds back work that ran on a real backend, judged from its time and whatever else was collected.
#pragma once

#include <optional>

#include "heddle/perf/analyze/analysis.hpp"

namespace heddle::perf {

/// One kernel's launches, or a whole run.
struct MeasuredWork {
  double seconds = 0;
  std::uint64_t launches = 0;
  std::uint64_t waits = 0;  ///< times that the host waits for a GPU
  std::uint64_t copies = 0;
  double copy_share = 0;  ///< of the time
  double flops = 0;       ///< zero where unknown, as are the bytes
  double bytes = 0;
  std::optional<CpuKernel> counters;
  std::optional<NsightKernel> nsight;
  std::optional<double> speedup;  ///< over the same work on one thread
};

Verdict judge_measured(const MeasuredWork& work, const Run& run);

/// For a distributed run as a whole, if much of its time is spent in MPI.
std::optional<Verdict> judge_ranks(const Run& run);

std::optional<RooflinePoint> measured_roofline(const MeasuredWork& work, const Run& run);

}  // namespace heddle::perf
