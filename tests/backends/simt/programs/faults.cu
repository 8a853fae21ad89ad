// One mistake a case. The test expects each to be reported at the line that its kernel marks.
#include <cassert>

#include "cases.cuh"

__global__ void write_each(int* values) {
  values[blockIdx.x * blockDim.x + threadIdx.x] = 1;  // here
}

void past_the_end() { write_each<<<2, 64>>>(allocate<int>(100)); }
void before_the_start() { write_each<<<1, 32>>>(allocate<int>(100) - 1); }
void null_pointer() { write_each<<<1, 32>>>(nullptr); }

void after_free() {
  int* values = allocate<int>(100);
  cudaFree(values);
  allocate<int>(100);
  write_each<<<1, 32>>>(values);
}

void host_pointer() {
  std::vector<int> values(32);
  write_each<<<1, 32>>>(values.data());
}

__global__ void read_doubles(const char* bytes, double* out) {
  *out = *reinterpret_cast<const double*>(bytes + 4 * threadIdx.x);  // here
}

void misaligned() { read_doubles<<<1, 4>>>(zeros<char>(100), allocate<double>(1)); }

__global__ void overrun_shared(int* out) {
  __shared__ int first[32], second[32];
  second[threadIdx.x % 32] = 0;
  first[threadIdx.x] = 1;  // here
  __syncthreads();
  *out = first[*out] + second[*out];
}

void shared_overrun() { overrun_shared<<<1, 33>>>(zeros<int>(1)); }

__global__ void overrun_local(int* out, int index) {
  volatile int local[8];
  for (int each = 0; each < 8; ++each) local[each] = each;
  *out = local[index];  // here
}

void local_overrun() { overrun_local<<<1, 1>>>(allocate<int>(1), 1000); }

__global__ void accumulate(double* sums) {
  sums[threadIdx.x] += 1;  // here
}

void fresh_sum() {
  double* sums = allocate<double>(32);
  cudaMemset(sums, 0, 5 * sizeof(double));
  accumulate<<<1, 32>>>(sums);
}

__global__ void count(int* counter) {
  atomicAdd(counter, 1);  // here
}

void fresh_counter() { count<<<1, 32>>>(allocate<int>(1)); }

__global__ void visit(const bool* seen, int* out) {
  if (!seen[threadIdx.x]) atomicAdd(out, 1);  // here
}

void fresh_flags() { visit<<<1, 32>>>(allocate<bool>(32), zeros<int>(1)); }

__global__ void histogram(int* out) {
  __shared__ int bins[4];
  atomicAdd(bins + threadIdx.x % 4, 1);  // here
  __syncthreads();
  *out = bins[0];
}

void fresh_shared() { histogram<<<1, 32>>>(allocate<int>(1)); }

__global__ void wait_apart() {
  if (threadIdx.x < 16) {
    __syncwarp();  // here
  } else {
    __syncthreads();
  }
}

void warp_barrier() { wait_apart<<<1, 32>>>(); }

__global__ void wait_at_two_barriers() {
  if (threadIdx.x < 32) {
    asm volatile("bar.sync 1, 64;");  // here
  } else {
    asm volatile("bar.sync 2, 64;");
  }
}

void block_barrier() { wait_at_two_barriers<<<1, 64>>>(); }

__global__ void wait_for_all_blocks(volatile unsigned* arrived) {
  atomicAdd(const_cast<unsigned*>(arrived), 1);
  while (*arrived < gridDim.x) continue;  // here
}

// A V100 holds 80 times 32 of these.
void too_many_to_wait_for() { wait_for_all_blocks<<<2561, 1>>>(zeros<unsigned>(1)); }

__global__ void check_thread() {
  assert(threadIdx.y != 2);  // here
}

void assertion() { check_thread<<<1, dim3(4, 4)>>>(); }

__global__ void fetch(cudaTextureObject_t image, float* out) {
  *out = tex1Dfetch<float>(image, 0);  // here
}

void missing_texture() { fetch<<<1, 1>>>(0, allocate<float>(1)); }

__global__ void paint(cudaSurfaceObject_t canvas) {
  surf1Dwrite(1, canvas, 4 * threadIdx.x);  // here
}

void surface_edge() {
  cudaResourceDesc resource{cudaResourceTypeArray};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  SUCCEEDS(cudaMallocArray(&resource.res.array.array, &format, 3, 0, cudaArraySurfaceLoadStore));
  cudaSurfaceObject_t canvas = 0;
  SUCCEEDS(cudaCreateSurfaceObject(&canvas, &resource));
  paint<<<1, 4>>>(canvas);
}

__global__ void gather(cudaTextureObject_t texture, float4* out) {
  *out = tex2Dgather<float4>(texture, 0, 0);  // here
}

void gathering() { gather<<<1, 1>>>(0, allocate<float4>(1)); }

__global__ void add_previous(const int* in, int* out) {
  out[threadIdx.x] = in[threadIdx.x] + in[static_cast<int>(threadIdx.x) - 1];  // here
}

void stray_read() {
  int* out = allocate<int>(3);
  add_previous<<<1, 3>>>(upload(std::vector{1, 2, 3}), out);
  EXPECT(download(out, 3) == std::vector{1, 3, 5});
}

__global__ void __launch_bounds__(64) bounded() {}

void too_many_threads() { write_each<<<1, dim3(32, 33)>>>(nullptr); }
void too_many_blocks() { write_each<<<dim3(1, 65536), 1>>>(nullptr); }
void too_much_shared() { write_each<<<1, 1, 48 * 1024 + 1>>>(nullptr); }
void over_launch_bounds() { bounded<<<1, 65>>>(); }

void host_access() { EXPECT(zeros<int>(10)[3] == 0); }
void copy_too_long() { download(zeros<int>(10), 11); }

void copy_wrong_way() {
  int value = 0;
  cudaMemcpy(zeros<int>(1), &value, sizeof value, cudaMemcpyDeviceToHost);
}

void double_free() {
  int* values = allocate<int>(1);
  cudaFree(values);
  cudaFree(values);
}

void runtime_call() {
  cudaGraph_t graph;
  cudaGraphCreate(&graph, 0);
}

void driver_call() { find_function<int(void*, const void*)>("cuModuleLoadData")(nullptr, ""); }
void closed_library() { find_function<int(void*)>("cublasCreate_v2")(nullptr); }

// Not the emulator's to explain: it must end as it would have without it.
void ordinary_crash() { *reinterpret_cast<volatile int*>(download(zeros<std::size_t>(1), 1)[0]) = 1; }

int main(int argument_count, char** arguments) {
  return run_case(argument_count, arguments,
                  {CASE(past_the_end),       CASE(before_the_start), CASE(null_pointer),         CASE(after_free),
                   CASE(host_pointer),       CASE(misaligned),       CASE(shared_overrun),       CASE(local_overrun),
                   CASE(fresh_sum),          CASE(fresh_counter),    CASE(fresh_flags),          CASE(fresh_shared),
                   CASE(warp_barrier),       CASE(block_barrier),    CASE(too_many_to_wait_for), CASE(assertion),
                   CASE(missing_texture),    CASE(too_many_threads), CASE(too_many_blocks),      CASE(too_much_shared),
                   CASE(over_launch_bounds), CASE(host_access),      CASE(copy_too_long),        CASE(copy_wrong_way),
                   CASE(double_free),        CASE(runtime_call),     CASE(driver_call),          CASE(closed_library),
                   CASE(ordinary_crash),     CASE(gathering),        CASE(surface_edge),         CASE(stray_read)});
}
