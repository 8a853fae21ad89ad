// A C caller's arrays as views in the memory of the default execution space.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

#include "heddle/algorithms/sparse/bindings/heddle.h"
#include "heddle/backends/spaces.hpp"
#include "heddle/core/csr_matrix.hpp"

namespace heddle::detail::c {

using Space = Kokkos::DefaultExecutionSpace;

/// Whether kernels can use the caller's arrays where they are.
inline bool reachable(int flags) { return in_host_memory<Space> || (flags & HEDDLE_ON_DEVICE) != 0; }

inline void require_array(const char* name, const void* data, std::int64_t size) {
  if (data == nullptr && size != 0) throw OperandError(std::string(name) + " is null");
}

template <class T>
HostArray<const T> read_on_host(const T* data, std::int64_t size, int flags) {
  if (!reachable(flags)) return HostArray<const T>(data, size);
  return to_host(Space(), Array<const T, Space>(data, size));
}

/// An array for a plan to keep: the caller's own if it may be borrowed, or a copy.
template <class T>
Array<const T, Space> kept(const char* name, const T* data, std::int64_t size, int flags) {
  require_array(name, data, size);
  if (!reachable(flags)) return to_device(Space(), HostArray<const T>(data, size));
  Array<const T, Space> given(data, size);
  if ((flags & HEDDLE_BORROW) != 0) return given;
  const auto copy = allocate<T, Space>(std::string("heddle::c::") + name, size);
  Kokkos::deep_copy(Space(), copy, given);
  return copy;
}

/// The same, counted from 0.
inline Array<const int, Space> kept_indices(const char* name, const int* data, std::int64_t size, int flags) {
  if ((flags & HEDDLE_ONE_BASED) == 0) return kept(name, data, size, flags);
  require_array(name, data, size);
  const HostArray<const int> given = read_on_host(data, size, flags);
  const auto shifted = allocate<int>(std::string("heddle::c::") + name, size);
  const int* from = given.data();
  int* to = shifted.data();
  HostThreads(Space()).run_ranges("heddle::c::shift", size, [=](std::int64_t begin, std::int64_t end) {
    for (std::int64_t at = begin; at < end; ++at) {
      if (from[at] < 1) throw OperandError(name + (" holds " + std::to_string(from[at])) + ", but counts from 1");
      to[at] = from[at] - 1;
    }
  });
  return to_device(Space(), shifted);
}

inline CsrMatrix<Space::memory_space, double, int> matrix_from(int rows, int columns, const int* offsets,
                                                               const int* indices, const double* values, int flags) {
  if (rows < 0 || rows > max_dimension) throw OperandError("rows is " + std::to_string(rows));
  require_array("offsets", offsets, 1);
  const int base = (flags & HEDDLE_ONE_BASED) != 0 ? 1 : 0;
  const int first = read_on_host(offsets, 1, flags)[0];
  const int last = read_on_host(offsets + rows, 1, flags)[0];
  if (first != base || last < base) {
    throw OperandError("offsets runs from " + std::to_string(first) + " to " + std::to_string(last) +
                       ", but must rise from " + std::to_string(base));
  }
  return {rows, columns, kept_indices("offsets", offsets, rows + std::int64_t{1}, flags),
          kept_indices("indices", indices, last - base, flags), kept("values", values, last - base, flags)};
}

/// Vectors of `size` elements that start `stride` apart.
struct Columns {
  const char* name;
  std::int64_t size;
  std::int64_t count;
  std::int64_t stride;
};

/// Room on the device for vectors that the caller has on the host, kept from call to call.
class Staged {
 public:
  /// The vectors themselves where kernels can reach them; otherwise their room, which is filled if they are `read`.
  template <class T>
  Kokkos::View<T**, Kokkos::LayoutStride, Space::memory_space> view(T* data, const Columns& columns, int flags,
                                                                    bool read) {
    using Strided = Kokkos::View<T**, Kokkos::LayoutStride, Space::memory_space>;
    if (columns.count < 0) throw OperandError("vectors is " + std::to_string(columns.count));
    if (columns.stride < columns.size) {
      throw OperandError(columns.name + (" has a stride of " + std::to_string(columns.stride)) +
                         ", but its vectors have " + std::to_string(columns.size) + " elements");
    }
    require_array(columns.name, data, columns.size * columns.count);
    if (reachable(flags)) return Strided(data, Kokkos::LayoutStride(columns.size, 1, columns.count, columns.stride));
    const auto size = static_cast<std::size_t>(columns.size * columns.count);
    if (room_.size() < size) room_ = allocate<double, Space>("heddle::c::vectors", size);
    for (std::int64_t vector = 0; vector < columns.count && read; ++vector) {
      Kokkos::deep_copy(Space(), place_of(vector, columns),
                        HostArray<const double>(data + vector * columns.stride, columns.size));
    }
    return Strided(room_.data(), Kokkos::LayoutStride(columns.size, 1, columns.count, columns.size));
  }

  void copy_back(double* data, const Columns& columns, int flags) const {
    if (reachable(flags)) return;
    for (std::int64_t vector = 0; vector < columns.count; ++vector) {
      Kokkos::deep_copy(Space(), HostArray<double>(data + vector * columns.stride, columns.size),
                        place_of(vector, columns));
    }
    fence(Space(), "heddle::c");
  }

 private:
  Array<double, Space> place_of(std::int64_t vector, const Columns& columns) const {
    return Array<double, Space>(room_.data() + vector * columns.size, columns.size);
  }

  Array<double, Space> room_;
};

}  // namespace heddle::detail::c
