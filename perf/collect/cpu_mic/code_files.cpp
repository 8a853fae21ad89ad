#include <cstring>
#include <fstream>

#include <elf.h>

#include "heddle/perf/collect/cpu_mic/characterize.hpp"

namespace heddle::perf {

CodeFiles::Segments CodeFiles::segments_of(const std::string& path) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const auto file_size = static_cast<std::uint64_t>(file.tellg());
  const auto read = [&](void* to, std::uint64_t offset, std::uint64_t size) {
    return file.seekg(static_cast<std::streamoff>(offset)).read(static_cast<char*>(to), size).good();
  };
  Elf64_Ehdr header{};
  if (!read(&header, 0, sizeof header) || std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0) return {};
  if (header.e_ident[EI_CLASS] != ELFCLASS64) return {};
  Segments segments;
  for (std::uint64_t index = 0; index < header.e_phnum; ++index) {
    Elf64_Phdr segment{};
    if (!read(&segment, header.e_phoff + index * header.e_phentsize, sizeof segment)) return {};
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0 || segment.p_filesz > file_size) continue;
    std::string& bytes = segments[segment.p_vaddr] = std::string(segment.p_filesz, '\0');
    if (!read(bytes.data(), segment.p_offset, bytes.size())) return {};
  }
  return segments;
}

std::string_view CodeFiles::bytes_at(const std::string& path, std::uint64_t address) {
  const auto [file, is_new] = files_.try_emplace(path);
  if (is_new) file->second = segments_of(path);
  const auto segment = file->second.lower_bound(address);
  if (segment == file->second.end() || address - segment->first >= segment->second.size()) return {};
  return std::string_view(segment->second).substr(address - segment->first);
}

}  // namespace heddle::perf
