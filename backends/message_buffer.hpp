// An array that kernels use and MPI sends or receives. An MPI that cannot reach a GPU's memory gets a twin of it in
// pinned host memory.
#pragma once

#include "heddle/backends/memory.hpp"
#include "heddle/backends/spaces.hpp"

namespace heddle::detail {

template <class Space, class T>
class MessageBuffer {
 public:
  MessageBuffer(const std::string& label, std::size_t size, bool gpu_aware) : array_(allocate<T, Space>(label, size)) {
    if (is_gpu<Space> && !gpu_aware && size != 0)
      twin_ = Twin(Kokkos::view_alloc(Kokkos::WithoutInitializing, label + "_on_host"), size);
  }

  const Array<T, Space>& array() const { return array_; }
  T* address_for_mpi() const { return twin_.size() != 0 ? twin_.data() : array_.data(); }

  /// These queue a copy on `space`, where one is needed.
  void hand_to_mpi(const Space& space) const {
    if (twin_.size() != 0) Kokkos::deep_copy(space, twin_, array_);
  }
  void take_from_mpi(const Space& space) const {
    if (twin_.size() != 0) Kokkos::deep_copy(space, array_, twin_);
  }

 private:
#ifdef KOKKOS_ENABLE_CUDA
  using Twin = Kokkos::View<T*, std::conditional_t<is_gpu<Space>, Kokkos::CudaHostPinnedSpace, Kokkos::HostSpace>>;
#else
  using Twin = HostArray<T>;
#endif

  Array<T, Space> array_;
  Twin twin_;
};

}  // namespace heddle::detail
