// Words that the terminal, the flow graph and the CSV file share for MiC's figures.
#pragma once

#include <filesystem>

#include "heddle/perf/analyze/figures.hpp"
#include "heddle/perf/analyze/quotients.hpp"
#include "heddle/perf/profile/mic.hpp"

namespace heddle::perf {

/// Exact up to five digits, and then as in 1.05M.
inline std::string compact(std::uint64_t count) {
  const auto value = static_cast<double>(count);
  if (value >= 0.9995e9) return figure(value / 1e9) + "G";
  if (value >= 0.9995e6) return figure(value / 1e6) + "M";
  return value >= 1e5 ? figure(value / 1e3) + "k" : grouped(count);
}

inline std::string range_text(std::uint64_t least, std::uint64_t most) {
  return least == most ? compact(least) : compact(least) + "-" + compact(most);
}

inline std::string block_name(std::uint32_t block) { return "B" + std::to_string(block); }

/// The file's name without its folder, and the line's number.
inline std::string line_name(const MicLine& line) {
  return fmt::format("{}:{}", std::filesystem::path(line.file).filename().string(), line.line);
}

/// All that a kernel's warps could have executed: each instruction on 32 lanes.
inline double lane_slots(const Mic& mic) { return 32 * static_cast<double>(mic.warp_instructions); }

}  // namespace heddle::perf
