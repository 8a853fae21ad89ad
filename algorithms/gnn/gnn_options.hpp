// The ways to run a graph neural network, and their names on the command line.
#pragma once

#include <array>
#include <cstddef>
#include <string_view>

namespace heddle {

/// `lanes` differs from `classic` by one guideline, and each of the next three from `lanes` by one more.
enum class GnnVariant {
  automatic,     ///< all the guidelines, planned for each layer, with hubs split and sources blocked for the cache
  classic,       ///< a message for each edge, scattered with an atomic for each value, and then the dense product
  lanes,         ///< each vertex gathers its neighbours' rows with lanes over the features, and needs no atomics
  degree_order,  ///< vertices in order of degree, so that the rows that are read most lie together
  phase_order,   ///< the product before the aggregation, where that is allowed and narrows the rows
  fused,         ///< aggregation, product, bias and ReLU in one kernel
  tiled,         ///< automatic, with all dense products in the portable kernel
  blas,          ///< automatic, with all dense products in BLAS or cuBLAS; declined where there is none
};

struct GnnVariantName {
  GnnVariant variant;
  std::string_view name;
};

inline constexpr std::array<GnnVariantName, 8> gnn_variant_names{{
    {GnnVariant::classic, "classic"},
    {GnnVariant::lanes, "lanes"},
    {GnnVariant::degree_order, "degree-order"},
    {GnnVariant::phase_order, "phase-order"},
    {GnnVariant::fused, "fused"},
    {GnnVariant::tiled, "tiled"},
    {GnnVariant::blas, "blas"},
    {GnnVariant::automatic, "auto"},
}};

constexpr std::string_view name_of(GnnVariant variant) {
  for (const GnnVariantName& entry : gnn_variant_names) {
    if (entry.variant == variant) return entry.name;
  }
  return "unknown";
}

/// Features with a smaller share of nonzeros than this are quicker to multiply in compressed rows.
constexpr double sparse_feature_density = 0.15;

struct GnnOptions {
  GnnVariant variant = GnnVariant::automatic;
  /// Whether the plan will be given its features as a CsrMatrix. The one-shot calls set this themselves.
  bool sparse_features = false;
  /// The last-level cache to plan for, where the network has only a share of it; 0 reads it from the device.
  std::size_t cache_bytes = 0;
  /// The cache of one CPU core, into which blocks of rows are packed; 0 reads it from the processor.
  std::size_t core_cache_bytes = 0;
};

}  // namespace heddle
