// The ways to compute a sparse product, and their names on the command line.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace heddle {

enum class SpmvVariant {
  automatic,       ///< picked from the matrix's structure and the device's traits
  timed,           ///< the fastest of the candidates, each planned and timed
  csr_scalar,      ///< a thread a row
  csr_vector,      ///< several lanes a row
  ell,             ///< rows padded to one length
  coo,             ///< a row and a column number with each entry
  hyb,             ///< ELL, and COO for what overflows
  kokkos_kernels,  ///< KokkosSparse::spmv
  hyb_recursive,   ///< levels of ELL, each for the overflow of the one before
  csr_blocked,     ///< strips of columns whose piece of x stays in cache
  merge,           ///< CSR cut into pieces of equal rows plus entries
  sliced,          ///< SIMD slices of rows, with compressed columns and values
  diagonal,        ///< whole diagonals without column numbers, half of them if symmetric
  tiled,           ///< panels of rows that stay in cache while x streams past
};

struct SpmvVariantName {
  SpmvVariant variant;
  std::string_view name;
};

inline constexpr std::array<SpmvVariantName, 14> spmv_variant_names{{
    {SpmvVariant::csr_scalar, "csr-scalar"},
    {SpmvVariant::csr_vector, "csr-vector"},
    {SpmvVariant::ell, "ell"},
    {SpmvVariant::coo, "coo"},
    {SpmvVariant::hyb, "hyb"},
    {SpmvVariant::kokkos_kernels, "kokkos-kernels"},
    {SpmvVariant::hyb_recursive, "hyb-recursive"},
    {SpmvVariant::csr_blocked, "csr-blocked"},
    {SpmvVariant::merge, "merge"},
    {SpmvVariant::sliced, "sliced"},
    {SpmvVariant::diagonal, "diagonal"},
    {SpmvVariant::tiled, "tiled"},
    {SpmvVariant::timed, "timed"},
    {SpmvVariant::automatic, "auto"},
}};

constexpr std::string_view name_of(SpmvVariant variant) {
  for (const SpmvVariantName& entry : spmv_variant_names) {
    if (entry.variant == variant) return entry.name;
  }
  return "unknown";
}

/// What a plan multiplies by. For a real matrix, the last two are the same.
enum class SpmvOperation { plain, transposed, conjugate_transposed };

struct SpmvOptions {
  SpmvVariant variant = SpmvVariant::automatic;
  /// The width of csr_blocked's strips; 0 sizes them from the cache.
  std::int32_t strip_columns = 0;
  /// The last-level cache to plan for, where the product has only a share of it; 0 reads it from the device.
  std::size_t cache_bytes = 0;
  /// A transposed plan makes the transpose once, and is then as fast and as repeatable as a plain one.
  SpmvOperation operation = SpmvOperation::plain;
};

}  // namespace heddle
