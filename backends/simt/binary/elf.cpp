// Walks the section table with the system's own declarations of the format.
#include "heddle/backends/simt/binary/elf.hpp"

#include <elf.h>

namespace heddle::simt {

Elf::Elf(std::string_view image) {
  const auto header = read_at<Elf64_Ehdr>(image, 0);
  if (image.substr(0, SELFMAG) != ELFMAG || header.e_ident[EI_CLASS] != ELFCLASS64) return;
  const std::string_view table = slice(image, header.e_shoff);
  const auto entry = [table](std::size_t index) { return read_at<Elf64_Shdr>(table, index * sizeof(Elf64_Shdr)); };
  const auto contents = [image](const Elf64_Shdr& section) {
    return section.sh_type == SHT_NOBITS ? std::string_view() : slice(image, section.sh_offset, section.sh_size);
  };
  const std::string_view names = contents(entry(header.e_shstrndx));
  for (std::size_t index = 0; index < header.e_shnum; ++index) {
    const Elf64_Shdr section = entry(index);
    sections_.push_back({up_to_null(slice(names, section.sh_name)), contents(section), section.sh_link});
  }
}

const Elf::Section* Elf::find(std::string_view name) const {
  for (const Section& section : sections_) {
    if (section.name == name) return &section;
  }
  return nullptr;
}

std::string_view Elf::section(std::string_view name) const {
  const Section* found = find(name);
  return found == nullptr ? std::string_view() : found->bytes;
}

std::vector<Elf::Symbol> Elf::symbols(std::string_view table) const {
  std::vector<Symbol> symbols;
  const Section* found = find(table);
  if (found == nullptr || found->link >= sections_.size()) return symbols;
  for (std::size_t offset = 0; offset < found->bytes.size(); offset += sizeof(Elf64_Sym)) {
    const auto symbol = read_at<Elf64_Sym>(found->bytes, offset);
    symbols.push_back({up_to_null(slice(sections_[found->link].bytes, symbol.st_name)), symbol.st_shndx != SHN_UNDEF});
  }
  return symbols;
}

}  // namespace heddle::simt
