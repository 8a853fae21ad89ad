// The smallest program that needs the emulator, to be built in ways that it can and cannot trace.
#include <cstdio>

__global__ void greet() { printf("passed\n"); }

int main() {
  greet<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
