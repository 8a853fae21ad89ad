// What the ranks of a distributed run each held, sent and waited for. Sizes and traffic are counted, times measured.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace heddle::perf {

/// Traffic and times are those of one run of the kernel; a time is the median of the rank's samples.
struct RankFigures {
  std::string machine;
  int threads = 0;         ///< on the host
  std::optional<int> gpu;  ///< its number on that machine
  std::int64_t rows = 0;
  std::int64_t entries = 0;
  std::int64_t halo_entries = 0;  ///< those in other ranks' columns
  int neighbors = 0;
  std::int64_t messages = 0;  ///< sent
  std::int64_t bytes_sent = 0;
  std::int64_t bytes_received = 0;
  std::int64_t reductions = 0;
  std::optional<double> work_seconds;  ///< outside MPI
  std::optional<double> halo_seconds;
  std::optional<double> reduction_seconds;
  std::optional<std::uint64_t> warp_instructions;  ///< under simt
  std::uint64_t peak_bytes = 0;                    ///< of the process's resident memory, loading included
};

/// The seconds that the ranks spent in one kernel or region, in the run that explains the others.
struct PartOverRanks {
  std::string name;
  double least = 0;
  double mean = 0;
  double most = 0;
  int slowest = 0;
};

struct Ranks {
  std::string division;  ///< entries, or partition
  bool gpu_aware = false;
  std::vector<RankFigures> each;
  std::vector<PartOverRanks> parts;

  /// The greatest of a figure over its mean, so 1 is even.
  template <class Figure>
  double imbalance(const Figure& figure_of) const {
    double most = 0;
    double sum = 0;
    for (const RankFigures& rank : each) {
      most = std::max(most, static_cast<double>(figure_of(rank)));
      sum += static_cast<double>(figure_of(rank));
    }
    return sum > 0 ? most * static_cast<double>(each.size()) / sum : 1;
  }

  double entry_imbalance() const {
    return imbalance([](const RankFigures& rank) { return rank.entries; });
  }

  std::optional<double> work_imbalance() const {
    if (each.empty() || !each[0].work_seconds) return std::nullopt;
    return imbalance([](const RankFigures& rank) { return rank.work_seconds.value_or(0); });
  }
};

}  // namespace heddle::perf
