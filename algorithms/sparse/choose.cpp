#include "heddle/algorithms/sparse/choose.hpp"

#include <algorithm>

#include "heddle/core/text.hpp"

namespace heddle::detail {
namespace {

// Diagonals this full move no more bytes than slices with 16-bit columns do.
constexpr double least_diagonal_fill = 0.8;

// Above this share of scattered reads, tiles beat slices on two EPYC cores.
constexpr double most_misses = 0.3;

// The share of reads of x that miss a direct-mapped model of the near cache and that no prefetcher would foresee,
// on stretches of entries from all over the matrix. Each stretch first warms the model.
double scattered_share(const Planning& planning, std::size_t scalar_bytes) {
  const Pattern& pattern = planning.pattern;
  constexpr int stretches = 16;
  std::size_t lines = 2;
  while (2 * lines * cache_line_bytes <= planning.traits.near_cache_bytes) lines *= 2;
  const std::int64_t length = std::min<std::int64_t>(4 * lines, pattern.entries() / (4 * stretches));
  const int shift = scalar_bytes == 4 ? 4 : 3;
  std::vector<std::int32_t> held(lines, -1);
  std::int64_t misses = 0;
  for (int stretch = 0; stretch < stretches; ++stretch) {
    const std::int32_t* columns =
        pattern.indices() + pattern.entries() * (2 * stretch + 1) / (2 * stretches) - length / 2;
    for (std::int64_t at = 0; at < length; ++at) {
      const std::int32_t line = columns[at] >> shift;
      const bool foreseen = held[line & (lines - 1)] == line || held[(line - 1) & (lines - 1)] == line - 1;
      held[line & (lines - 1)] = line;
      misses += !foreseen && at >= length / 2 ? 1 : 0;
    }
  }
  const std::int64_t counted = stretches * (length - length / 2);
  return length < 2 ? 0 : static_cast<double>(misses) / static_cast<double>(counted);
}

}  // namespace

Choice choose_variant(const Planning& planning, std::size_t scalar_bytes) {
  const Pattern& pattern = planning.pattern;
  const Traits& traits = planning.traits;

  // A row to a lane would leave most of a GPU idle, and each lane with a long walk.
  if (traits.gpu && pattern.rows() < traits.workers * traits.lanes / 8 &&
      pattern.entries() > 8 * std::int64_t{pattern.rows()}) {
    return {SpmvVariant::merge, "the rows are too few to give each lane of the device its own", {}};
  }

  auto diagonals = DiagonalLayout::find(planning, least_diagonal_fill);
  if (auto* layout = std::get_if<DiagonalLayout>(&diagonals)) {
    const double slots = static_cast<double>(layout->offsets.size()) * pattern.rows();
    return {SpmvVariant::diagonal, "the entries fill " + percent(pattern.entries(), slots) + " of a few diagonals",
            std::move(*layout)};
  }

  const std::size_t x_bytes = pattern.columns() * scalar_bytes;
  // On a CPU, scattered reads of the last-level cache beat tiles until x fills an eighth of it.
  if (x_bytes <= (traits.gpu ? traits.cache_bytes : std::max(2 * traits.near_cache_bytes, traits.cache_bytes / 8)))
    return {SpmvVariant::sliced, "x stays in cache", {}};
  const double scattered = scattered_share(planning, scalar_bytes);
  const std::string misses = percent(scattered, 1) + " of sampled reads of x miss a model of the L2 cache";
  if (scattered <= most_misses) return {SpmvVariant::sliced, "only " + misses, {}};

  // Neither strips nor panels split a row among workers.
  const std::int64_t longest = pattern.longest_row(planning.threads);
  if (longest * traits.workers > pattern.work()) {
    return {SpmvVariant::sliced, misses + ", but one row is more than a worker's share", {}};
  }
  if (!traits.gpu) return {SpmvVariant::tiled, misses, {}};
  // Each strip is a pass over its rows of y, which pays only if a row has several entries in it.
  const double strips = 2.0 * static_cast<double>(x_bytes) / static_cast<double>(traits.cache_bytes);
  if (static_cast<double>(pattern.entries()) > 2 * strips * pattern.rows())
    return {SpmvVariant::csr_blocked, misses, {}};
  return {SpmvVariant::sliced, misses + ", but rows are too short to cut into strips", {}};
}

}  // namespace heddle::detail
