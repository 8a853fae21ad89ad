// The bytes of a file, whether it is plain, compressed (gzip, bzip2, xz, zstd) or packed in a tar or zip archive.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

struct archive;
struct gzFile_s;

namespace heddle::detail {

class InputFile {
 public:
  /// In an archive it reads the member that ends in `extension`. Of several it takes the one named like its folder, as
  /// in the SuiteSparse collection, whose other members are right-hand sides and coordinates.
  InputFile(const std::string& path, const std::string& extension);

  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;

  /// The name for messages: the path, and the member if there is one.
  const std::string& name() const { return name_; }

  /// Fills `buffer`, unless the file ends first; returns how many bytes it read.
  std::size_t read(char* buffer, std::size_t size);

 private:
  void open();
  int next_block();
  bool next_member(std::string& member);
  [[noreturn]] void fail() const;

  std::string path_;
  std::string name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> source_;
  std::vector<char> block_;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
  bool empty_ = false;
};

}  // namespace heddle::detail
