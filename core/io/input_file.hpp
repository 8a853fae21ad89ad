// The bytes of a file, whether it is plain, compressed (gzip, bzip2, xz, zstd) or packed in a tar or zip archive.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

struct archive;

namespace heddle::detail {

class InputFile {
 public:
  /// In an archive it reads the member that ends in `extension`. Of several it takes the one named like its folder, as
  /// in the SuiteSparse collection, whose other members are right-hand sides and coordinates.
  InputFile(const std::string& path, const std::string& extension);

  /// The name for messages: the path, and the member if there is one.
  const std::string& name() const { return name_; }

  /// Fills `buffer`, unless the file ends first; returns how many bytes it read.
  std::size_t read(char* buffer, std::size_t size);

 private:
  void open();
  bool next_member(std::string& member);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string name_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool empty_ = false;
};

}  // namespace heddle::detail
