// Reads the headers of a fat binary, and the attribute records that ptxas leaves in a cubin's .nv.info section.
#include "heddle/backends/simt/binary/fat_binary.hpp"

#include <tuple>

#include "heddle/backends/simt/binary/elf.hpp"

namespace heddle::simt {
namespace {

struct Header {
  std::uint32_t magic;
  std::uint16_t version, header_bytes;
  std::uint64_t bytes;
};
constexpr std::uint32_t header_magic = 0xba55ed50;

struct ImageHeader {
  std::uint16_t kind, version;
  std::uint32_t header_bytes;
  std::uint64_t bytes;
  std::uint32_t compressed_bytes, options, code_version, architecture;
};
constexpr std::uint16_t ptx_kind = 1, machine_code_kind = 2;

struct Attribute {
  std::uint8_t format, kind;
  std::uint16_t bytes;  // that follow, in the sized format; otherwise the value itself
};
constexpr std::uint8_t sized_format = 4, register_count_kind = 0x2f;

}  // namespace

const char* const static_runtime_advice =
    "the CUDA runtime is linked statically, so it cannot be replaced: link with `-cudart shared` (in CMake, set "
    "CMAKE_CUDA_RUNTIME_LIBRARY to Shared)";
const char* const compressed_ptx_advice =
    "the embedded PTX is compressed: compile every CUDA file, those of libraries too, with `--no-compress` (with "
    "nvcc 11, `-Xfatbin -compress=false`)";
const char* const missing_ptx_advice =
    "no PTX is embedded, only machine code: compile with `-arch=sm_XX` or `-gencode arch=compute_XX,code=compute_XX`, "
    "and with `--no-compress` (with nvcc 11, `-Xfatbin -compress=false`)";

std::string_view fat_binary_at(const void* start) {
  if (start == nullptr) return {};
  const auto header = read_at<Header>({static_cast<const char*>(start), sizeof(Header)}, 0);
  if (header.magic != header_magic) return {};
  return {static_cast<const char*>(start), header.header_bytes + header.bytes};
}

std::vector<std::string_view> split_fat_binaries(std::string_view section) {
  std::vector<std::string_view> binaries;
  while (!section.empty()) {
    const auto header = read_at<Header>(section, 0);
    const bool found =
        header.magic == header_magic && header.header_bytes >= sizeof header && header.bytes < section.size();
    if (found) binaries.push_back(section.substr(0, header.header_bytes + header.bytes));
    section = slice(section, found ? binaries.back().size() : 1);  // there may be padding between them
  }
  return binaries;
}

std::vector<DeviceImage> images_in(std::string_view fat_binary) {
  std::vector<DeviceImage> images;
  for (std::string_view rest = slice(fat_binary, read_at<Header>(fat_binary, 0).header_bytes);;) {
    const auto header = read_at<ImageHeader>(rest, 0);
    if (header.header_bytes < sizeof header) return images;
    rest = slice(rest, header.header_bytes);
    if (header.kind == ptx_kind || header.kind == machine_code_kind) {
      images.push_back({header.kind == ptx_kind, header.compressed_bytes != 0,
                        static_cast<int>(header.architecture & 0xffff), slice(rest, 0, header.bytes)});
    }
    rest = slice(rest, header.bytes);
  }
}

const DeviceImage* choose_ptx(const std::vector<DeviceImage>& images, int architecture) {
  const auto merit = [architecture](const DeviceImage& image) {
    return std::tuple(!image.compressed, image.architecture <= architecture ? image.architecture : -image.architecture);
  };
  const DeviceImage* best = nullptr;
  for (const DeviceImage& image : images) {
    if (image.is_ptx && (best == nullptr || merit(image) > merit(*best))) best = &image;
  }
  return best;
}

std::map<std::string_view, int> register_counts(const std::vector<DeviceImage>& images, int architecture) {
  std::map<std::string_view, int> counts;
  for (const DeviceImage& image : images) {
    if (image.is_ptx || image.compressed || image.architecture != architecture) continue;
    const Elf cubin(image.contents);
    const std::vector<Elf::Symbol> symbols = cubin.symbols(".symtab");
    for (std::string_view rest = cubin.section(".nv.info"); !rest.empty();) {
      const auto attribute = read_at<Attribute>(rest, 0);
      const auto symbol = read_at<std::uint32_t>(rest, 4);
      if (attribute.kind == register_count_kind && symbol < symbols.size()) {
        counts[symbols[symbol].name] = read_at<std::uint8_t>(rest, 8);
      }
      rest = slice(rest, sizeof attribute + (attribute.format == sized_format ? attribute.bytes : 0));
    }
  }
  return counts;
}

}  // namespace heddle::simt
