// The runtime and driver calls, through the toolkit's own headers, so that the layouts which the emulator declares for
// itself are checked against the real ones. It is built for per-thread default streams, which renames many of the
// calls.
#include <cstring>
#include <numeric>
#include <thread>

#include "cases.cuh"

__global__ void add_one(int* values) { ++values[blockIdx.x * blockDim.x + threadIdx.x]; }

int attribute(cudaDeviceAttr which) {
  int value = -1;
  SUCCEEDS(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

// The test compares what this prints with the description of each device.
void properties() {
  struct {
    cudaDeviceProp device;
    unsigned char after[64];
  } guarded;
  std::memset(&guarded, 0x55, sizeof guarded);
  const cudaDeviceProp& device = guarded.device;
  SUCCEEDS(cudaGetDeviceProperties(&guarded.device, 0));
  for (const unsigned char byte : guarded.after) EXPECT(byte == 0x55);
  EXPECT(device.warpSize == 32 && device.maxThreadsDim[2] == 64 && device.maxGridSize[1] == 65535);
  EXPECT(device.totalConstMem == 65536 && device.sharedMemPerBlock == 48 * 1024 &&
         device.regsPerMultiprocessor == 65536);
  EXPECT(device.unifiedAddressing == 1 && device.managedMemory == 1 && device.cooperativeLaunch == 1);
  EXPECT(device.maxThreadsPerMultiProcessor == 2048 && device.pageableMemoryAccess == 0 &&
         device.concurrentKernels == 1);
  EXPECT(device.multiProcessorCount == attribute(cudaDevAttrMultiProcessorCount));
  EXPECT(device.major == attribute(cudaDevAttrComputeCapabilityMajor));
  EXPECT(static_cast<int>(device.reservedSharedMemPerBlock) == attribute(cudaDevAttrReservedSharedMemoryPerBlock));
  std::printf("%s: sm_%d%d, %d multiprocessors, %d blocks, L2 %d, shared %zu\n", device.name, device.major,
              device.minor, device.multiProcessorCount, device.maxBlocksPerMultiProcessor, device.l2CacheSize,
              device.sharedMemPerBlockOptin);
}

void errors() {
  void* pointer = nullptr;
  EXPECT(cudaMalloc(&pointer, std::size_t{1} << 45) == cudaErrorMemoryAllocation);
  EXPECT(cudaPeekAtLastError() == cudaErrorMemoryAllocation && cudaGetLastError() == cudaErrorMemoryAllocation);
  SUCCEEDS(cudaGetLastError());
  EXPECT(cudaSetDevice(1) == cudaErrorInvalidDevice);
  add_one<<<0, 32>>>(nullptr);
  EXPECT(std::strcmp(cudaGetErrorName(cudaGetLastError()), "cudaErrorInvalidConfiguration") == 0);
  int version = 0;
  SUCCEEDS(cudaRuntimeGetVersion(&version));
  EXPECT(version / 1000 == CUDART_VERSION / 1000);
}

cudaMemoryType kind_of(const void* pointer) {
  cudaPointerAttributes attributes;
  SUCCEEDS(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

void kinds_of_memory() {
  int *managed = nullptr, *pinned = nullptr, *mapped = nullptr;
  std::vector<int> registered(4);
  SUCCEEDS(cudaMallocManaged(&managed, 16));
  SUCCEEDS(cudaHostAlloc(&pinned, 16, cudaHostAllocMapped));
  SUCCEEDS(cudaHostGetDevicePointer(&mapped, pinned, 0));
  EXPECT(kind_of(registered.data()) == cudaMemoryTypeUnregistered);
  SUCCEEDS(cudaHostRegister(registered.data(), 16, 0));
  EXPECT(kind_of(managed) == cudaMemoryTypeManaged && kind_of(pinned) == cudaMemoryTypeHost);
  for (int* values : {managed, mapped, registered.data()}) {
    std::iota(values, values + 4, 10);
    add_one<<<1, 4>>>(values);
    SUCCEEDS(cudaDeviceSynchronize());
    EXPECT(values[0] == 11 && values[3] == 14);
  }
  SUCCEEDS(cudaHostUnregister(registered.data()));
  SUCCEEDS(cudaFreeHost(pinned));
  SUCCEEDS(cudaFree(managed));

  std::size_t before = 0, after = 0, total = 0;
  SUCCEEDS(cudaMemGetInfo(&before, &total));
  char* plain = allocate<char>(1 << 20);
  SUCCEEDS(cudaMemGetInfo(&after, &total));
  EXPECT(before - after == 1 << 20 && kind_of(plain + 5) == cudaMemoryTypeDevice);
  EXPECT(reinterpret_cast<std::size_t>(plain) % 256 == 0);
}

void pitched_copies() {
  std::vector<int> cube(5 * 4 * 3), corner(2 * 2);
  std::iota(cube.begin(), cube.end(), 0);
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {cube.data(), 5 * sizeof(int), 5, 4};
  copy.extent = {5 * sizeof(int), 4, 3};
  copy.kind = cudaMemcpyHostToDevice;
  SUCCEEDS(cudaMalloc3D(&copy.dstPtr, copy.extent));
  SUCCEEDS(cudaMemcpy3D(&copy));
  const std::size_t pitch = copy.dstPtr.pitch;
  char* start = static_cast<char*>(copy.dstPtr.ptr) + (2 * 4 + 1) * pitch + 3 * sizeof(int);
  SUCCEEDS(cudaMemset2D(start, pitch, 0, sizeof(int), 2));
  SUCCEEDS(cudaMemcpy2D(corner.data(), 2 * sizeof(int), start, pitch, 2 * sizeof(int), 2, cudaMemcpyDefault));
  EXPECT(corner == std::vector<int>{0, 49, 0, 54});
}

__constant__ int weights[3];
__device__ int total = 5;
__managed__ int shared_with_host = 7;

__global__ void add_weights() {
  total += weights[0] + weights[2];
  shared_with_host *= 2;
}

void symbols() {
  const int weight = 30;
  int found = 0;
  SUCCEEDS(cudaMemcpyToSymbol(weights, &weight, sizeof weight, 2 * sizeof(int)));
  EXPECT(cudaMemcpyToSymbol("weights", &found, sizeof found) == cudaErrorInvalidSymbol);
  ++shared_with_host;
  add_weights<<<1, 1>>>();
  SUCCEEDS(cudaMemcpyFromSymbol(&found, total, sizeof found));
  EXPECT(found == 35 && shared_with_host == 16);
  std::size_t size = 0;
  void* address = nullptr;
  SUCCEEDS(cudaGetSymbolSize(&size, weights));
  SUCCEEDS(cudaGetSymbolAddress(&address, total));
  EXPECT(size == sizeof weights && download(static_cast<int*>(address), 1)[0] == 35);
  SUCCEEDS(cudaDeviceReset());
  SUCCEEDS(cudaMemcpyFromSymbol(&found, total, sizeof found));
  EXPECT(found == 5);
}

void streams_and_events() {
  cudaStream_t stream;
  cudaEvent_t start, end;
  SUCCEEDS(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  SUCCEEDS(cudaEventCreate(&start));
  SUCCEEDS(cudaEventCreate(&end));
  float milliseconds = -1;
  EXPECT(cudaEventElapsedTime(&milliseconds, start, end) == cudaErrorInvalidResourceHandle);
  int* value = nullptr;
  int result = 0;
  SUCCEEDS(cudaEventRecord(start, stream));
  SUCCEEDS(cudaMallocAsync(&value, sizeof(int), stream));
  SUCCEEDS(cudaMemsetAsync(value, 0, sizeof(int), stream));
  add_one<<<1, 1, 0, stream>>>(value);
  SUCCEEDS(cudaMemcpyAsync(&result, value, sizeof(int), cudaMemcpyDeviceToHost, stream));
  SUCCEEDS(cudaLaunchHostFunc(
      stream, [](void* data) { *static_cast<int*>(data) *= 10; }, &result));
  SUCCEEDS(cudaFreeAsync(value, stream));
  SUCCEEDS(cudaEventRecord(end, stream));
  SUCCEEDS(cudaStreamWaitEvent(nullptr, end));
  SUCCEEDS(cudaStreamSynchronize(stream));
  SUCCEEDS(cudaEventElapsedTime(&milliseconds, start, end));
  EXPECT(result == 10 && milliseconds != -1);
  SUCCEEDS(cudaStreamDestroy(stream));
  EXPECT(cudaStreamQuery(stream) == cudaErrorInvalidResourceHandle);
}

__global__ void __launch_bounds__(256) with_shared(int* out, int last) {
  __shared__ int fixed[5 * 1024];
  extern __shared__ int dynamic[];
  fixed[last % 1024] = dynamic[last] = 4;
  __syncthreads();
  *out = fixed[last % 1024] + dynamic[last];
}

// Its 96 values are all live at once, so ptxas cannot give it fewer registers than that.
__global__ void with_many_registers(volatile float* values) {
  float kept[96];
#pragma unroll
  for (int index = 0; index < 96; ++index) kept[index] = values[index];
#pragma unroll
  for (int index = 0; index < 96; ++index) values[index] = kept[95 - index];
}

// For a V100.
void occupancy() {
  cudaFuncAttributes attributes;
  SUCCEEDS(cudaFuncGetAttributes(&attributes, with_many_registers));
  EXPECT(attributes.numRegs > 96 && attributes.numRegs <= 128 && attributes.maxThreadsPerBlock == 512);
  SUCCEEDS(cudaFuncGetAttributes(&attributes, with_shared));
  EXPECT(attributes.sharedSizeBytes == 20 * 1024 && attributes.maxThreadsPerBlock == 256);
  EXPECT(attributes.maxDynamicSharedSizeBytes == 28 * 1024);
  int blocks = 0, threads = 0;
  SUCCEEDS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, add_one, 256, 0));
  EXPECT(blocks == 8);
  SUCCEEDS(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, with_shared, 32, 0));
  EXPECT(blocks == 4);
  SUCCEEDS(cudaOccupancyMaxPotentialBlockSize(&blocks, &threads, add_one));
  EXPECT(threads == 1024 && blocks == 2 * 80);
  EXPECT(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 77 * 1024) ==
         cudaErrorInvalidValue);
  SUCCEEDS(cudaFuncSetAttribute(with_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 76 * 1024));
  int* out = allocate<int>(1);
  with_shared<<<1, 1, 76 * 1024>>>(out, 19 * 1024 - 1);
  EXPECT(download(out, 1)[0] == 8);
}

// As Kokkos 4 finds the device of a stream, but through dlopen, as newer CCCL does.
void driver_calls() {
  void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  EXPECT(driver != nullptr);
  const auto find =
      reinterpret_cast<int (*)(const char*, void**, int, unsigned long long)>(dlsym(driver, "cuGetProcAddress"));
  int (*context_of)(cudaStream_t, void**), (*push)(void*), (*current_device)(int*);
  SUCCEEDS(find("cuStreamGetCtx", reinterpret_cast<void**>(&context_of), 11080, 0));
  SUCCEEDS(find("cuCtxPushCurrent", reinterpret_cast<void**>(&push), 11080, 0));
  SUCCEEDS(find("cuCtxGetDevice", reinterpret_cast<void**>(&current_device), 11080, 0));
  cudaStream_t stream;
  void* context = nullptr;
  int device = -1;
  SUCCEEDS(cudaStreamCreate(&stream));
  SUCCEEDS(context_of(stream, &context));
  SUCCEEDS(push(context));
  SUCCEEDS(current_device(&device));
  EXPECT(context != nullptr && device == 0);
}

void host_threads() {
  int* values = zeros<int>(4 * 64);
  std::vector<std::thread> workers;
  for (int worker = 0; worker < 4; ++worker) {
    workers.emplace_back([=] {
      for (int launch = 0; launch < 200; ++launch) add_one<<<2, 32>>>(values + 64 * worker);
    });
  }
  for (std::thread& worker : workers) worker.join();
  EXPECT(download(values, 4 * 64) == std::vector<int>(4 * 64, 200));
}

int main(int count, char** arguments) {
  return run_case(count, arguments,
                  {CASE(properties), CASE(errors), CASE(kinds_of_memory), CASE(pitched_copies), CASE(symbols),
                   CASE(streams_and_events), CASE(occupancy), CASE(driver_calls), CASE(host_threads)});
}
