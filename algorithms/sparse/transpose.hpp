// The transpose of a matrix. Its pattern is made once on the host, and its values are gathered on the device whenever
// they change.
#pragma once

#include <cstdint>

#include "heddle/algorithms/sparse/pattern.hpp"
#include "heddle/algorithms/sparse/spmv_options.hpp"
#include "heddle/backends/warp.hpp"
#include "heddle/core/complex_matrix.hpp"

namespace heddle::detail {

/// Each row's columns rise, for any number of threads.
template <class Offset>
struct Transpose {
  HostArray<Offset> offsets;
  HostArray<std::int32_t> indices;
  HostArray<Offset> sources;  ///< each entry's place in the original

  Transpose(const HostThreads& threads, const Pattern& pattern);
};

template <class Scalar, class Offset>
struct GatherValues {
  ChunkBounds chunks;
  const Scalar* values;
  const Offset* sources;
  Scalar* gathered;
  bool conjugate;

  template <class Warp>
  KOKKOS_INLINE_FUNCTION void operator()(int chunk, const Warp& warp) const {
    const std::int64_t end = smaller((chunk + 1) * chunks.length, chunks.size);
    for (std::int64_t at = chunk * chunks.length + warp.lane; at < end; at += Warp::size) {
      Scalar value = values[sources[at]];
      if constexpr (is_complex<Scalar>) {
        if (conjugate) value = Kokkos::conj(value);
      }
      gathered[at] = value;
    }
  }
};

template <class Scalar, class Space, class Sources>
Array<const Scalar, Space> transposed_values(const Space& space, const Array<const Scalar, Space>& values,
                                             const Sources& sources, SpmvOperation operation) {
  const char* const label = "heddle::spmv::transpose::values";
  const auto size = static_cast<std::int64_t>(values.size());
  const auto gathered = allocate<Scalar, Space>(label, size);
  const Chunks chunks(traits_of(space), size, 8 * Warp<Space>::size, size);
  launch_warps<WarpOf<Space>>(space, label, chunks.count(),
                              GatherValues<Scalar, typename Sources::non_const_value_type>{
                                  chunks.bounds(), values.data(), sources.data(), gathered.data(),
                                  operation == SpmvOperation::conjugate_transposed});
  fence(space, label);
  return gathered;
}

}  // namespace heddle::detail
