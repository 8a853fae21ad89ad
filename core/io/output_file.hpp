// Writes a file, compressed if its name ends in .gz, .bz2, .xz or .zst.
#pragma once

#include <memory>
#include <string>
#include <string_view>

struct archive;

namespace heddle::detail {

class OutputFile {
 public:
  /// Throws Error, as the other calls do, with the system's reason.
  explicit OutputFile(const std::string& path);
  void write(std::string_view bytes);
  /// The file is complete only once this has returned.
  void close();

 private:
  void check(bool succeeded) const;

  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

}  // namespace heddle::detail
