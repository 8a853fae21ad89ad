#include "heddle/algorithms/gnn/choices.hpp"

#include <algorithm>

#include "heddle/backends/row_pack.hpp"
#include "heddle/core/error.hpp"

namespace heddle::detail::gnn {

Choices choose(const GnnOptions& options, const Traits& traits) {
  const GnnVariant variant = options.variant;
  Choices choices;
  choices.gpu = traits.gpu;
  choices.workers = traits.workers;
  choices.tuned = variant == GnnVariant::automatic || variant == GnnVariant::tiled || variant == GnnVariant::blas;
  choices.scatter = variant == GnnVariant::classic;
  choices.always_order = variant == GnnVariant::degree_order;
  choices.phase_order = choices.tuned || variant == GnnVariant::phase_order;
  // A GPU's chained kernel has the product's registers, and so too few warps to hide the aggregation's latency.
  choices.fuse = (choices.tuned && !traits.gpu) || variant == GnnVariant::fused;

  // Scattered rows came at 100 GB/s from 8 MB of an EPYC's 32 MB, at 60 from 16 MB, and at 16 from memory. Each thread
  // reads the whole block, so a second instance of the cache holds the same rows again.
  const std::size_t cache = options.cache_bytes != 0 ? options.cache_bytes
                            : traits.gpu             ? traits.cache_bytes
                                                     : host_processor().last_cache_bytes;
  choices.block_bytes = cache / 3;

  // A Xeon core, with 1.25 MiB of its own, reads a scattered line from there in 0.7 ns and from the last level in 4.
  // Two fifths of it made the best block. Cores with less, as the EPYC's, come with a last level that is fast enough.
  constexpr std::size_t least_core_cache = 1 << 20;
  const std::size_t own = traits.near_cache_bytes >= least_core_cache ? traits.near_cache_bytes : 0;
  if (choices.tuned && !traits.gpu)
    choices.packed_bytes = (options.core_cache_bytes != 0 ? options.core_cache_bytes : own) * 2 / 5;

  // With multiply-adds, the portable product is faster on a CPU than OpenBLAS, which packs the rows first. A GPU's
  // lacks cuBLAS's staging in shared memory, and is kept for products so small that a second launch would cost more.
  constexpr double least_library_work = 1 << 24;
  if (variant == GnnVariant::blas) {
    choices.library_work = 0;
  } else if (variant == GnnVariant::automatic && (traits.gpu || built_without_fma)) {
    choices.library_work = least_library_work;
  }
  return choices;
}

std::unique_ptr<DenseLibrary> open_library(GnnVariant variant, bool gpu) {
  std::unique_ptr<DenseLibrary> library = DenseLibrary::open(gpu);
  if (variant != GnnVariant::blas) return library && library->tuned() ? std::move(library) : nullptr;
  if (!library) throw Declined(gpu ? "cuBLAS is not available here" : "this build has no BLAS");
  return library;
}

std::int64_t stride_for(std::int64_t width, std::size_t scalar_bytes, bool gpu) {
  constexpr std::int64_t sector_bytes = 32;
  const std::int64_t bytes = width * static_cast<std::int64_t>(scalar_bytes);
  const std::int64_t unit =
      gpu || std::max<std::int64_t>(bytes, simd_bytes) <= sector_bytes ? sector_bytes : cache_line_bytes;
  std::int64_t padded = (bytes + unit - 1) / unit * unit;
  // A slice of rows that lie a high power of two apart would use only some of a CPU cache's sets.
  if (!gpu && padded % 512 == 0) padded += cache_line_bytes;
  return padded / static_cast<std::int64_t>(scalar_bytes);
}

}  // namespace heddle::detail::gnn
