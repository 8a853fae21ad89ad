// Reads the sections and symbols of a 64-bit little-endian ELF image: a host program, or a cubin. The bytes may be
// anything; whatever does not fit reads as absent.
#pragma once

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

namespace heddle::simt {

inline std::string_view slice(std::string_view bytes, std::uint64_t offset, std::uint64_t size = UINT64_MAX) {
  return offset > bytes.size() ? std::string_view() : bytes.substr(offset, size);
}

// Zero if it lies beyond the end.
template <class T>
T read_at(std::string_view bytes, std::uint64_t offset) {
  T value{};
  if (slice(bytes, offset).size() >= sizeof value) std::memcpy(&value, bytes.data() + offset, sizeof value);
  return value;
}

inline std::string_view up_to_null(std::string_view bytes) { return bytes.substr(0, bytes.find('\0')); }

class Elf {
 public:
  struct Symbol {
    std::string_view name;
    bool defined;
  };

  explicit Elf(std::string_view image);

  std::string_view section(std::string_view name) const;
  // In the order of the table, which is .symtab or .dynsym.
  std::vector<Symbol> symbols(std::string_view table) const;

 private:
  struct Section {
    std::string_view name, bytes;
    std::uint32_t link;
  };
  const Section* find(std::string_view name) const;

  std::vector<Section> sections_;
};

}  // namespace heddle::simt
