// A program that has device code registers it through __cudaRegisterFatBinary; if it does not import that function, it
// has a runtime of its own. One readable module is enough to let it start, as it may never launch from the others.
#include "heddle/backends/simt/inspect.hpp"

#include <algorithm>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "heddle/backends/simt/binary/elf.hpp"
#include "heddle/backends/simt/binary/fat_binary.hpp"

namespace heddle::simt {
namespace {

// Empty if the file cannot be mapped. Programs with device code run to hundreds of megabytes, of which little is read.
class MappedFile {
 public:
  explicit MappedFile(const std::string& path) {
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return;
    struct stat status {};
    if (::fstat(file, &status) == 0 && S_ISREG(status.st_mode)) {
      void* start = ::mmap(nullptr, status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
      if (start != MAP_FAILED) bytes_ = {static_cast<const char*>(start), static_cast<std::size_t>(status.st_size)};
    }
    ::close(file);
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() {
    if (!bytes_.empty()) ::munmap(const_cast<char*>(bytes_.data()), bytes_.size());
  }
  std::string_view bytes() const { return bytes_; }

 private:
  std::string_view bytes_;
};

bool imports_runtime(const Elf& program) {
  const std::vector<Elf::Symbol> symbols = program.symbols(".dynsym");
  return std::any_of(symbols.begin(), symbols.end(), [](const Elf::Symbol& symbol) {
    return !symbol.defined && symbol.name == "__cudaRegisterFatBinary";
  });
}

// The link step adds a module without kernels to every program, which says nothing about how it was compiled.
bool may_have_kernels(const DeviceImage& image) {
  return image.compressed || !register_counts({image}, image.architecture).empty();
}

const char* advice_on_code(const Elf& program) {
  bool compressed = false;
  bool machine_code = false;
  for (const char* section : {".nv_fatbin", "__nv_relfatbin"}) {
    for (const std::string_view binary : split_fat_binaries(program.section(section))) {
      for (const DeviceImage& image : images_in(binary)) {
        if (image.is_ptx && !image.compressed) return nullptr;
        compressed = compressed || image.is_ptx;
        machine_code = machine_code || may_have_kernels(image);
      }
    }
  }
  return compressed ? compressed_ptx_advice : machine_code ? missing_ptx_advice : nullptr;
}

}  // namespace

std::optional<std::string> why_untraceable(const std::string& program_path) {
  const MappedFile file(program_path);
  const Elf program(file.bytes());
  if (program.section(".nv_fatbin").empty()) return std::nullopt;
  std::string reasons;
  for (const char* advice : {imports_runtime(program) ? nullptr : static_runtime_advice, advice_on_code(program)}) {
    if (advice != nullptr) reasons += std::string(reasons.empty() ? " " : ". Also, ") + advice;
  }
  if (reasons.empty()) return std::nullopt;
  return program_path + " cannot be traced as it was built:" + reasons;
}

}  // namespace heddle::simt
