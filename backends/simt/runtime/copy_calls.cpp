// Copies and fills in one, two and three dimensions. Each is a stack of rows, checked against the allocation that it
// starts in and against the direction that the caller gave.
#include <cstring>

#include "heddle/backends/simt/runtime/runtime.hpp"

namespace heddle::simt {
namespace {

enum CopyKind : int { host_to_host, host_to_device, device_to_host, device_to_device, inferred };

struct VolumeCopy {
  struct Side {
    void* array;
    std::size_t x, y, z;
    PitchedPointer memory;
  };
  Side source, destination;
  Volume volume;
  CopyKind kind;
};

// One end of a copy.
class Rows {
 public:
  // The claim is whether the caller said that this is device memory, if it said.
  Rows(Runtime& runtime, const char* call, const char* role, PitchedPointer start, Volume volume,
       std::optional<bool> claim)
      : start_(start),
        address_(reinterpret_cast<std::uint64_t>(start.pointer)),
        allocation_(runtime.machine.memory.find(address_)) {
    const std::size_t span = offset(volume.height - 1, volume.depth - 1) + volume.width;
    const char* problem = nullptr;
    if (allocation_ == nullptr ? is_device_address(address_) || address_ == 0 : !allocation_->holds(address_, span)) {
      problem = "is out of bounds";
    } else if (claim == true && allocation_ == nullptr) {
      problem = "is not device memory";
    } else if (claim == false && is_device_address(address_)) {
      problem = "is not host memory";
    }
    if (problem == nullptr) return;
    throw Fault(concatenate("the ", role, " of ", call, " ", problem, ": ", span, " bytes at ", hexadecimal(address_),
                            ", ", runtime.machine.memory.describe(address_)));
  }

  std::uint64_t address() const { return address_; }
  bool on_device() const { return allocation_ != nullptr && !allocation_->on_host(); }
  bool pinned() const { return allocation_ != nullptr && allocation_->on_host(); }

  std::byte* row(std::size_t y, std::size_t z) const {
    std::byte* first = allocation_ == nullptr ? reinterpret_cast<std::byte*>(address_)
                                              : allocation_->host + (address_ - allocation_->begin);
    return first + offset(y, z);
  }

  template <class Write>
  void write(Volume volume, Write write_row) const {
    for (std::size_t z = 0; z < volume.depth; ++z) {
      for (std::size_t y = 0; y < volume.height; ++y) {
        write_row(row(y, z), y, z);
        if (is_device_address(address_)) allocation_->written.mark(row(y, z) - allocation_->host, volume.width);
      }
    }
  }

 private:
  std::size_t offset(std::size_t y, std::size_t z) const { return (z * start_.height + y) * start_.pitch; }

  PitchedPointer start_;
  std::uint64_t address_;
  Allocation* allocation_;
};

bool rows_overlap(PitchedPointer start, Volume volume) {
  return volume.height * volume.depth > 1 && start.pitch < volume.width;
}

Status copy(const char* call, PitchedPointer to, PitchedPointer from, Volume volume, CopyKind kind,
            void* stream = nullptr) {
  return enter([&](Runtime& runtime) {
    if (kind < host_to_host || kind > inferred) return invalid_direction;
    if (!runtime.is_stream(stream)) return invalid_handle;
    if (volume.bytes() == 0) return success;
    if (rows_overlap(to, volume) || rows_overlap(from, volume)) return invalid_pitch;
    const auto claim = [kind](CopyKind crossing) {
      return kind == inferred ? std::nullopt : std::optional(kind == crossing || kind == device_to_device);
    };
    const Rows destination(runtime, call, "destination", to, volume, claim(host_to_device));
    const Rows source(runtime, call, "source", from, volume, claim(device_to_host));
    destination.write(volume, [&](std::byte* row, std::size_t y, std::size_t z) {
      std::memmove(row, source.row(y, z), volume.width);
    });

    using Direction = CopyEvent::Direction;
    const Direction direction = destination.on_device()
                                    ? (source.on_device() ? Direction::within_device : Direction::to_device)
                                    : (source.on_device() ? Direction::to_host : Direction::within_host);
    const bool pinned = destination.pinned() || source.pinned();
    for (Observer* observer : runtime.machine.observers)
      observer->copy({direction, destination.address(), source.address(), volume.bytes(), pinned});
    return success;
  });
}

Status fill(const char* call, PitchedPointer to, int value, Volume volume, void* stream = nullptr) {
  return enter([&](Runtime& runtime) {
    if (!runtime.is_stream(stream)) return invalid_handle;
    if (volume.bytes() == 0) return success;
    if (rows_overlap(to, volume)) return invalid_pitch;
    Rows(runtime, call, "destination", to, volume, true).write(volume, [&](std::byte* row, std::size_t, std::size_t) {
      std::memset(row, value, volume.width);
    });
    for (Observer* observer : runtime.machine.observers) observer->fill(volume.bytes());
    return success;
  });
}

template <class Copy>
Status with_symbol(const char* call, const void* symbol, std::size_t offset, Copy copy_at) {
  return enter([&](Runtime& runtime) {
    const Allocation* variable = runtime.find_variable(symbol);
    if (variable == nullptr) {
      runtime.warn(concatenate(call,
                               " was refused, as a GPU would refuse it: it needs a __device__ or __constant__ "
                               "variable itself, not its address or its name in quotes"));
      return invalid_symbol;
    }
    return copy_at(PitchedPointer{reinterpret_cast<void*>(variable->begin + offset)});
  });
}

// In cudaMemcpy3D an array's places, and then the width too, count texels. The older calls count bytes.
Status copy_volume(const char* call, VolumeCopy request, bool in_texels, void* stream) {
  return enter([&](Runtime& runtime) {
    std::size_t unit = 1;
    for (VolumeCopy::Side* side : {&request.source, &request.destination}) {
      PitchedPointer& corner = side->memory;
      if (side->array != nullptr) {
        const Image* image = runtime.find_array(side->array);
        if (image == nullptr) return invalid_handle;
        corner = {reinterpret_cast<void*>(image->address), image->pitch, image->size[0], image->size[1]};
        if (in_texels) side->x *= unit = image->format.bytes();
      }
      corner.pointer =
          static_cast<const char*>(corner.pointer) + (side->z * corner.height + side->y) * corner.pitch + side->x;
    }
    request.volume.width *= unit;
    return copy(call, request.destination.memory, request.source.memory, request.volume, request.kind, stream);
  });
}

}  // namespace

HEDDLE_ENTRY Status cudaMemcpy(void* to, const void* from, std::size_t bytes, CopyKind kind) {
  return copy("cudaMemcpy", {to}, {from}, {bytes}, kind);
}

HEDDLE_ENTRY Status cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, CopyKind kind, void* stream) {
  return copy("cudaMemcpyAsync", {to}, {from}, {bytes}, kind, stream);
}

HEDDLE_ENTRY Status cudaMemcpy2DAsync(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                                      std::size_t width, std::size_t height, CopyKind kind, void* stream) {
  return copy("cudaMemcpy2D", {to, to_pitch}, {from, from_pitch}, {width, height}, kind, stream);
}

HEDDLE_ENTRY Status cudaMemcpy2D(void* to, std::size_t to_pitch, const void* from, std::size_t from_pitch,
                                 std::size_t width, std::size_t height, CopyKind kind) {
  return cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, height, kind, nullptr);
}

HEDDLE_ENTRY Status cudaMemcpy3DAsync(const VolumeCopy* request, void* stream) {
  if (request == nullptr) return last_error() = invalid_value;
  return copy_volume("cudaMemcpy3D", *request, true, stream);
}

HEDDLE_ENTRY Status cudaMemcpy3D(const VolumeCopy* request) { return cudaMemcpy3DAsync(request, nullptr); }

HEDDLE_ENTRY Status cudaMemcpy2DToArrayAsync(void* array, std::size_t x, std::size_t y, const void* from,
                                             std::size_t pitch, std::size_t width, std::size_t height, CopyKind kind,
                                             void* stream) {
  return copy_volume("cudaMemcpy2DToArray",
                     {{nullptr, 0, 0, 0, {from, pitch}}, {array, x, y, 0, {}}, {width, height}, kind}, false, stream);
}

HEDDLE_ENTRY Status cudaMemcpy2DToArray(void* array, std::size_t x, std::size_t y, const void* from, std::size_t pitch,
                                        std::size_t width, std::size_t height, CopyKind kind) {
  return cudaMemcpy2DToArrayAsync(array, x, y, from, pitch, width, height, kind, nullptr);
}

HEDDLE_ENTRY Status cudaMemcpyToArray(void* array, std::size_t x, std::size_t y, const void* from, std::size_t bytes,
                                      CopyKind kind) {
  return cudaMemcpy2DToArray(array, x, y, from, bytes, bytes, 1, kind);
}

HEDDLE_ENTRY Status cudaMemcpy2DFromArrayAsync(void* to, std::size_t pitch, void* array, std::size_t x, std::size_t y,
                                               std::size_t width, std::size_t height, CopyKind kind, void* stream) {
  return copy_volume("cudaMemcpy2DFromArray",
                     {{array, x, y, 0, {}}, {nullptr, 0, 0, 0, {to, pitch}}, {width, height}, kind}, false, stream);
}

HEDDLE_ENTRY Status cudaMemcpy2DFromArray(void* to, std::size_t pitch, void* array, std::size_t x, std::size_t y,
                                          std::size_t width, std::size_t height, CopyKind kind) {
  return cudaMemcpy2DFromArrayAsync(to, pitch, array, x, y, width, height, kind, nullptr);
}

HEDDLE_ENTRY Status cudaMemcpyFromArray(void* to, void* array, std::size_t x, std::size_t y, std::size_t bytes,
                                        CopyKind kind) {
  return cudaMemcpy2DFromArray(to, bytes, array, x, y, bytes, 1, kind);
}

HEDDLE_ENTRY Status cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, std::size_t bytes,
                                        void* stream) {
  if (to_device != 0 || from_device != 0) return last_error() = invalid_device;
  return copy("cudaMemcpyPeer", {to}, {from}, {bytes}, device_to_device, stream);
}

HEDDLE_ENTRY Status cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, std::size_t bytes) {
  return cudaMemcpyPeerAsync(to, to_device, from, from_device, bytes, nullptr);
}

HEDDLE_ENTRY Status cudaMemcpyToSymbolAsync(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                                            CopyKind kind, void* stream) {
  const char* call = "cudaMemcpyToSymbol";
  return with_symbol(call, symbol, offset,
                     [&](PitchedPointer to) { return copy(call, to, {from}, {bytes}, kind, stream); });
}

HEDDLE_ENTRY Status cudaMemcpyToSymbol(const void* symbol, const void* from, std::size_t bytes, std::size_t offset,
                                       CopyKind kind) {
  return cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, kind, nullptr);
}

HEDDLE_ENTRY Status cudaMemcpyFromSymbolAsync(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                                              CopyKind kind, void* stream) {
  const char* call = "cudaMemcpyFromSymbol";
  return with_symbol(call, symbol, offset,
                     [&](PitchedPointer from) { return copy(call, {to}, from, {bytes}, kind, stream); });
}

HEDDLE_ENTRY Status cudaMemcpyFromSymbol(void* to, const void* symbol, std::size_t bytes, std::size_t offset,
                                         CopyKind kind) {
  return cudaMemcpyFromSymbolAsync(to, symbol, bytes, offset, kind, nullptr);
}

HEDDLE_ENTRY Status cudaMemset(void* to, int value, std::size_t bytes) {
  return fill("cudaMemset", {to}, value, {bytes});
}

HEDDLE_ENTRY Status cudaMemsetAsync(void* to, int value, std::size_t bytes, void* stream) {
  return fill("cudaMemsetAsync", {to}, value, {bytes}, stream);
}

HEDDLE_ENTRY Status cudaMemset2D(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height) {
  return fill("cudaMemset2D", {to, pitch}, value, {width, height});
}

HEDDLE_ENTRY Status cudaMemset2DAsync(void* to, std::size_t pitch, int value, std::size_t width, std::size_t height,
                                      void* stream) {
  return fill("cudaMemset2DAsync", {to, pitch}, value, {width, height}, stream);
}

HEDDLE_ENTRY Status cudaMemset3D(PitchedPointer to, int value, Volume volume) {
  return fill("cudaMemset3D", to, value, volume);
}

HEDDLE_ENTRY Status cudaMemset3DAsync(PitchedPointer to, int value, Volume volume, void* stream) {
  return fill("cudaMemset3DAsync", to, value, volume, stream);
}

}  // namespace heddle::simt
