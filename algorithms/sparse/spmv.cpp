// The plan: checks its operands, picks a format, and hands products to it.
#include "heddle/algorithms/sparse/spmv.hpp"

#include <algorithm>
#include <functional>
#include <limits>

#include "heddle/algorithms/sparse/choose.hpp"
#include "heddle/algorithms/sparse/row_products.hpp"
#include "heddle/core/text.hpp"

namespace heddle {
namespace detail {
namespace {

// Asked for by name, the diagonal format accepts this much padding.
constexpr double least_fill_on_request = 0.25;

template <class Space, class Matrix>
Planning planning_for(const Space& space, const Matrix& matrix, const SpmvOptions& options) {
  fence(space, "heddle::spmv::plan");  // the caller's kernels may still be writing the matrix
  Traits traits = traits_of(space);
  if (options.cache_bytes != 0) {
    traits.cache_bytes = options.cache_bytes;
    traits.near_cache_bytes = std::min(traits.near_cache_bytes, options.cache_bytes);
  }
  return {traits, HostThreads(space),
          Pattern(matrix.rows(), matrix.columns(), to_host(space, matrix.row_offsets()),
                  to_host(space, matrix.column_indices())),
          options};
}

DiagonalLayout diagonals_or_decline(const Planning& planning) {
  auto found = DiagonalLayout::find(planning, least_fill_on_request);
  if (const auto* reason = std::get_if<std::string>(&found)) throw Declined(*reason);
  return std::get<DiagonalLayout>(std::move(found));
}

template <class Space, class Scalar, class Offset>
struct Planner {
  const Space& space;
  const Planning& planning;
  const MatrixOn<Space, Scalar, Offset>& matrix;

  FormatPointer<Space, Scalar> analyse(Choice& choice) const {
    using InPlace = InPlaceFormats<Space, Scalar, Offset>;
    using Converted = ConvertedFormats<Space, Scalar>;
    switch (choice.variant) {
      case SpmvVariant::csr_scalar:
      case SpmvVariant::csr_vector:
        return InPlace::csr(planning, matrix, choice.variant == SpmvVariant::csr_vector);
      case SpmvVariant::merge:
        return InPlace::merge(space, planning, matrix);
      case SpmvVariant::kokkos_kernels:
        return InPlace::kokkos_kernels(matrix);
      case SpmvVariant::ell:
      case SpmvVariant::coo:
      case SpmvVariant::hyb:
      case SpmvVariant::hyb_recursive:
        return Converted::hybrid(space, planning, choice.variant);
      case SpmvVariant::csr_blocked:
        return Converted::blocked(space, planning);
      case SpmvVariant::sliced:
        return Converted::sliced(space, planning);
      case SpmvVariant::diagonal:
        return Converted::diagonal(space, planning,
                                   choice.diagonals ? *choice.diagonals : diagonals_or_decline(planning));
      case SpmvVariant::tiled:
        return Converted::tiled(space, planning);
      default:
        throw OperandError("there is no variant number " + std::to_string(static_cast<int>(choice.variant)));
    }
  }

  FormatPointer<Space, Scalar> build(Choice& choice) const {
    FormatPointer<Space, Scalar> format = analyse(choice);
    format->load_values(
        space, [this] { return planning; }, matrix.values());
    return format;
  }

  FormatPointer<Space, Scalar> build_chosen(Choice& choice) const {
    choice = choose_variant(planning, sizeof(Scalar));
    try {
      return build(choice);
    } catch (const Declined& declined) {
      choice = {SpmvVariant::merge, std::string(name_of(choice.variant)) + " declined, as " + declined.what(), {}};
      return build(choice);
    }
  }

  // The least of a few runs, of which the first warms the cache.
  double seconds_of(const SpmvFormat<Space, Scalar>& format, const Operands<Scalar>& operands) const {
    constexpr int runs = 4;
    double least = std::numeric_limits<double>::infinity();
    for (int run = 0; run < runs; ++run) {
      const Kokkos::Timer timer;
      format.multiply(space, operands);
      fence(space, "heddle::spmv::time");
      least = std::min(least, timer.seconds());
    }
    return least;
  }

  // Only one candidate is held at a time, so the winner is planned twice.
  FormatPointer<Space, Scalar> build_fastest(Choice& choice) const {
    const auto x = allocate<Scalar, Space>("heddle::spmv::trial_x", matrix.columns());
    const auto y = allocate<Scalar, Space>("heddle::spmv::trial_y", matrix.rows());
    scale(space, scale_chunks(planning.traits, matrix.columns()), Operands<Scalar>{0, nullptr, 0, x.data()});
    double best = std::numeric_limits<double>::infinity();
    std::string times;
    for (const SpmvVariant variant : {SpmvVariant::csr_vector, SpmvVariant::merge, SpmvVariant::csr_blocked,
                                      SpmvVariant::sliced, SpmvVariant::diagonal, SpmvVariant::tiled}) {
      try {
        Choice candidate{variant, "", {}};
        const double seconds = seconds_of(*build(candidate), {1, x.data(), 0, y.data()});
        times += (times.empty() ? "" : ", ") + std::string(name_of(variant)) + " " + fixed(seconds * 1e6, 1);
        if (seconds < best) choice.variant = variant;
        best = std::min(best, seconds);
      } catch (const Declined&) {
        continue;
      }
    }
    choice.reason = "it was the fastest, in microseconds (" + times + ")";
    return build(choice);
  }
};

template <class Format>
Format& present(const std::unique_ptr<Format>& format) {
  if (!format) throw Error("the plan is empty: it was moved from, or ran out of memory while taking new values");
  return *format;
}

// Returns whether a product is still to be done: without one, it only scales y.
template <class Space, class Matrix, class Scalar>
bool prepare(const Space& space, const Matrix& matrix, const Operands<Scalar>& operands, std::size_t x_size,
             std::size_t y_size) {
  using std::to_string;
  if (x_size != static_cast<std::size_t>(matrix.columns()) || y_size != static_cast<std::size_t>(matrix.rows())) {
    throw OperandError("the matrix has " + to_string(matrix.rows()) + " rows and " + to_string(matrix.columns()) +
                       " columns, but y has " + to_string(y_size) + " elements and x has " + to_string(x_size));
  }
  const std::less<const Scalar*> before;
  if (x_size != 0 && y_size != 0 && before(operands.x, operands.y + y_size) &&
      before(operands.y, operands.x + x_size)) {
    throw OperandError("x and y overlap");
  }
  if (operands.alpha != 0 && matrix.entries() != 0) return true;
  scale(space, scale_chunks(traits_of(space), matrix.rows()), operands);
  return false;
}

}  // namespace
}  // namespace detail

template <class Space, class Scalar, class Offset>
SpmvPlan<Space, Scalar, Offset>::SpmvPlan(const Space& space, const Matrix& matrix, const SpmvOptions& options)
    : matrix_(matrix), options_(options) {
  const detail::ScopedRegion region("heddle::spmv::plan");
  if (options.strip_columns < 0) throw OperandError("strip_columns is " + std::to_string(options.strip_columns));
  const detail::Planning planning = detail::planning_for(space, matrix, options);
  planning.pattern.check(planning.threads);
  const detail::Planner<Space, Scalar, Offset> planner{space, planning, matrix};
  detail::Choice choice{options.variant, "", {}};
  if (options.variant == SpmvVariant::automatic) {
    format_ = planner.build_chosen(choice);
  } else {
    format_ = options.variant == SpmvVariant::timed ? planner.build_fastest(choice) : planner.build(choice);
  }
  variant_ = choice.variant;
  reason_ = std::move(choice.reason);
}

template <class Space, class Scalar, class Offset>
SpmvPlan<Space, Scalar, Offset>::SpmvPlan(SpmvPlan&&) noexcept = default;

template <class Space, class Scalar, class Offset>
SpmvPlan<Space, Scalar, Offset>& SpmvPlan<Space, Scalar, Offset>::operator=(SpmvPlan&&) noexcept = default;

template <class Space, class Scalar, class Offset>
SpmvPlan<Space, Scalar, Offset>::~SpmvPlan() = default;

template <class Space, class Scalar, class Offset>
void SpmvPlan<Space, Scalar, Offset>::apply(const Space& space, Scalar alpha, const Input& x, Scalar beta,
                                            const Output& y) const {
  const detail::ScopedRegion region("heddle::spmv::apply");
  const detail::Operands<Scalar> operands{alpha, x.data(), beta, y.data()};
  if (detail::prepare(space, matrix_, operands, x.size(), y.size())) detail::present(format_).multiply(space, operands);
}

template <class Space, class Scalar, class Offset>
void SpmvPlan<Space, Scalar, Offset>::update_values(const Space& space, const Input& values) {
  const detail::ScopedRegion region("heddle::spmv::update_values");
  const Matrix updated = matrix_.with_values(values);

  // The old values are freed first, so a failure must leave the plan empty rather than wrong.
  auto loading = std::move(format_);
  detail::present(loading).load_values(
      space, [&] { return detail::planning_for(space, updated, options_); }, values);
  format_ = std::move(loading);
  matrix_ = updated;
}

template <class Space, class Scalar, class Offset>
std::string SpmvPlan<Space, Scalar, Offset>::explanation() const {
  if (reason_.empty()) return detail::present(format_).describe();
  return std::string(name_of(variant_)) + ", because " + reason_ + ". Stored as " + detail::present(format_).describe();
}

template <class Space, class Scalar, class Offset>
std::size_t SpmvPlan<Space, Scalar, Offset>::bytes_moved() const {
  return detail::present(format_).bytes() +
         (matrix_.rows() + std::min<std::size_t>(matrix_.columns(), matrix_.entries())) * sizeof(Scalar);
}

template <class Space, class Scalar, class Offset>
void spmv(const Space& space, typename SpmvPlan<Space, Scalar, Offset>::Output::value_type alpha,
          const CsrMatrix<typename Space::memory_space, Scalar, Offset>& matrix,
          const typename SpmvPlan<Space, Scalar, Offset>::Input& x,
          typename SpmvPlan<Space, Scalar, Offset>::Output::value_type beta,
          const typename SpmvPlan<Space, Scalar, Offset>::Output& y) {
  const detail::ScopedRegion region("heddle::spmv");
  const detail::Operands<Scalar> operands{alpha, x.data(), beta, y.data()};
  if (detail::prepare(space, matrix, operands, x.size(), y.size())) {
    detail::InPlaceFormats<Space, Scalar, Offset>::multiply_once(space, matrix, operands);
  }
}

#define HEDDLE_INSTANTIATE(Space, Scalar, Offset)                                                                 \
  template class SpmvPlan<Space, Scalar, Offset>;                                                                 \
  template void spmv<Space, Scalar, Offset>(const Space&, Scalar, const detail::MatrixOn<Space, Scalar, Offset>&, \
                                            const Array<const Scalar, Space>&, Scalar, const Array<Scalar, Space>&);
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR_AND_OFFSET)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle
