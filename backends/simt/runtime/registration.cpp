// The calls that nvcc's generated code makes before main, to tie host stubs and variables to their names in the PTX.
// They only take notes, so that a program with thousands of kernels starts at once.
#include "heddle/backends/simt/runtime/runtime.hpp"

namespace heddle::simt {
namespace {

// As in the toolkit's fatbinary_section.h.
struct Wrapper {
  int magic, version;
  const void* fat_binary;
  const void* const* linked_parts;  // ends with null; only in a wrapper that nvlink made
};
constexpr int linked_version = 2;

Binary* binary_of(void** handle) { return reinterpret_cast<Binary*>(handle); }

template <class Table>
void forget(Table& table, const Binary* binary) {
  for (auto entry = table.begin(); entry != table.end();) {
    entry = entry->second.binary == binary ? table.erase(entry) : std::next(entry);
  }
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's

HEDDLE_ENTRY void** __cudaRegisterFatBinary(const Wrapper* wrapper) {
  return with_lock([&](Runtime& runtime) {
    Binary& binary = runtime.binaries.emplace_back();
    const auto add_ptx = [&](const std::vector<DeviceImage>& images) {
      if (const DeviceImage* ptx = choose_ptx(images, runtime.machine.device.architecture)) binary.ptx.push_back(*ptx);
    };
    binary.images = images_in(fat_binary_at(wrapper->fat_binary));
    add_ptx(binary.images);
    if (wrapper->version == linked_version && wrapper->linked_parts != nullptr) {
      for (const void* const* part = wrapper->linked_parts; *part != nullptr; ++part)
        add_ptx(images_in(fat_binary_at(*part)));
    }
    return reinterpret_cast<void**>(&binary);
  });
}

HEDDLE_ENTRY void __cudaRegisterFatBinaryEnd(void**) {}

// The record stays, for the architecture in reports that are written after this, and for managed variables that the
// program's destructors may still read.
HEDDLE_ENTRY void __cudaUnregisterFatBinary(void** handle) {
  with_lock([&](Runtime& runtime) {
    forget(runtime.kernels, binary_of(handle));
    forget(runtime.variables, binary_of(handle));
    binary_of(handle)->registered = false;
  });
}

HEDDLE_ENTRY void __cudaRegisterFunction(void** handle, const void* stub, const char*, const char* name) {
  with_lock([&](Runtime& runtime) { runtime.kernels.try_emplace(stub, RegisteredKernel{binary_of(handle), name}); });
}

HEDDLE_ENTRY void __cudaRegisterVar(void** handle, const void* variable, const char*, const char* name) {
  with_lock([&](Runtime& runtime) {
    runtime.variables.try_emplace(variable, RegisteredVariable{binary_of(handle), name});
  });
}

HEDDLE_ENTRY void __cudaRegisterManagedVar(void** handle, void** pointer, const char*, const char* name) {
  with_lock([&](Runtime& runtime) { *pointer = runtime.program_of(*binary_of(handle), name).variable(name).host; });
}

HEDDLE_ENTRY char __cudaInitModule(void**) { return 1; }

HEDDLE_ENTRY void __cudaRegisterTexture(void** handle, const void* reference, const char* name, const char*, int,
                                        int normalized_values) {
  with_lock([&](Runtime& runtime) {
    runtime.variables.try_emplace(reference, RegisteredVariable{binary_of(handle), name, normalized_values != 0});
  });
}

// Declaring a surface does no harm; binding it or reading it stops the run.
HEDDLE_ENTRY void __cudaRegisterSurface() {}

// NOLINTEND(bugprone-reserved-identifier)

}  // namespace heddle::simt
