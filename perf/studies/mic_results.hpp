// What the MiC study finds of each kernel and program, and what it makes of that.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "heddle/perf/profile.hpp"

namespace heddle::perf {

struct StudiedKernel {
  std::string name;
  bool is_default = false;  ///< whether it is part of one of Heddle's default variants
  Mic gpu;
  std::optional<Mic> host;
  std::uint64_t sectors = 0;
};

struct MicResults {
  std::vector<StudiedKernel> kernels;
  std::vector<Mic> programs;
};

/// Some kernels or programs that are judged together.
struct MicSide {
  std::string name;
  std::vector<const Mic*> members;
};

/// The GPU's kernels, their host builds and the ordinary programs. Any may be empty.
std::array<MicSide, 3> sides_of(const MicResults& results);

/// Where a side's instructions are executed: outside loops, or by the mean trips of their innermost loop.
inline constexpr std::array trip_classes{"no loop", "under 2 trips", "2 to 8", "8 to 64", "64 or more"};
std::array<double, trip_classes.size()> shares_by_trips(const MicSide& side);

/// One of the figures by which kernels are alike.
struct MicFeature {
  std::string name;
  bool logarithmic;
  std::function<double(const Mic&)> of;
};

const std::vector<MicFeature>& mic_features();
double share_of(const Mic& mic, InstructionClass first, InstructionClass last);
/// Of the lane-instructions that a kernel's threads ran or sat out, those that they sat out.
double idle_share(const Mic& mic);
double median_over(const std::vector<const Mic*>& members, const std::function<double(const Mic&)>& figure);

struct KernelGroup {
  std::vector<std::size_t> kernels;
  std::string traits;  ///< in words: the two features in which it stands out most
};

/// The largest first. Ward's method, on the features' standard scores.
std::vector<KernelGroup> group_kernels(const std::vector<StudiedKernel>& kernels, std::size_t groups);

std::vector<Chart> mic_charts(const MicResults& results, const std::vector<KernelGroup>& groups);
std::vector<Finding> mic_findings(const MicResults& results);

}  // namespace heddle::perf
