// The execution spaces for which the kernels are compiled: all that Kokkos has, or with HEDDLE_DEVICE_ONLY just CUDA,
// which shortens a build that only ever runs there.
#pragma once

#include "heddle/backends/kokkos_compat.hpp"

#if defined(KOKKOS_ENABLE_SERIAL) && !defined(HEDDLE_DEVICE_ONLY)
#define HEDDLE_WITH_SERIAL(APPLY) APPLY(Kokkos::Serial)
#else
#define HEDDLE_WITH_SERIAL(APPLY)
#endif

#if defined(KOKKOS_ENABLE_OPENMP) && !defined(HEDDLE_DEVICE_ONLY)
#define HEDDLE_WITH_OPENMP(APPLY) APPLY(Kokkos::OpenMP)
#else
#define HEDDLE_WITH_OPENMP(APPLY)
#endif

#ifdef KOKKOS_ENABLE_CUDA
#define HEDDLE_WITH_CUDA(APPLY) APPLY(Kokkos::Cuda)
#else
#define HEDDLE_WITH_CUDA(APPLY)
#endif

/// Expands APPLY(Space) for each compiled execution space.
#define HEDDLE_FOR_EACH_SPACE(APPLY) HEDDLE_WITH_SERIAL(APPLY) HEDDLE_WITH_OPENMP(APPLY) HEDDLE_WITH_CUDA(APPLY)

namespace heddle::detail {

template <class Space>
constexpr bool is_gpu = !Kokkos::SpaceAccessibility<Space, Kokkos::HostSpace>::accessible;

/// A GPU instance's stream, for a vendor's library; null on a CPU.
template <class Space>
void* stream_of([[maybe_unused]] const Space& space) {
  void* stream = nullptr;
  if constexpr (is_gpu<Space>) stream = space.cuda_stream();
  return stream;
}

}  // namespace heddle::detail
