// What simt reads of a program: its ELF file, its fat binaries, and PTX as far as decoded kernels.
#include "heddle/backends/simt/binary/fat_binary.hpp"
#include "heddle/backends/simt/fault.hpp"
#include "heddle/backends/simt/inspect.hpp"
#include "heddle/backends/simt/program.hpp"
#include "heddle/core/error.hpp"
#include "heddle/tests/fuzz/fuzz.hpp"

namespace heddle::fuzz {
namespace {

void ptx(const Input& input) {
  simt::Memory memory(1 << 20);
  try {
    simt::Program program({input.all()}, memory);
    for (const auto& [name, routine] : program.modules()[0].routines) {
      if (routine.is_kernel) program.kernel(name);
    }
    for (const auto& variable : program.modules()[0].variables) program.variable(variable.first);
  } catch (const simt::Fault& refusal) {
    throw InputError(refusal.what());
  }
}

void binary(const Input& input) {
  simt::why_untraceable(as_file(input.all()));
  for (const std::string_view binary : simt::split_fat_binaries(input.all())) {
    const std::vector<simt::DeviceImage> images = simt::images_in(binary);
    simt::choose_ptx(images, 70);
    for (const simt::DeviceImage& image : images) simt::register_counts({image}, image.architecture);
  }
}

}  // namespace

Targets targets() { return {{"ptx", ptx}, {"binary", binary}}; }

}  // namespace heddle::fuzz
