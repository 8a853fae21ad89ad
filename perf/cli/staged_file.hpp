// An output that appears whole or not at all: it is written beside its place and then renamed.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace heddle::perf {

class StagedFile {
 public:
  /// Throws InputError at once if the place cannot be written or is one of `inputs`. With no path it does nothing.
  StagedFile(const std::string& path, const std::vector<std::string>& inputs);
  ~StagedFile();
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;

  /// Where to write. It ends as the final name does; for a pipe or a device it is that itself.
  std::string path() const { return staged_.empty() ? place_ : staged_; }

  void commit();
  /// Writes and commits.
  void save(const std::string& text);

 private:
  std::filesystem::path place_;
  std::filesystem::path staged_;
};

}  // namespace heddle::perf
