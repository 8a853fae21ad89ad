// What linked.cu uses.
__device__ int factor = 7;

__device__ int scaled(int value) { return factor * value; }
