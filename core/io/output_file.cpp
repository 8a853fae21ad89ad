#include "heddle/core/io/output_file.hpp"

#include <cstring>
#include <filesystem>
#include <map>

#include <archive.h>
#include <archive_entry.h>

#include "heddle/core/error.hpp"

namespace heddle::detail {

OutputFile::OutputFile(const std::string& path) : archive_(archive_write_new(), archive_write_free) {
  const std::map<std::string, const char*> filters{{".gz", "gzip"}, {".bz2", "bzip2"}, {".xz", "xz"}, {".zst", "zstd"}};
  const auto filter = filters.find(std::filesystem::path(path).extension());
  if (filter != filters.end()) check(archive_write_add_filter_by_name(archive_.get(), filter->second) >= ARCHIVE_WARN);
  check(archive_write_set_format_raw(archive_.get()) == ARCHIVE_OK);
  archive_write_set_bytes_per_block(archive_.get(), 0);  // no padding
  check(archive_write_open_filename(archive_.get(), path.c_str()) == ARCHIVE_OK);
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(), archive_entry_free);
  archive_entry_set_filetype(entry.get(), AE_IFREG);
  check(archive_write_header(archive_.get(), entry.get()) == ARCHIVE_OK);
}

void OutputFile::write(std::string_view bytes) {
  if (!bytes.empty()) check(archive_write_data(archive_.get(), bytes.data(), bytes.size()) >= 0);
}

void OutputFile::close() { check(archive_write_close(archive_.get()) == ARCHIVE_OK); }

void OutputFile::check(bool succeeded) const {
  if (!succeeded) throw Error(std::string("cannot write the output: ") + std::strerror(archive_errno(archive_.get())));
}

}  // namespace heddle::detail
