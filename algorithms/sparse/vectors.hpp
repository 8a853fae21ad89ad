// The vectors of a product as pointers and strides, so that one compiled kernel serves views of every rank and layout.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "heddle/backends/kokkos_compat.hpp"

namespace heddle::detail {

/// Element i of vector k is data[i * stride + k * vector_stride].
template <class T>
struct Vectors {
  T* data;
  std::int64_t size;
  std::int64_t count;
  std::int64_t stride;
  std::int64_t vector_stride;

  /// The same memory, with strides in bytes.
  Vectors<const char> in_bytes() const {
    constexpr auto bytes = static_cast<std::int64_t>(sizeof(T));
    return {reinterpret_cast<const char*>(data), size, count, stride * bytes, vector_stride * bytes};
  }
};

/// Throws OperandError unless x and y fit a product with `rows` results and share no element.
void check_vectors(std::int32_t rows, std::int32_t columns, bool transposed, const Vectors<const char>& x,
                   const Vectors<const char>& y, std::int64_t element_bytes);

template <class Scalar>
struct VectorOperands {
  Scalar alpha;
  Vectors<const Scalar> x;
  Scalar beta;
  Vectors<Scalar> y;

  bool contiguous() const { return x.stride == 1 && y.stride == 1; }

  void check(std::int32_t rows, std::int32_t columns, bool transposed) const {
    check_vectors(rows, columns, transposed, x.in_bytes(), y.in_bytes(), sizeof(Scalar));
  }
};

template <class View>
constexpr bool is_one_contiguous_vector = static_cast<int>(View::rank) == 1 &&
                                          !std::is_same_v<typename View::array_layout, Kokkos::LayoutStride>;

template <class X, class Y, class = std::enable_if_t<Kokkos::is_view<X>::value && Kokkos::is_view<Y>::value>>
using IfVectors = std::enable_if_t<!is_one_contiguous_vector<X> || !is_one_contiguous_vector<Y>>;

template <class T, class Space, class View>
Vectors<T> vectors_in(const View& view) {
  constexpr int rank = static_cast<int>(View::rank);
  static_assert(rank == 1 || rank == 2, "x and y are views of rank 1 or 2");
  static_assert(std::is_convertible_v<typename View::value_type*, T*>, "x and y hold the plan's Scalar, y not const");
  static_assert(Kokkos::SpaceAccessibility<Space, typename View::memory_space>::accessible,
                "x and y are in memory that the plan's execution space can reach");
  Vectors<T> vectors{view.data(), static_cast<std::int64_t>(view.extent(0)), 1,
                     static_cast<std::int64_t>(view.stride(0)), 0};
  if constexpr (rank == 2) {
    vectors.count = static_cast<std::int64_t>(view.extent(1));
    vectors.vector_stride = static_cast<std::int64_t>(view.stride(1));
  }
  return vectors;
}

}  // namespace heddle::detail
