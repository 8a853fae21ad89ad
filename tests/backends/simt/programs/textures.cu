// Textures, surfaces and CUDA arrays. Every expected value follows from the programming guide's rules for fetching.
#include <numeric>

#include "cases.cuh"

using Floats = std::vector<float>;
enum Fetch { by_index, along_line, in_plane, in_volume, in_layers };

// One fetch a thread.
__global__ void fetch_each(Fetch fetch, cudaTextureObject_t texture, const float3* places, float* out) {
  const float3 at = places[threadIdx.x];
  out[threadIdx.x] = fetch == by_index     ? tex1Dfetch<float>(texture, static_cast<int>(at.x))
                     : fetch == along_line ? tex1D<float>(texture, at.x)
                     : fetch == in_plane   ? tex2D<float>(texture, at.x, at.y)
                     : fetch == in_volume  ? tex3D<float>(texture, at.x, at.y, at.z)
                                           : tex2DLayered<float>(texture, at.x, at.y, static_cast<int>(at.z));
}

cudaTextureObject_t texture_of(const cudaResourceDesc& resource, const cudaTextureDesc& settings) {
  cudaTextureObject_t texture = 0;
  SUCCEEDS(cudaCreateTextureObject(&texture, &resource, &settings, nullptr));
  return texture;
}

Floats fetched(Fetch fetch, const cudaResourceDesc& resource, const cudaTextureDesc& settings,
               const std::vector<float3>& places) {
  const cudaTextureObject_t texture = texture_of(resource, settings);
  float* out = allocate<float>(places.size());
  fetch_each<<<1, places.size()>>>(fetch, texture, upload(places), out);
  SUCCEEDS(cudaDestroyTextureObject(texture));
  return download(out, places.size());
}

template <class T>
cudaResourceDesc linear_memory(const std::vector<T>& values) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {upload(values), cudaCreateChannelDesc<T>(), values.size() * sizeof(T)};
  return resource;
}

// Its texels count up from 1.
cudaResourceDesc counting_array(std::size_t width, std::size_t height, std::size_t depth, unsigned flags = 0) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
  SUCCEEDS(cudaMalloc3DArray(&resource.res.array.array, &format, {width, height, depth}, flags));
  cudaMemcpy3DParms copy{};
  copy.extent = {width, height == 0 ? 1 : height, depth == 0 ? 1 : depth};
  Floats values(width * copy.extent.height * copy.extent.depth);
  std::iota(values.begin(), values.end(), 1);
  copy.srcPtr = {values.data(), width * sizeof(float), width, copy.extent.height};
  copy.dstArray = resource.res.array.array;
  copy.kind = cudaMemcpyHostToDevice;
  SUCCEEDS(cudaMemcpy3D(&copy));
  return resource;
}

void indices() {
  EXPECT(fetched(by_index, linear_memory(Floats{5, 6, 7}), {}, {{2}, {0}, {3}, {-1}}) == Floats{7, 5, 0, 0});
}

__global__ void fetch_pair(cudaTextureObject_t texture, short2* out) { *out = tex1Dfetch<short2>(texture, 1); }

void formats() {
  cudaTextureDesc settings{};
  short2* out = allocate<short2>(1);
  fetch_pair<<<1, 1>>>(texture_of(linear_memory(std::vector<short2>{{1, 2}, {-3, 4}}), settings), out);
  EXPECT(download(out, 1)[0].x == -3 && download(out, 1)[0].y == 4);
  settings.readMode = cudaReadModeNormalizedFloat;
  EXPECT(fetched(by_index, linear_memory(std::vector<unsigned char>{255, 51}), settings, {{0}, {1}}) ==
         Floats{1, 0.2F});
  EXPECT(fetched(by_index, linear_memory(std::vector<signed char>{-128, 127}), settings, {{0}, {1}}) == Floats{-1, 1});
}

void edges() {
  const cudaResourceDesc line = counting_array(4, 0, 0);
  const auto along = [&](cudaTextureAddressMode mode, int normalized) {
    cudaTextureDesc settings{{mode}};
    settings.normalizedCoords = normalized;
    settings.borderColor[0] = 9;
    return fetched(along_line, line, settings, {{-0.125F}, {0.625F}, {1.375F}, {4.5F}});
  };
  EXPECT(along(cudaAddressModeWrap, 1) == Floats{4, 3, 2, 3});
  EXPECT(along(cudaAddressModeMirror, 1) == Floats{1, 3, 3, 3});
  EXPECT(along(cudaAddressModeClamp, 1) == Floats{1, 3, 4, 4});
  EXPECT(along(cudaAddressModeBorder, 0) == Floats{9, 1, 2, 9});
  EXPECT(along(cudaAddressModeWrap, 0) == Floats{1, 1, 2, 4});  // clamped, since only normalized coordinates wrap
}

void interpolation() {
  cudaTextureDesc settings{};
  EXPECT(fetched(in_layers, counting_array(2, 2, 3, cudaArrayLayered), settings, {{1, 0, 2}, {0, 1, 7}}) ==
         Floats{10, 11});
  settings.filterMode = cudaFilterModeLinear;
  EXPECT(fetched(along_line, counting_array(4, 0, 0), settings, {{0}, {1.75F}, {0.501F}}) == Floats{1, 2.25F, 1});
  EXPECT(fetched(in_plane, counting_array(4, 2, 0), settings, {{1, 1}, {2.5F, 1.5F}}) == Floats{3.5F, 7});
  EXPECT(fetched(in_volume, counting_array(2, 2, 2), settings, {{1, 1, 1}, {0.5F, 0.5F, 1.25F}}) == Floats{4.5F, 4});
}

void rows() {
  cudaResourceDesc pitched{cudaResourceTypePitch2D};
  Floats values(2 * 128);
  values[128 + 1] = 3;
  pitched.res.pitch2D = {upload(values), cudaCreateChannelDesc<float>(), 2, 2, 128 * sizeof(float)};
  EXPECT(fetched(in_plane, pitched, {}, {{1, 1}, {0, 1}, {50, 50}}) == Floats{3, 0, 3});

  const cudaArray_t array = counting_array(4, 3, 0).res.array.array;
  Floats part(4);
  SUCCEEDS(cudaMemcpy2DToArray(array, 2 * sizeof(float), 2, &values[129], 4, 4, 1, cudaMemcpyHostToDevice));
  SUCCEEDS(cudaMemcpy2DFromArray(part.data(), 8, array, sizeof(float), 1, 8, 2, cudaMemcpyDeviceToHost));
  EXPECT(part == Floats{6, 7, 10, 3});
  SUCCEEDS(cudaFreeArray(array));
  EXPECT(cudaFreeArray(array) == cudaErrorInvalidResourceHandle);
}

__global__ void use_surfaces(cudaSurfaceObject_t plane, cudaSurfaceObject_t layers, float* out) {
  surf2Dwrite(20.0F, plane, 4, 1);
  surf2Dwrite(30.0F, plane, 16, 0, cudaBoundaryModeZero);
  surf2Dwrite(make_float2(40, 50), plane, 8, 0);
  out[0] = surf2Dread<float>(plane, 100, -1, cudaBoundaryModeClamp);
  out[1] = surf2Dread<float>(plane, 0, 2, cudaBoundaryModeZero);
  out[2] = surf2DLayeredread<float>(layers, 4, 0, 2);
}

void surfaces() {
  const cudaResourceDesc plane = counting_array(4, 2, 0, cudaArraySurfaceLoadStore);
  const cudaResourceDesc layers = counting_array(2, 2, 3, cudaArraySurfaceLoadStore | cudaArrayLayered);
  cudaSurfaceObject_t objects[2] = {};
  SUCCEEDS(cudaCreateSurfaceObject(&objects[0], &plane));
  SUCCEEDS(cudaCreateSurfaceObject(&objects[1], &layers));
  float* out = allocate<float>(3);
  use_surfaces<<<1, 1>>>(objects[0], objects[1], out);
  EXPECT(download(out, 3) == Floats{50, 0, 10});
  EXPECT(fetched(in_plane, plane, {}, {{1, 1}, {0, 1}, {2, 0}}) == Floats{20, 5, 40});
  SUCCEEDS(cudaDestroySurfaceObject(objects[0]));
}

#if CUDART_VERSION < 12000
#pragma nv_diag_suppress 1215
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
texture<float, 1> line_reference;
texture<float, 2> plane_reference;

__global__ void fetch_references(float* out) { *out = tex1Dfetch(line_reference, 1) + tex2D(plane_reference, 1, 1); }

void references() {
  SUCCEEDS(cudaBindTexture(nullptr, line_reference, upload(Floats{10, 20})));
  SUCCEEDS(cudaBindTextureToArray(plane_reference, counting_array(4, 2, 0).res.array.array));
  plane_reference.filterMode = cudaFilterModeLinear;
  float* out = allocate<float>(1);
  fetch_references<<<1, 1>>>(out);
  EXPECT(download(out, 1)[0] == 23.5F);
  SUCCEEDS(cudaUnbindTexture(line_reference));
}
#endif

int main(int count, char** arguments) {
  std::map<std::string, void (*)()> cases{CASE(indices),       CASE(formats), CASE(edges),
                                          CASE(interpolation), CASE(rows),    CASE(surfaces)};
#if CUDART_VERSION < 12000
  cases.insert(CASE(references));
#endif
  return run_case(count, arguments, cases);
}
