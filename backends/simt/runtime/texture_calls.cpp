// CUDA arrays, texture and surface objects, and the texture references that CUDA 12 dropped. An object's handle is a
// number of its own, and a reference's the address of its variable in the PTX. Copies to and from arrays are in
// copy_calls.cpp.
#include <algorithm>

#include "heddle/backends/simt/runtime/runtime.hpp"

namespace heddle::simt {
namespace {

constexpr unsigned layered_array = 1, surface_array = 2;

// cudaResourceDesc, with its union as its longest member.
struct Resource {
  enum Kind : int { array, mipmapped_array, linear, pitched };
  Kind kind;
  const void* pointer;
  ChannelFormat format;
  std::size_t width, height, pitch;  // of linear memory, the width is in bytes
};

// The start of cudaTextureDesc.
struct TextureSettings {
  std::array<Sampling::Edge, 3> edges;
  int interpolates, normalized_values, gamma;
  std::array<std::uint32_t, 4> border_color;
  int normalized_coordinates;
};

// One, two or four channels of one size.
bool is_usable(const ChannelFormat* format) {
  if (format == nullptr) return false;
  if (format->kind > ChannelFormat::real + 1) stop("compressed and packed formats of textures are not supported");
  const auto [x, y, z, w] = format->bits;
  return format->kind <= ChannelFormat::real &&
         (x == 32 || x == 16 || (x == 8 && format->kind != ChannelFormat::real)) && (y == 0 || y == x) &&
         (z == 0 || z == y) && w == z;
}

Status find_image(Runtime& runtime, const Resource& resource, Image& image) {
  if (resource.kind == Resource::mipmapped_array) stop("mipmapped textures are not supported");
  if (resource.kind == Resource::array) {
    const Image* array = runtime.find_array(resource.pointer);
    return array == nullptr ? invalid_handle : answer(&image, *array);
  }
  if (!is_usable(&resource.format)) return invalid_format;
  const auto address = reinterpret_cast<std::uint64_t>(resource.pointer);
  const Allocation* allocation = runtime.machine.memory.find(address);
  if (allocation == nullptr) return invalid_value;
  if (resource.kind == Resource::pitched) {
    image = {address, resource.format, {resource.width, resource.height, 1}, resource.pitch};
  } else {
    // cudaBindTexture's default size is the largest there is.
    const std::uint64_t bytes = std::min(resource.width, allocation->begin + allocation->size - address);
    image = {address, resource.format, {bytes / resource.format.bytes(), 1, 1}, bytes};
  }
  return image.size[0] == 0 || image.size[1] == 0 ? invalid_value : success;
}

Status bind(const Sampling* reference, const Resource& resource, std::size_t* offset) {
  return enter([&](Runtime& runtime) {
    const Allocation* variable = runtime.find_variable(reference);
    if (variable == nullptr) return invalid_texture;
    Texture texture{{}, {}, reference, runtime.variables.at(reference).normalized_values};
    const Status status = find_image(runtime, resource, texture.image);
    if (status == success) runtime.machine.textures[variable->begin] = texture;
    answer(offset, 0);
    return status;
  });
}

}  // namespace

HEDDLE_ENTRY ChannelFormat cudaCreateChannelDesc(int x, int y, int z, int w, ChannelFormat::Kind kind) {
  return {{x, y, z, w}, kind};
}

HEDDLE_ENTRY Status cudaMalloc3DArray(Image** array, const ChannelFormat* format, Volume texels, unsigned flags) {
  return enter([&](Runtime& runtime) {
    if ((flags & ~(layered_array | surface_array)) != 0) stop("cubemaps and arrays for gathering are not supported");
    if (array == nullptr || texels.width == 0) return invalid_value;
    if (!is_usable(format)) return invalid_format;
    Image image{
        0, *format, {texels.width, std::max<std::size_t>(texels.height, 1), std::max<std::size_t>(texels.depth, 1)}};
    std::uint64_t bytes = format->bytes();
    for (const std::uint64_t length : image.size) {
      if (__builtin_mul_overflow(bytes, length, &bytes)) return out_of_memory;
    }
    const Allocation* allocation = runtime.machine.memory.allocate(bytes, MemoryKind::device);
    if (allocation == nullptr) return out_of_memory;
    image.address = allocation->begin;
    image.pitch = texels.width * format->bytes();
    auto made = std::make_unique<Image>(image);
    *array = made.get();
    runtime.arrays[*array] = std::move(made);
    return success;
  });
}

HEDDLE_ENTRY Status cudaMallocArray(Image** array, const ChannelFormat* format, std::size_t width, std::size_t height,
                                    unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}

HEDDLE_ENTRY Status cudaFreeArray(const void* array) {
  return enter([&](Runtime& runtime) {
    const Image* image = runtime.find_array(array);
    if (image == nullptr) return array == nullptr ? success : invalid_handle;
    runtime.machine.memory.release(*runtime.machine.memory.find(image->address));
    runtime.arrays.erase(array);
    return success;
  });
}

HEDDLE_ENTRY Status cudaGetChannelDesc(ChannelFormat* format, const void* array) {
  return enter([&](Runtime& runtime) {
    const Image* image = runtime.find_array(array);
    return image == nullptr ? invalid_handle : answer(format, image->format);
  });
}

HEDDLE_ENTRY Status cudaCreateTextureObject(std::uint64_t* handle, const Resource* resource,
                                            const TextureSettings* settings, const void* view) {
  return enter([&](Runtime& runtime) {
    if (handle == nullptr || resource == nullptr || settings == nullptr) return invalid_value;
    if (view != nullptr || settings->gamma != 0) stop("resource views and sRGB textures are not supported");
    Texture texture{{},
                    {settings->normalized_coordinates, settings->interpolates, settings->edges},
                    nullptr,
                    settings->normalized_values != 0,
                    settings->border_color};
    const Status status = find_image(runtime, *resource, texture.image);
    if (status == success) runtime.machine.textures[*handle = ++runtime.texture_objects] = texture;
    return status;
  });
}

HEDDLE_ENTRY Status cudaCreateTextureObject_v2(std::uint64_t* handle, const Resource* resource,
                                               const TextureSettings* settings, const void* view) {
  return cudaCreateTextureObject(handle, resource, settings, view);
}

HEDDLE_ENTRY Status cudaDestroyTextureObject(std::uint64_t handle) {
  return enter([&](Runtime& runtime) {
    return handle == 0 || runtime.machine.textures.erase(handle) != 0 ? success : invalid_value;
  });
}

// A surface is kept as a texture of its array.
HEDDLE_ENTRY Status cudaCreateSurfaceObject(std::uint64_t* handle, const Resource* resource) {
  if (resource != nullptr && resource->kind != Resource::array) return last_error() = invalid_value;
  const TextureSettings unused{};
  return cudaCreateTextureObject(handle, resource, &unused, nullptr);
}

HEDDLE_ENTRY Status cudaDestroySurfaceObject(std::uint64_t handle) { return cudaDestroyTextureObject(handle); }

HEDDLE_ENTRY Status cudaBindTexture(std::size_t* offset, const Sampling* reference, const void* memory,
                                    const ChannelFormat* format, std::size_t bytes) {
  if (format == nullptr) return last_error() = invalid_format;
  return bind(reference, {Resource::linear, memory, *format, bytes, 0, 0}, offset);
}

HEDDLE_ENTRY Status cudaBindTexture2D(std::size_t* offset, const Sampling* reference, const void* memory,
                                      const ChannelFormat* format, std::size_t width, std::size_t height,
                                      std::size_t pitch) {
  if (format == nullptr) return last_error() = invalid_format;
  return bind(reference, {Resource::pitched, memory, *format, width, height, pitch}, offset);
}

HEDDLE_ENTRY Status cudaBindTextureToArray(const Sampling* reference, const void* array) {
  return bind(reference, {Resource::array, array, {}, 0, 0, 0}, nullptr);
}

HEDDLE_ENTRY Status cudaUnbindTexture(const Sampling* reference) {
  return enter([&](Runtime& runtime) {
    const Allocation* variable = runtime.find_variable(reference);
    if (variable == nullptr) return invalid_texture;
    runtime.machine.textures.erase(variable->begin);
    return success;
  });
}

}  // namespace heddle::simt
