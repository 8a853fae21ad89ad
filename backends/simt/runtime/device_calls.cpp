// The one device, its settings, and errors.
#include <cstdio>
#include <utility>

#include "heddle/backends/simt/runtime/runtime.hpp"

namespace heddle::simt {
namespace {

enum Limit : int { stack_bytes, printf_bytes, heap_bytes };
constexpr std::size_t default_limits[] = {1024, 1 << 20, 8 << 20, 2, 2048, 64, 0};

struct ErrorText {
  Status status;
  const char* name;
  const char* meaning;
};

// Those that the emulator returns.
constexpr ErrorText errors[] = {
    {success, "cudaSuccess", "no error"},
    {invalid_value, "cudaErrorInvalidValue", "invalid argument"},
    {out_of_memory, "cudaErrorMemoryAllocation", "out of memory"},
    {invalid_configuration, "cudaErrorInvalidConfiguration", "invalid configuration argument"},
    {invalid_pitch, "cudaErrorInvalidPitchValue", "invalid pitch argument"},
    {invalid_symbol, "cudaErrorInvalidSymbol", "invalid device symbol"},
    {invalid_texture, "cudaErrorInvalidTexture", "invalid texture reference"},
    {invalid_format, "cudaErrorInvalidChannelDescriptor", "invalid channel descriptor"},
    {invalid_direction, "cudaErrorInvalidMemcpyDirection", "invalid copy direction"},
    {invalid_device_function, "cudaErrorInvalidDeviceFunction", "invalid device function"},
    {invalid_device, "cudaErrorInvalidDevice", "invalid device ordinal"},
    {unsupported_limit, "cudaErrorUnsupportedLimit", "no such limit"},
    {invalid_handle, "cudaErrorInvalidResourceHandle", "invalid resource handle"},
    {not_found, "cudaErrorSymbolNotFound", "named symbol not found"},
    {already_registered, "cudaErrorHostMemoryAlreadyRegistered", "the host memory is registered already"},
    {not_registered, "cudaErrorHostMemoryNotRegistered", "the host memory is not registered"},
};

ErrorText text_of(Status status) {
  for (const ErrorText& error : errors) {
    if (error.status == status) return error;
  }
  return {status, "unrecognized error code", "unrecognized error code"};
}

bool is_limit(int limit) { return limit >= 0 && limit < static_cast<int>(std::size(default_limits)); }

// The oldest release of each series that the emulator stands in for.
int runtime_version() { return linked_runtime_version() == 11 ? 11080 : linked_runtime_version() * 1000; }

}  // namespace

HEDDLE_ENTRY Status cudaGetLastError() { return std::exchange(last_error(), success); }
HEDDLE_ENTRY Status cudaPeekAtLastError() { return last_error(); }
HEDDLE_ENTRY const char* cudaGetErrorName(Status status) { return text_of(status).name; }
HEDDLE_ENTRY const char* cudaGetErrorString(Status status) { return text_of(status).meaning; }

HEDDLE_ENTRY Status cudaRuntimeGetVersion(int* version) { return enter_and_answer(version, runtime_version()); }
HEDDLE_ENTRY Status cudaDriverGetVersion(int* version) { return enter_and_answer(version, driver_version); }

HEDDLE_ENTRY Status cudaGetDeviceCount(int* count) { return enter_and_answer(count, 1); }
HEDDLE_ENTRY Status cudaGetDevice(int* device) { return enter_and_answer(device, 0); }
HEDDLE_ENTRY Status cudaChooseDevice(int* device, const void*) { return enter_and_answer(device, 0); }
HEDDLE_ENTRY Status cudaSetDevice(int device) { return enter_and_check(device == 0, invalid_device); }
HEDDLE_ENTRY Status cudaInitDevice(int device, unsigned, unsigned) { return cudaSetDevice(device); }
HEDDLE_ENTRY Status cudaDeviceCanAccessPeer(int* can, int, int) { return enter_and_answer(can, 0); }

HEDDLE_ENTRY Status cudaDeviceGetPCIBusId(char* text, int size, int device) {
  if (text != nullptr && size > 0) std::snprintf(text, size, "0000:00:00.0");
  return cudaSetDevice(device);
}

HEDDLE_ENTRY Status cudaDeviceGetStreamPriorityRange(int* least, int* greatest) {
  answer(least, 0);
  answer(greatest, -1);
  return cudaSetDevice(0);
}

HEDDLE_ENTRY Status cudaDeviceSynchronize() { return note_wait(success); }
HEDDLE_ENTRY Status cudaThreadSynchronize() { return note_wait(success); }
HEDDLE_ENTRY Status cudaProfilerStart() { return cudaSetDevice(0); }
HEDDLE_ENTRY Status cudaProfilerStop() { return cudaSetDevice(0); }

HEDDLE_ENTRY Status cudaDeviceReset() {
  return enter([](Runtime& runtime) {
    runtime.machine.memory.release_all_but_variables();
    runtime.machine.heap_used = 0;
    for (Binary& binary : runtime.binaries) {
      if (binary.program && binary.registered) binary.program->reset_variables();
    }
    runtime.streams.clear();
    runtime.events.clear();
    runtime.arrays.clear();
    runtime.machine.textures.clear();
    runtime.was_reset = true;
    return success;
  });
}
HEDDLE_ENTRY Status cudaThreadExit() { return cudaDeviceReset(); }

HEDDLE_ENTRY Status cudaSetDeviceFlags(unsigned flags) {
  return enter([&](Runtime& runtime) { return answer(&runtime.device_flags, flags); });
}
HEDDLE_ENTRY Status cudaGetDeviceFlags(unsigned* flags) {
  return enter([&](Runtime& runtime) { return answer(flags, runtime.device_flags); });
}
HEDDLE_ENTRY Status cudaDeviceSetCacheConfig(int preference) {
  return enter([&](Runtime& runtime) { return answer(&runtime.cache_preference, preference); });
}
HEDDLE_ENTRY Status cudaDeviceGetCacheConfig(int* preference) {
  return enter([&](Runtime& runtime) { return answer(preference, runtime.cache_preference); });
}
HEDDLE_ENTRY Status cudaDeviceSetSharedMemConfig(int size) {
  return enter([&](Runtime& runtime) { return answer(&runtime.shared_bank_size, size); });
}
HEDDLE_ENTRY Status cudaDeviceGetSharedMemConfig(int* size) {
  return enter([&](Runtime& runtime) { return answer(size, runtime.shared_bank_size); });
}

HEDDLE_ENTRY Status cudaDeviceSetLimit(int limit, std::size_t value) {
  return enter([&](Runtime& runtime) {
    if (!is_limit(limit)) return unsupported_limit;
    runtime.limits[limit] = value;
    if (limit == heap_bytes) runtime.machine.heap_limit = value;
    return success;
  });
}

HEDDLE_ENTRY Status cudaDeviceGetLimit(std::size_t* value, int limit) {
  return enter([&](Runtime& runtime) {
    return is_limit(limit) ? answer(value, runtime.limits.try_emplace(limit, default_limits[limit]).first->second)
                           : unsupported_limit;
  });
}

}  // namespace heddle::simt
