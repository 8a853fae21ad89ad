// CUDA C++ as nvcc compiles it, optimized and for debugging: the math library, calls of every kind, each memory space,
// cooperative groups and printf. Where it can, a case runs the same function on the host for its answer.
#include <cmath>
#include <cstdint>

#include <cooperative_groups.h>
#include <cuda_fp16.h>
#include <cuda_pipeline_primitives.h>

#include "cases.cuh"

namespace groups = cooperative_groups;

constexpr int threads = 96;

template <class Function, class T>
__global__ void tabulate(Function function, T* results) {
  results[threadIdx.x] = function(threadIdx.x);
}

template <class Function>
auto on_device(Function function) {
  auto* results = allocate<decltype(function(0))>(threads);
  tabulate<<<1, threads>>>(function, results);
  return download(results, threads);
}

template <class Function>
void expect_same_on_host(Function function) {
  const auto results = on_device(function);
  for (int thread = 0; thread < threads; ++thread) EXPECT(results[thread] == function(thread));
}

template <class T>
struct MathLibrary {
  struct Results {
    T values[16];
  };
  __host__ __device__ Results operator()(int thread) const {
    const T x = T(0.0625) + T(0.375) * thread;
    // The second sine is large enough for the slow argument reduction, a function with a table in local memory.
    return {{std::sin(x), std::sin(x * T(0x1p40)), std::cos(x), std::tan(x), std::exp(x), std::log(x),
             std::pow(x, T(1.7)), std::sqrt(x), std::cbrt(x), std::atan2(x, T(3)), std::tanh(x), std::erf(x / 16),
             std::fmod(x, T(0.7)), std::hypot(x, T(5)), std::log1p(x), 1 / x}};
  }
};

template <class T>
void expect_close_to_host(T tolerance) {
  const auto results = on_device(MathLibrary<T>());
  for (int thread = 0; thread < threads; ++thread) {
    const auto expected = MathLibrary<T>()(thread);
    for (int function = 0; function < 16; ++function) {
      EXPECT(std::abs(results[thread].values[function] / expected.values[function] - 1) < tolerance);
    }
  }
}

// CUDA documents at most 4 units in the last place for these; the host's library adds one.
void math_library() {
  expect_close_to_host<float>(6 * 0x1p-23F);
  expect_close_to_host<double>(6 * 0x1p-52);
}

struct Record {
  double weight;
  char tag;
  short counts[3];
};

__host__ __device__ __noinline__ Record descend(int depth, Record record) {
  if (depth == 0) return record;
  record.weight += depth;
  Record below = descend(depth - 1, record);
  below.counts[depth % 3] += record.tag;
  return below;
}

struct Recursion {
  __host__ __device__ double operator()(int thread) const {
    const Record result = descend(thread % 11, {0.5, static_cast<char>(thread), {1, 2, 3}});
    return result.weight + result.counts[0] + 1000 * result.counts[1] - result.counts[2];
  }
};

void recursion() { expect_same_on_host(Recursion()); }

struct Shape {
  __host__ __device__ virtual int area(int side) const = 0;
};
struct Square : Shape {
  __host__ __device__ int area(int side) const override { return side * side; }
};
struct Triangle : Shape {
  __host__ __device__ int area(int side) const override { return side * (side + 1) / 2; }
};

__host__ __device__ __noinline__ int area_of(const Shape& shape, int side) { return shape.area(side); }

struct VirtualCalls {
  __host__ __device__ int operator()(int thread) const {
    const Square square;
    const Triangle triangle;
    return area_of(thread % 3 == 0 ? static_cast<const Shape&>(square) : triangle, thread);
  }
};

void virtual_calls() { expect_same_on_host(VirtualCalls()); }

struct WideIntegers {
  __host__ __device__ std::uint64_t operator()(int thread) const {
    std::uint64_t state = thread * 0x9e3779b97f4a7c15;
    signed char history[16] = {};
    for (int step = 0; step < thread; ++step) {
      const auto product = static_cast<unsigned __int128>(state) * (state | 1) + step;
      switch (state % 5) {
        case 0:
          state ^= static_cast<std::uint64_t>(product >> 64);
          break;
        case 1:
          state += static_cast<std::int64_t>(state) / (step - 100);
          break;
        case 2:
          state = state << 13 | state >> 51;
          continue;
        default:
          state -= history[state >> 60] + static_cast<std::uint64_t>(product % 1000003);
      }
      history[step % 16] = static_cast<signed char>(state);
    }
    return state;
  }
};

void wide_integers() { expect_same_on_host(WideIntegers()); }

__constant__ int constant_table[4] = {10, 20, 30, 40};
__device__ int global_table[4] = {100, 200, 300};
__device__ const int* pointer_into_table = global_table + 1;

__device__ __noinline__ int read_through(const int* pointer) { return *pointer; }

__global__ void read_every_space(int* results) {
  __shared__ int fixed[32];
  extern __shared__ int dynamic[];
  int local[2] = {static_cast<int>(threadIdx.x), -1};
  fixed[threadIdx.x] = 1000 + threadIdx.x;
  dynamic[threadIdx.x] = 2000 + threadIdx.x;
  __syncthreads();
  const int* pointers[] = {constant_table + 2, pointer_into_table, global_table + 3, fixed + 7, dynamic + 9, local};
  results[threadIdx.x] = read_through(pointers[threadIdx.x % 6]);
}

void generic_pointers() {
  int* results = allocate<int>(32);
  read_every_space<<<1, 32, 32 * sizeof(int)>>>(results);
  const std::vector<int> found = download(results, 32);
  for (int thread = 0; thread < 32; ++thread) {
    const int expected[] = {30, 200, 0, 1007, 2009, thread};
    EXPECT(found[thread] == expected[thread % 6]);
  }
}

__global__ void reverse_vectors(const float4* in, float4* out) {
  __shared__ float4 staged[32];
  __pipeline_memcpy_async(staged + threadIdx.x, in + threadIdx.x, sizeof(float4));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();
  const float4 value = staged[31 - threadIdx.x];
  out[threadIdx.x] = {value.w, value.z, value.y, __half2float(__float2half(value.x))};
}

void vector_accesses() {
  std::vector<float> values(128);
  for (int index = 0; index < 128; ++index) values[index] = index;
  float* out = allocate<float>(128);
  reverse_vectors<<<1, 32>>>(reinterpret_cast<float4*>(upload(values)), reinterpret_cast<float4*>(out));
  EXPECT(download(out, 128) == std::vector<float>(values.rbegin(), values.rend()));
}

// Lanes that happen to be together take their places with one atomic, and tiles of eight add up their ranks.
__global__ void use_groups(int* counter, int* places, int* sums) {
  if (threadIdx.x % 3 == 0) {
    const groups::coalesced_group active = groups::coalesced_threads();
    const int first = active.thread_rank() == 0 ? atomicAdd(counter, active.size()) : 0;
    atomicAdd(places + active.shfl(first, 0) + active.thread_rank(), 1);
  }
  const auto tile = groups::tiled_partition<8>(groups::this_thread_block());
  int sum = threadIdx.x;
  for (int distance = 4; distance > 0; distance /= 2) sum += tile.shfl_xor(sum, distance);
  sums[threadIdx.x] = sum + 1000 * __syncthreads_count(threadIdx.x % 4 == 0);
}

void cooperative_groups_in_a_block() {
  int *places = zeros<int>(threads / 3), *sums = allocate<int>(threads);
  use_groups<<<1, threads>>>(zeros<int>(1), places, sums);
  EXPECT(download(places, threads / 3) == std::vector<int>(threads / 3, 1));
  const std::vector<int> found = download(sums, threads);
  for (int thread = 0; thread < threads; ++thread) EXPECT(found[thread] == thread / 8 * 64 + 28 + 1000 * threads / 4);
}

__global__ void pass_round_the_grid(int* values) {
  int value = blockIdx.x;
  for (int round = 0; round < 3; ++round) {
    values[blockIdx.x] = value;
#if __CUDA_ARCH__ >= 600
    groups::this_grid().sync();
    value = values[(blockIdx.x + 1) % gridDim.x];
    groups::this_grid().sync();
#else
    value = (value + 1) % gridDim.x;  // cooperative groups have no grid barrier before Pascal
#endif
  }
  values[blockIdx.x] = value;
}

void grid_barrier() {
  int* values = allocate<int>(40);
  void* arguments[] = {&values};
  SUCCEEDS(cudaLaunchCooperativeKernel(reinterpret_cast<void*>(pass_round_the_grid), 40, 64, arguments));
  const std::vector<int> found = download(values, 40);
  for (int block = 0; block < 40; ++block) EXPECT(found[block] == (block + 3) % 40);
}

__global__ void use_heap(int* results) {
  int* own = static_cast<int*>(malloc(sizeof(int) * (threadIdx.x + 1)));
  own[threadIdx.x] = threadIdx.x;
  results[threadIdx.x] = read_through(own + threadIdx.x) + (malloc(1 << 30) == nullptr ? 100 : 0);
  free(own);
}

void device_heap() {
  int* results = allocate<int>(3);
  use_heap<<<1, 3>>>(results);
  EXPECT(download(results, 3) == std::vector<int>{100, 101, 102});
}

__global__ void number_threads(unsigned* numbers) {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  const unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned lane = 0;
  asm("mov.u32 %0, %%laneid;" : "=r"(lane));
  numbers[block * blockDim.x * blockDim.y * blockDim.z + thread] = 100 * block + lane;
}

void three_dimensions() {
  for (const dim3 block : {dim3(5, 3, 7), dim3(40, 2, 2)}) {
    const unsigned size = block.x * block.y * block.z;
    unsigned* numbers = allocate<unsigned>(24 * size);
    number_threads<<<dim3(2, 3, 4), block>>>(numbers);
    const std::vector<unsigned> found = download(numbers, 24 * size);
    for (unsigned index = 0; index < found.size(); ++index)
      EXPECT(found[index] == index / size * 100 + index % size % 32);
  }
}

__global__ void print_formats() {
  printf("%d|%5.2f|%s|%c|%lld|%#x|%-4u|%e|%%|%.2s|%*d\n", -1 - static_cast<int>(threadIdx.x), 3.14159F, "text", 'c',
         -(1LL << 40), 255, 7U, 1e-3, "abc", 3, 5);
}

// The test reads what this prints.
void printing() {
  print_formats<<<1, 2>>>();
  SUCCEEDS(cudaDeviceSynchronize());
}

int main(int count, char** arguments) {
  return run_case(count, arguments,
                  {CASE(math_library), CASE(recursion), CASE(virtual_calls), CASE(wide_integers),
                   CASE(generic_pointers), CASE(vector_accesses), CASE(cooperative_groups_in_a_block),
                   CASE(grid_barrier), CASE(device_heap), CASE(three_dimensions), CASE(printing)});
}
