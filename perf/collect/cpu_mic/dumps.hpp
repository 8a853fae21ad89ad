// The dumps that processes under Callgrind leave in a folder: one for each launch of a kernel, or one at a program's
// end.
#pragma once

#include <future>
#include <map>
#include <string>
#include <vector>

#include "heddle/perf/collect/cpu_mic/executed.hpp"
#include "heddle/perf/profile/mic.hpp"

namespace heddle::perf {

/// Adds up the dumps and removes them as they come, so that a million launches do not fill the disk.
class DumpFolder {
 public:
  explicit DumpFolder(std::string folder);
  ~DumpFolder();
  DumpFolder(const DumpFolder&) = delete;
  DumpFolder& operator=(const DumpFolder&) = delete;

  /// These are for when the processes have ended. Kernels are in the order of their first launches. A process that
  /// marks kernels leaves no figures of its whole.
  std::vector<Mic> kernels(std::vector<std::string>& warnings);
  std::vector<Mic> programs(std::vector<std::string>& warnings);

 private:
  struct Sums {
    Names names;
    std::map<std::uint32_t, Executed> of;

    std::vector<Mic> characterized(std::vector<std::string>& warnings) const;
  };

  void take_the_rest();
  void take_dumps(bool last_too);
  void take(const std::string& path, bool at_exit);

  std::string folder_;
  Sums kernels_, programs_;
  std::promise<void> ended_;
  std::future<void> reader_;
};

}  // namespace heddle::perf
