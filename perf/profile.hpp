// What collectors find and reports show. Times are measured; Counts are counted from executed PTX, never measured on a
// GPU. docs/profiles.md gives the stored form, whose fields may be added to but never renamed or removed.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "heddle/perf/profile/activity.hpp"
#include "heddle/perf/profile/counts.hpp"
#include "heddle/perf/profile/ranks.hpp"
#include "heddle/perf/profile/study.hpp"

namespace heddle::perf {

constexpr int profile_schema = 1;

inline bool is_emulated(const std::string& backend) { return backend.rfind("simt:", 0) == 0; }

/// Seconds for one run of the kernel alone, over `samples` timings of `batch` runs each.
struct Spread {
  double median = 0;
  double min = 0;
  double max = 0;
  int samples = 0;
  int batch = 1;
};

struct Seconds {
  Spread kernel;
  double load = 0;
  double plan = 0;
  std::optional<double> transfer{};  ///< on a GPU: the input to the device, and the output back
};

/// Where a run took place.
struct Platform {
  std::string device;
  int threads = 0;  ///< on a GPU, the warps that it keeps resident
  std::uint64_t cache_bytes = 0;
  std::optional<double> bandwidth;  ///< bytes a second, read from memory by this backend in this run
  std::string heddle;
  std::string kokkos;
  std::string compiler;
  std::optional<Ceilings> ceilings{};
  std::optional<std::string> machine{};  ///< the host's name
  std::optional<std::string> date{};     ///< in UTC, as ISO 8601 writes it
};

using ResultValue = std::variant<bool, std::int64_t, double, std::string>;
using Result = std::vector<std::pair<std::string, ResultValue>>;

/// One variant of one workload on one backend.
struct Run {
  std::string workload;
  std::vector<std::string> inputs;
  std::vector<std::pair<std::string, std::string>> options;
  std::string backend;
  std::string variant;
  std::string precision;
  std::uint64_t seed = 0;
  std::string problem;                ///< the input, in words
  std::optional<std::string> chosen;  ///< the variant that ran, which a default picks
  std::string explanation;            ///< what the plan chose, and why
  Platform platform;
  std::optional<std::string> declined;
  std::optional<std::string> failed;
  std::optional<bool> verified;
  std::string mismatch;  ///< the first wrong value, if not verified
  Result result;
  double flops = 0;
  double bytes = 0;  ///< that the variant must move
  std::optional<Seconds> seconds;
  std::optional<Counts> counts;
  std::optional<Counts> set_up;      ///< under simt: what planning, and moving the input and the output, executed
  std::optional<Activity> activity;  ///< from a run apart from the timed ones
  std::optional<CpuCounters> counters;
  std::optional<std::vector<NsightKernel>> nsight;
  std::optional<std::vector<Mic>> mic;  ///< for each kernel: from simt, or from a run of its own under Callgrind
  std::optional<Ranks> ranks;           ///< under MPI
  std::optional<std::string> source;    ///< the saved profile that it came from, where several are shown together

  bool emulated() const { return is_emulated(backend); }
  bool explained() const { return activity || (counts && counts->model); }
  bool sound() const { return !failed && verified.value_or(true); }
};

struct PeerTime {
  std::string name;
  std::string version;
  std::string path;  ///< the fastest of the ways that were tried
  Spread seconds;
  double plan_seconds = 0;
  bool verified = false;
  std::optional<double> quality{};
};

/// One input of a benchmark: Heddle's default variant beside its peers.
struct BenchCase {
  std::string workload;
  std::string input;
  std::string backend;
  std::string precision;
  std::string problem;
  std::string variant;  ///< what the default chose
  Platform platform;
  bool standard = false;  ///< one of the benchmark's own large inputs
  bool verified = false;
  Spread seconds;
  double plan_seconds = 0;
  double bytes = 0;
  double input_bytes = 0;
  std::optional<double> plan_peak_bytes;  ///< the most host memory that planning added
  std::vector<PeerTime> peers;
  std::optional<std::string> quality_name;  ///< where many answers are right, what tells them apart, such as colors
  std::optional<double> quality;
};

struct Profile {
  std::vector<Run> runs;
  std::vector<BenchCase> cases{};
  std::optional<Study> study{};
};

}  // namespace heddle::perf
