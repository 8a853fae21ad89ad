// Which form a matrix gets. The tests here are cheap, since a short solve takes no longer than a few plans.
#include "heddle/algorithms/sparse/solver/swept_matrix.hpp"

#include <atomic>
#include <set>

#include "heddle/algorithms/sparse/diagonal_layout.hpp"
#include "heddle/algorithms/sparse/value_dictionary.hpp"
#include "heddle/core/hash.hpp"

namespace heddle::detail {
namespace {

bool offsets_are_sound(const Planning& planning) {
  const Pattern& pattern = planning.pattern;
  std::atomic<bool> sound{pattern.start(0) == 0 && pattern.start(pattern.rows()) == pattern.entries()};
  planning.threads.run_ranges("heddle::cg::check_offsets", pattern.rows(), [&](std::int64_t begin, std::int64_t end) {
    bool falls = false;
    for (std::int64_t row = begin; row < end; ++row) falls |= pattern.start(row + 1) < pattern.start(row);
    if (falls) sound = false;
  });
  return sound;
}

bool looks_like_diagonals(const Pattern& pattern) {
  constexpr int samples = 64;
  const std::int64_t most = std::min<std::int64_t>(most_diagonals, 2 * pattern.entries() / pattern.rows());
  std::set<std::int64_t> offsets;
  for (int sample = 0; sample < samples; ++sample) {
    const std::int64_t row = below(mix(sample), pattern.rows());
    for (std::int64_t at = pattern.start(row); at < pattern.start(row + 1); ++at) {
      offsets.insert(pattern.indices()[at] - row);
      if (static_cast<std::int64_t>(offsets.size()) > most) return false;
    }
  }
  return true;
}

}  // namespace

template <class Scalar>
std::unique_ptr<SweptMatrix<Scalar>> SweptMatrix<Scalar>::plan(const Planning& planning, const Scalar* values) {
  const Pattern& pattern = planning.pattern;
  const SpmvOptions& options = planning.options;
  if (options.variant != SpmvVariant::automatic || options.strip_columns < 0 || pattern.entries() == 0 ||
      !offsets_are_sound(planning))
    return nullptr;
  if (looks_like_diagonals(pattern)) {
    if (auto matrix = stencil(planning, values)) return matrix;
  }
  // From cache, slices are the faster. So are they where a byte can stand for each value.
  if (pattern.entries() * sizeof(Scalar) <= planning.traits.cache_bytes / 4 ||
      ValueDictionary<Scalar>::of(planning.threads, values, pattern.entries(), ValueDictionary<Scalar>::capacity))
    return nullptr;
  return folded(planning, values);
}

template std::unique_ptr<SweptMatrix<float>> SweptMatrix<float>::plan(const Planning&, const float*);
template std::unique_ptr<SweptMatrix<double>> SweptMatrix<double>::plan(const Planning&, const double*);

}  // namespace heddle::detail
