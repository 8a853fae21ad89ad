// CUB and Thrust as the toolkit ships them, against the standard library. The larger size is not a whole number of
// tiles, and has enough of them for scans to look back across blocks.
#include <algorithm>
#include <numeric>
#include <random>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/execution_policy.h>
#include <thrust/functional.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/sort.h>
#include <thrust/transform.h>

#include "cases.cuh"

constexpr int sizes[] = {1, 1000, 150'001};

std::vector<int> random_values(int count, int bound) {
  std::minstd_rand random(count);
  std::vector<int> values(count);
  for (int& value : values) value = static_cast<int>(random() % bound) - bound / 2;
  return values;
}

// CUB is called twice: for the size of its scratch space, and then to work.
template <class Call>
void with_scratch(Call call) {
  std::size_t bytes = 0;
  SUCCEEDS(call(nullptr, bytes));
  SUCCEEDS(call(allocate<char>(bytes), bytes));
}

void cub_sort() {
  for (const int size : sizes) {
    const std::vector<int> keys = random_values(size, 1 << 18);
    std::vector<int> order(size);
    std::iota(order.begin(), order.end(), 0);
    int *keys_in = upload(keys), *keys_out = allocate<int>(size), *order_in = upload(order),
        *order_out = allocate<int>(size);
    with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys_in, keys_out, order_in, order_out, size);
    });
    std::stable_sort(order.begin(), order.end(), [&](int left, int right) { return keys[left] < keys[right]; });
    EXPECT(download(order_out, size) == order);
  }
}

void cub_scan() {
  for (const int size : sizes) {
    std::vector<int> values = random_values(size, 1000);
    int *in = upload(values), *out = allocate<int>(size);
    with_scratch([&](void* scratch, std::size_t& bytes) {
      return cub::DeviceScan::ExclusiveSum(scratch, bytes, in, out, size);
    });
    std::exclusive_scan(values.begin(), values.end(), values.begin(), 0);
    EXPECT(download(out, size) == values);
  }
}

void cub_reduce() {
  for (const int size : sizes) {
    const std::vector<int> values = random_values(size, 1000);
    int *in = upload(values), *out = allocate<int>(1);
    with_scratch(
        [&](void* scratch, std::size_t& bytes) { return cub::DeviceReduce::Sum(scratch, bytes, in, out, size); });
    EXPECT(download(out, 1)[0] == std::accumulate(values.begin(), values.end(), 0));
  }
}

// An order of its own makes Thrust merge, where it would otherwise use CUB's radix sort.
struct ByMagnitude {
  __host__ __device__ bool operator()(int left, int right) const { return abs(left) < abs(right); }
};

void thrust_sort() {
  for (const int size : sizes) {
    std::vector<int> values = random_values(size, 1 << 30);
    int* data = upload(values);
    thrust::stable_sort(thrust::device, data, data + size, ByMagnitude());
    std::stable_sort(values.begin(), values.end(), ByMagnitude());
    EXPECT(download(data, size) == values);
  }
}

void thrust_scan() {
  for (const int size : sizes) {
    const std::vector<int> whole = random_values(size, 1000);
    std::vector<double> values(whole.begin(), whole.end());
    double* data = upload(values);
    thrust::inclusive_scan(thrust::device, data, data + size, data);
    std::partial_sum(values.begin(), values.end(), values.begin());
    EXPECT(download(data, size) == values);
  }
}

void thrust_reduce() {
  for (const int size : sizes) {
    const std::vector<int> values = random_values(size, 1 << 30);
    int* data = upload(values);
    EXPECT(thrust::reduce(thrust::device, data, data + size, 0LL) ==
           std::accumulate(values.begin(), values.end(), 0LL));
  }
}

// For sm_90, recent toolkits do this with bulk copies and a barrier in shared memory.
void thrust_transform() {
  for (const int size : sizes) {
    std::vector<int> values = random_values(size, 1000);
    int *in = upload(values), *out = allocate<int>(size);
    thrust::transform(thrust::device, in, in + size, in, out, thrust::multiplies<int>());
    for (int& value : values) value *= value;
    EXPECT(download(out, size) == values);
  }
}

int main(int count, char** arguments) {
  return run_case(count, arguments,
                  {CASE(cub_sort), CASE(cub_scan), CASE(cub_reduce), CASE(thrust_sort), CASE(thrust_scan),
                   CASE(thrust_reduce), CASE(thrust_transform)});
}
