// Small kernels whose MiC figures follow from their source, and launches of a million threads.
#include "cases.cuh"

// An operation that the compiler can neither drop, merge nor make conditional.
__device__ __forceinline__ float squared(float value) {
  asm volatile("mul.f32 %0, %0, %0;" : "+f"(value));
  return value;
}

__global__ void straight(float* values) { values[threadIdx.x] = squared(values[threadIdx.x]); }

__global__ void odd_even(float* values, int* counts) {
  if (threadIdx.x % 2 == 0) {
    values[threadIdx.x] = squared(squared(values[threadIdx.x]));
  } else {
    atomicAdd(counts, 1);
  }
}

__global__ void triangular(float* values, unsigned period) {
  const unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  float value = values[thread];
#pragma unroll 1
  for (unsigned trip = 0; trip <= thread % period; ++trip) value = squared(value);
  values[thread] = value;
}

__global__ void nested(float* values, unsigned rows) {
  float value = values[threadIdx.x];
#pragma unroll 1
  for (unsigned row = 0; row < rows; ++row) {
#pragma unroll 1
    for (unsigned column = 0; column <= threadIdx.x / 32; ++column) value = squared(value);
  }
  values[threadIdx.x] = value;
}

// 64 products, in `chains` chains.
template <int chains>
__global__ void products(float start) {
  float values[chains];
#pragma unroll
  for (int step = 0; step < 64; ++step) values[step % chains] = squared(step < chains ? start : values[step % chains]);
}

void reasoned() {
  float* values = zeros<float>(64);
  label("straight");
  straight<<<1, 64>>>(values);
  label("odd_even");
  odd_even<<<1, 64>>>(values, zeros<int>(1));
  label("triangular");
  triangular<<<1, 64>>>(values, 32);
  label("nested");
  nested<<<1, 64>>>(values, 3);
  nested<<<1, 64>>>(values, 5);
  label("chain");
  products<1><<<1, 32>>>(1);
  label("independent");
  products<16><<<1, 32>>>(1);
}

template <unsigned period>
void million() {
  triangular<<<4096, 256>>>(zeros<float>(1 << 20), period);
}

void faulty() { triangular<<<2, 64>>>(zeros<float>(100), 4); }

int main(int count, char** arguments) {
  return run_case(count, arguments,
                  {CASE(reasoned),
                   CASE(faulty),
                   {"million_alike", million<1>},
                   {"million_in_groups", million<32>},
                   {"million_unlike", million<200>}});
}
