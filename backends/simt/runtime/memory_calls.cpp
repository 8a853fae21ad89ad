// Allocation, and what a program may ask about a pointer. Running out of memory is an error code, as programs probe for
// it; freeing what was not allocated is a fault, as few check.
#include "heddle/backends/simt/runtime/runtime.hpp"

namespace heddle::simt {
namespace {

constexpr std::size_t pitch_alignment = 512;

struct PointerAttributes {
  enum Kind : int { unregistered, host, device, managed };
  Kind kind;
  int device_number;
  const void* on_device;
  const void* on_host;
};

Allocation* find(Runtime& runtime, const void* pointer) {
  return runtime.machine.memory.find(reinterpret_cast<std::uint64_t>(pointer));
}

Status allocate(void** pointer, std::size_t bytes, MemoryKind kind, unsigned flags = 0) {
  return enter([&](Runtime& runtime) {
    if (answer(pointer, nullptr) != success) return invalid_value;
    if (bytes == 0) return success;
    Allocation* allocation = runtime.machine.memory.allocate(bytes, kind);
    if (allocation == nullptr) return out_of_memory;
    allocation->host_flags = flags;
    return answer(pointer, reinterpret_cast<void*>(allocation->begin));
  });
}

Status release(const char* call, void* pointer, bool pinned) {
  return enter([&](Runtime& runtime) {
    if (pointer == nullptr) return success;
    const auto address = reinterpret_cast<std::uint64_t>(pointer);
    Allocation* allocation = find(runtime, pointer);
    // A program's destructors may free what cudaDeviceReset has taken already; CUDA only returns an error.
    if (allocation == nullptr && runtime.was_reset) return invalid_value;
    if (allocation == nullptr || allocation->begin != address || !allocation->variable.empty() || allocation->in_heap ||
        (pinned ? allocation->kind != MemoryKind::pinned : allocation->on_host())) {
      throw Fault(concatenate(call, " of ", hexadecimal(address), ", which is not its to free; it lies ",
                              runtime.machine.memory.describe(address)));
    }
    runtime.machine.memory.release(*allocation);
    return success;
  });
}

Status check_managed(const void* pointer) {
  return enter([&](Runtime& runtime) {
    const Allocation* allocation = find(runtime, pointer);
    return allocation != nullptr && allocation->kind == MemoryKind::managed ? success : invalid_value;
  });
}

}  // namespace

HEDDLE_ENTRY Status cudaMalloc(void** pointer, std::size_t bytes) {
  return allocate(pointer, bytes, MemoryKind::device);
}
HEDDLE_ENTRY Status cudaMallocAsync(void** pointer, std::size_t bytes, void*) {
  return allocate(pointer, bytes, MemoryKind::device);
}
HEDDLE_ENTRY Status cudaMallocManaged(void** pointer, std::size_t bytes, unsigned) {
  return allocate(pointer, bytes, MemoryKind::managed);
}
HEDDLE_ENTRY Status cudaMallocHost(void** pointer, std::size_t bytes) {
  return allocate(pointer, bytes, MemoryKind::pinned);
}
HEDDLE_ENTRY Status cudaHostAlloc(void** pointer, std::size_t bytes, unsigned flags) {
  return allocate(pointer, bytes, MemoryKind::pinned, flags);
}

HEDDLE_ENTRY Status cudaMallocPitch(void** pointer, std::size_t* pitch, std::size_t width, std::size_t height) {
  if (answer(pitch, round_up(width, pitch_alignment)) != success) return last_error() = invalid_value;
  std::size_t bytes = 0;
  if (*pitch < width || __builtin_mul_overflow(*pitch, height, &bytes)) bytes = SIZE_MAX;
  return allocate(pointer, bytes, MemoryKind::device);
}

HEDDLE_ENTRY Status cudaMalloc3D(PitchedPointer* result, Volume volume) {
  std::size_t rows = 0;
  if (__builtin_mul_overflow(volume.height, volume.depth, &rows)) rows = SIZE_MAX;
  if (answer(result, PitchedPointer{nullptr, 0, volume.width, volume.height}) != success)
    return last_error() = invalid_value;
  return cudaMallocPitch(const_cast<void**>(&result->pointer), &result->pitch, volume.width, rows);
}

HEDDLE_ENTRY Status cudaFree(void* pointer) { return release("cudaFree", pointer, false); }
HEDDLE_ENTRY Status cudaFreeAsync(void* pointer, void*) { return release("cudaFreeAsync", pointer, false); }
HEDDLE_ENTRY Status cudaFreeHost(void* pointer) { return release("cudaFreeHost", pointer, true); }

HEDDLE_ENTRY Status cudaHostRegister(void* pointer, std::size_t bytes, unsigned flags) {
  return enter([&](Runtime& runtime) {
    if (pointer == nullptr || bytes == 0 || is_device_address(reinterpret_cast<std::uint64_t>(pointer)))
      return invalid_value;
    Allocation* allocation = runtime.machine.memory.adopt(pointer, bytes);
    if (allocation == nullptr) return already_registered;
    allocation->host_flags = flags;
    return success;
  });
}

HEDDLE_ENTRY Status cudaHostUnregister(void* pointer) {
  return enter([&](Runtime& runtime) {
    Allocation* allocation = find(runtime, pointer);
    if (allocation == nullptr || allocation->kind != MemoryKind::registered || allocation->host != pointer)
      return not_registered;
    runtime.machine.memory.release(*allocation);
    return success;
  });
}

HEDDLE_ENTRY Status cudaHostGetDevicePointer(void** on_device, void* pointer, unsigned) {
  return enter([&](Runtime& runtime) {
    const Allocation* allocation = find(runtime, pointer);
    return allocation != nullptr && allocation->on_host() ? answer(on_device, pointer) : invalid_value;
  });
}

HEDDLE_ENTRY Status cudaHostGetFlags(unsigned* flags, void* pointer) {
  return enter([&](Runtime& runtime) {
    const Allocation* allocation = find(runtime, pointer);
    return allocation != nullptr && allocation->on_host() ? answer(flags, allocation->host_flags) : invalid_value;
  });
}

HEDDLE_ENTRY Status cudaPointerGetAttributes(PointerAttributes* attributes, const void* pointer) {
  return enter([&](Runtime& runtime) {
    constexpr int no_device = -2;
    const Allocation* allocation = find(runtime, pointer);
    if (allocation == nullptr)
      return answer(attributes, PointerAttributes{PointerAttributes::unregistered, no_device, nullptr, pointer});
    if (is_device_address(allocation->begin))
      return answer(attributes, PointerAttributes{PointerAttributes::device, 0, pointer, nullptr});
    return answer(attributes,
                  PointerAttributes{allocation->on_host() ? PointerAttributes::host : PointerAttributes::managed, 0,
                                    pointer, pointer});
  });
}

HEDDLE_ENTRY Status cudaMemGetInfo(std::size_t* available, std::size_t* total) {
  return enter([&](Runtime& runtime) {
    answer(available, runtime.machine.memory.available());
    answer(total, runtime.machine.memory.capacity());
    return success;
  });
}

HEDDLE_ENTRY Status cudaGetSymbolAddress(void** address, const void* symbol) {
  return enter([&](Runtime& runtime) {
    const Allocation* variable = runtime.find_variable(symbol);
    return variable == nullptr ? invalid_symbol : answer(address, reinterpret_cast<void*>(variable->begin));
  });
}

HEDDLE_ENTRY Status cudaGetSymbolSize(std::size_t* size, const void* symbol) {
  return enter([&](Runtime& runtime) {
    const Allocation* variable = runtime.find_variable(symbol);
    return variable == nullptr ? invalid_symbol : answer(size, variable->size);
  });
}

// Managed memory has only one place to be. The arguments after the pointer differ between versions, and are not needed.
HEDDLE_ENTRY Status cudaMemPrefetchAsync(const void* pointer) { return check_managed(pointer); }
HEDDLE_ENTRY Status cudaMemPrefetchAsync_v2(const void* pointer) { return check_managed(pointer); }
HEDDLE_ENTRY Status cudaMemAdvise(const void* pointer) { return check_managed(pointer); }
HEDDLE_ENTRY Status cudaMemAdvise_v2(const void* pointer) { return check_managed(pointer); }
HEDDLE_ENTRY Status cudaStreamAttachMemAsync(void*, const void* pointer) { return check_managed(pointer); }

}  // namespace heddle::simt
