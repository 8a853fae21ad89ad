// The plan: checks its operands, picks a format, and hands products to it.
#include "heddle/algorithms/sparse/spmv.hpp"

#include <algorithm>
#include <limits>

#include "heddle/algorithms/sparse/choose.hpp"
#include "heddle/algorithms/sparse/general_product.hpp"
#include "heddle/algorithms/sparse/row_products.hpp"
#include "heddle/algorithms/sparse/transpose.hpp"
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

template <class Scalar>
Operands<Scalar> operands_of(const VectorOperands<Scalar>& all, std::int64_t vector) {
  return {all.alpha, all.x.data + vector * all.x.vector_stride, all.beta, all.y.data + vector * all.y.vector_stride};
}

template <class Scalar, class Input, class Output>
VectorOperands<Scalar> one_vector(Scalar alpha, const Input& x, Scalar beta, const Output& y) {
  const auto size_of = [](const auto& view) { return static_cast<std::int64_t>(view.size()); };
  return {alpha, {x.data(), size_of(x), 1, 1, 0}, beta, {y.data(), size_of(y), 1, 1, 0}};
}

// Returns whether a product is still to be done: without one, it only scales y.
template <class Space, class Matrix, class Scalar>
bool prepare(const Space& space, const Matrix& matrix, const Operands<Scalar>& operands) {
  if (operands.alpha != 0 && matrix.entries() != 0) return true;
  scale(space, scale_chunks(traits_of(space), matrix.rows()), operands);
  return false;
}

SpmvVariant complex_variant(SpmvVariant asked) {
  if (asked == SpmvVariant::automatic) return SpmvVariant::merge;
  if (asked == SpmvVariant::merge || asked == SpmvVariant::csr_scalar || asked == SpmvVariant::csr_vector) return asked;
  throw Declined("complex matrices take csr-scalar, csr-vector or merge");
}

// A CPU thread takes a block of rows through one vector after another, with the format's own kernel. Only the first
// reads the block from memory.
template <class Space, class Scalar>
struct BlocksKernel {
  static constexpr const char* label = "heddle::spmv::blocks";
  const SpmvFormat<Space, Scalar>& format;
  const VectorOperands<Scalar>& operands;
  std::size_t pieces;

  void operator()(int piece, const Warp<Space>&) const {
    const std::size_t blocks = format.row_blocks().size() - 1;
    for (std::size_t block = blocks * piece / pieces; block < blocks * (piece + 1) / pieces; ++block) {
      for (std::int64_t vector = 0; vector < operands.x.count; ++vector)
        format.multiply_block(block, operands_of(operands, vector));
    }
  }
};

// Into how many pieces BlocksKernel cuts the product, or 0 if it does not suit.
template <class Format, class Scalar>
std::size_t block_pieces(const Format& format, int threads, const VectorOperands<Scalar>& operands) {
  constexpr std::size_t most_per_thread = 32;
  const auto busy = static_cast<std::size_t>(threads);
  if (!operands.contiguous() || format.row_blocks().size() <= busy) return 0;
  return busy == 1 ? 1 : std::min(format.row_blocks().size() - 1, most_per_thread * busy);
}

}  // namespace
}  // namespace detail

template <class Space, class Scalar, class Offset>
SpmvPlan<Space, Scalar, Offset>::SpmvPlan(const Space& space, const Matrix& matrix, const SpmvOptions& options)
    : matrix_(matrix), factor_(matrix), options_(options) {
  const detail::ScopedRegion region("heddle::spmv::plan");
  if (options.strip_columns < 0) throw OperandError("strip_columns is " + std::to_string(options.strip_columns));
  if constexpr (detail::is_complex<Scalar>) variant_ = detail::complex_variant(options.variant);
  detail::Planning planning = detail::planning_for(space, matrix, options);
  planning.pattern.check(planning.threads);
  if (options.operation != SpmvOperation::plain) {
    const detail::Transpose<Offset> transpose(planning.threads, planning.pattern);
    planning.pattern = {matrix.columns(), matrix.rows(), HostArray<const Offset>(transpose.offsets), transpose.indices};
    sources_ = detail::to_device(space, transpose.sources);
    factor_ = Matrix(matrix.columns(), matrix.rows(), detail::to_device(space, transpose.offsets),
                     detail::to_device(space, transpose.indices),
                     detail::transposed_values<Scalar>(space, matrix.values(), sources_, options.operation));
  }
  using General = detail::GeneralProduct<Space, Scalar>;
  if constexpr (detail::is_complex<Scalar>) {
    general_ = std::make_unique<General>(space, planning, variant_);
    if (options.variant == SpmvVariant::automatic) reason_ = "the matrix is complex";
  } else {
    const detail::Planner<Space, Scalar, Offset> planner{space, planning, factor_};
    detail::Choice choice{options.variant, "", {}};
    if (options.variant == SpmvVariant::automatic) {
      format_ = planner.build_chosen(choice);
    } else {
      format_ = options.variant == SpmvVariant::timed ? planner.build_fastest(choice) : planner.build(choice);
    }
    variant_ = choice.variant;
    reason_ = std::move(choice.reason);
    general_ = std::make_unique<General>(space, planning, variant_);
  }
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
  apply_to(space, detail::one_vector(alpha, x, beta, y));
}

template <class Space, class Scalar, class Offset>
void SpmvPlan<Space, Scalar, Offset>::apply_to(const Space& space,
                                               const detail::VectorOperands<Scalar>& operands) const {
  const detail::ScopedRegion region("heddle::spmv::apply");
  operands.check(factor_.rows(), factor_.columns(), options_.operation != SpmvOperation::plain);
  const auto& general = detail::present(general_);
  if constexpr (!detail::is_complex<Scalar>) {
    if (operands.x.count == 1 && operands.contiguous()) {
      const detail::Operands<Scalar> only = detail::operands_of(operands, 0);
      if (detail::prepare(space, factor_, only)) format_->multiply(space, only);
      return;
    }
    if constexpr (!detail::is_gpu<Space>) {
      const std::size_t pieces = detail::block_pieces(*format_, general.threads(), operands);
      if (pieces != 0 && operands.alpha != 0 && factor_.entries() != 0) {
        return detail::for_each_warp(space, static_cast<int>(pieces),
                                     detail::BlocksKernel<Space, Scalar>{*format_, operands, pieces});
      }
    }
  }
  general.multiply(space, detail::arrays_of(factor_), operands);
}

template <class Space, class Scalar, class Offset>
void SpmvPlan<Space, Scalar, Offset>::update_values(const Space& space, const Input& values) {
  const detail::ScopedRegion region("heddle::spmv::update_values");
  const Matrix updated = matrix_.with_values(values);
  detail::present(general_);

  // The old values are freed first, so a failure must leave the plan empty rather than wrong.
  auto set_aside = std::move(general_);
  if (options_.operation == SpmvOperation::plain) {
    factor_ = updated;
  } else {
    factor_ = factor_.with_values(detail::transposed_values<Scalar>(space, values, sources_, options_.operation));
  }
  if constexpr (!detail::is_complex<Scalar>) {
    format_->load_values(
        space, [&] { return detail::planning_for(space, factor_, options_); }, factor_.values());
  }
  general_ = std::move(set_aside);
  matrix_ = updated;
}

template <class Space, class Scalar, class Offset>
std::string SpmvPlan<Space, Scalar, Offset>::explanation() const {
  const auto& general = detail::present(general_);
  std::string stored = format_ ? format_->describe() : general.describe();
  if (options_.operation != SpmvOperation::plain) stored += "; transposed while planning";
  return reason_.empty() ? stored : std::string(name_of(variant_)) + ", because " + reason_ + ". Stored as " + stored;
}

template <class Space, class Scalar, class Offset>
bool SpmvPlan<Space, Scalar, Offset>::uses_format(const detail::VectorOperands<Scalar>& operands) const {
  const int threads = detail::present(general_).threads();
  return format_ &&
         ((operands.x.count == 1 && operands.contiguous()) || detail::block_pieces(*format_, threads, operands) != 0);
}

template <class Space, class Scalar, class Offset>
std::string SpmvPlan<Space, Scalar, Offset>::explanation_for(const detail::VectorOperands<Scalar>& operands) const {
  const bool several = operands.x.count > 1;
  if (uses_format(operands)) return explanation() + (several ? "; each block of rows serves all the vectors" : "");
  return (format_ ? "these vectors take " + general_->describe() : explanation()) +
         (several ? "; a pass serves up to " + std::to_string(general_->most_vectors) + " vectors" : "");
}

template <class Space, class Scalar, class Offset>
std::size_t SpmvPlan<Space, Scalar, Offset>::bytes_moved() const {
  return bytes_for(detail::one_vector<Scalar>(1, Input(), 0, Output()));
}

template <class Space, class Scalar, class Offset>
std::size_t SpmvPlan<Space, Scalar, Offset>::bytes_for(const detail::VectorOperands<Scalar>& operands) const {
  const std::int64_t count = operands.x.count;
  return (uses_format(operands) ? format_->bytes() : general_->bytes(factor_.bytes(), count)) +
         (factor_.rows() + std::min<std::size_t>(factor_.columns(), factor_.entries())) * count * sizeof(Scalar);
}

template <class Space, class Scalar, class Offset>
void spmv(const Space& space, typename SpmvPlan<Space, Scalar, Offset>::Output::value_type alpha,
          const CsrMatrix<typename Space::memory_space, Scalar, Offset>& matrix,
          const typename SpmvPlan<Space, Scalar, Offset>::Input& x,
          typename SpmvPlan<Space, Scalar, Offset>::Output::value_type beta,
          const typename SpmvPlan<Space, Scalar, Offset>::Output& y) {
  const detail::ScopedRegion region("heddle::spmv");
  const detail::VectorOperands<Scalar> operands = detail::one_vector(alpha, x, beta, y);
  operands.check(matrix.rows(), matrix.columns(), false);
  if constexpr (detail::is_complex<Scalar>) {
    detail::GeneralProduct<Space, Scalar>(traits_of(space), matrix.rows(), matrix.entries(), true)
        .multiply(space, detail::arrays_of(matrix), operands);
  } else if (const auto only = detail::operands_of(operands, 0); detail::prepare(space, matrix, only)) {
    detail::InPlaceFormats<Space, Scalar, Offset>::multiply_once(space, matrix, only);
  }
}

#define HEDDLE_INSTANTIATE(Space, Scalar, Offset)                                                                 \
  template class SpmvPlan<Space, Scalar, Offset>;                                                                 \
  template void spmv<Space, Scalar, Offset>(const Space&, Scalar, const detail::MatrixOn<Space, Scalar, Offset>&, \
                                            const Array<const Scalar, Space>&, Scalar, const Array<Scalar, Space>&);
#define HEDDLE_EACH_COMPLEX(Space)                                 \
  HEDDLE_INSTANTIATE(Space, Kokkos::complex<float>, std::int32_t)  \
  HEDDLE_INSTANTIATE(Space, Kokkos::complex<float>, std::int64_t)  \
  HEDDLE_INSTANTIATE(Space, Kokkos::complex<double>, std::int32_t) \
  HEDDLE_INSTANTIATE(Space, Kokkos::complex<double>, std::int64_t)
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR_AND_OFFSET)
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_COMPLEX)
#undef HEDDLE_EACH_COMPLEX
#undef HEDDLE_INSTANTIATE

}  // namespace heddle
