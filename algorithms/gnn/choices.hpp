// What a variant does on a device, as switches and sizes.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>

#include "heddle/algorithms/gnn/gnn_options.hpp"
#include "heddle/backends/dense_library.hpp"

namespace heddle::detail::gnn {

struct Choices {
  bool scatter = false;       ///< aggregate with atomics
  bool always_order = false;  ///< by degree, whether or not that is expected to pay
  bool phase_order = false;   ///< combine first where that is cheaper
  bool fuse = false;          ///< chain the steps between two aggregations
  bool tuned = false;         ///< keep features sparse, split hubs, and order and block where that pays
  bool gpu = false;
  int workers = 1;
  std::size_t block_bytes = 0;   ///< of rows that can be relied on to stay in cache
  std::size_t packed_bytes = 0;  ///< the same in a core's own cache, or 0 if blocks are not to be packed
  /// Products of at least this many multiply-adds go to BLAS or cuBLAS, if there is one.
  double library_work = std::numeric_limits<double>::infinity();
};

Choices choose(const GnnOptions& options, const Traits& traits);

/// The library for the products that the choices give it, or null if the portable kernel is to do them after all.
/// Throws Declined if the variant insists on one and there is none.
std::unique_ptr<DenseLibrary> open_library(GnnVariant variant, bool gpu);

/// The values from one row of a table to the next.
std::int64_t stride_for(std::int64_t width, std::size_t scalar_bytes, bool gpu);

}  // namespace heddle::detail::gnn
