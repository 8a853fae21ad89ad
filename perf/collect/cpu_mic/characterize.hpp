// MiC's instruction and block levels for a CPU: Callgrind tells what ran, and the programs' files what it was.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "heddle/perf/collect/cpu_mic/executed.hpp"
#include "heddle/perf/profile/mic.hpp"

namespace heddle::perf {

/// The code in ELF programs and libraries, each of which is read once.
class CodeFiles {
 public:
  /// From the address to its segment's end. Empty if the file cannot be read, or has no code there.
  std::string_view bytes_at(const std::string& path, std::uint64_t address);

 private:
  using Segments = std::map<std::uint64_t, std::string, std::greater<>>;
  static Segments segments_of(const std::string& path);

  std::map<std::string, Segments> files_;
};

/// Instructions that cannot be decoded are left out, with a warning if they matter. A large program keeps its summary,
/// its Pareto curve and its loops, but not its blocks.
Mic characterize(const std::string& name, const Executed& executed, CodeFiles& code,
                 std::vector<std::string>& warnings);

}  // namespace heddle::perf
