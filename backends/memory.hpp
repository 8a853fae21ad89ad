// One-dimensional arrays, and their moves between the host and an execution space's memory.
#pragma once

#include <algorithm>
#include <string>
#include <type_traits>
#include <vector>

#include "heddle/backends/host_machine.hpp"
#include "heddle/backends/kokkos_compat.hpp"

namespace heddle {

/// A contiguous array in the memory of `Space`, an execution space or a memory space.
template <class T, class Space>
using Array = Kokkos::View<T*, typename Space::memory_space>;

template <class T>
using HostArray = Array<T, Kokkos::HostSpace>;

namespace detail {

template <class Space>
constexpr bool in_host_memory = std::is_same_v<typename Space::memory_space, Kokkos::HostSpace>;

/// An untouched array, so that its pages land beside the threads that first write them.
template <class T, class Space = Kokkos::HostSpace>
Array<T, Space> allocate(const std::string& label, std::size_t size) {
  Array<T, Space> array(Kokkos::view_alloc(Kokkos::WithoutInitializing, label), size);
  if constexpr (in_host_memory<Space>) advise_huge_pages(array.data(), size * sizeof(T));
  return array;
}

/// The array itself where it already lies in `Target`'s memory; otherwise a finished copy, made on `space`.
template <class Target, class Space, class View>
Array<typename View::value_type, Target> place_in([[maybe_unused]] const Space& space, const View& array) {
  Array<typename View::value_type, Target> placed;
  if constexpr (std::is_same_v<typename Target::memory_space, typename View::memory_space>) {
    placed = array;
  } else {
    auto copy =
        allocate<typename View::non_const_value_type, Target>("heddle::copy_of::" + array.label(), array.size());
    if (array.size() != 0) Kokkos::deep_copy(space, copy, array);
    fence(space, "heddle::copy");
    placed = copy;
  }
  return placed;
}

template <class Space, class View>
auto to_device(const Space& space, const View& array) {
  return place_in<Space>(space, array);
}

template <class Space, class View>
auto to_host(const Space& space, const View& array) {
  return place_in<Kokkos::HostSpace>(space, array);
}

template <class T>
HostArray<T> to_array(const std::string& label, const std::vector<T>& items) {
  HostArray<T> array = allocate<T>(label, items.size());
  std::copy(items.begin(), items.end(), array.data());
  return array;
}

template <class... Views>
std::size_t bytes_of(const Views&... arrays) {
  return ((arrays.size() * sizeof(typename Views::value_type)) + ...);
}

}  // namespace detail
}  // namespace heddle
