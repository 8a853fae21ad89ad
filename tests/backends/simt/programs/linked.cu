// With linked_part.cu, a program of relocatable device code: a function and a variable come from the other file.
#include <cstdio>

extern __device__ int factor;
__device__ int scaled(int value);

__global__ void check() { printf(scaled(3) == 21 && factor == 7 ? "passed\n" : "wrong\n"); }

int main() {
  check<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
