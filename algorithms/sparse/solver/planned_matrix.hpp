// A solver's matrix, with either width of offset: in a form made for the sweep, or as an SpmvPlan stores it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "heddle/algorithms/sparse/solver/row_blocks.hpp"
#include "heddle/algorithms/sparse/solver/rows.hpp"
#include "heddle/algorithms/sparse/solver/swept_matrix.hpp"
#include "heddle/algorithms/sparse/spmv.hpp"

namespace heddle::detail {

template <class Space, class Scalar>
class PlannedMatrix {
 public:
  using Input = Array<const Scalar, Space>;

  PlannedMatrix() = default;
  PlannedMatrix(const PlannedMatrix&) = delete;
  PlannedMatrix& operator=(const PlannedMatrix&) = delete;
  virtual ~PlannedMatrix() = default;

  virtual std::optional<Sweep> sweep(const Space& space) const = 0;
  virtual void multiply(const Space& space, const Input& x, const Array<Scalar, Space>& y) const = 0;
  /// One thread's part of a sweep.
  virtual void iterate(const Sweep& sweep, int thread, const SweptWork<Scalar>& work) const = 0;
  virtual void copy_diagonal(const Space& space, const RowBlocks<Space>& blocks, Scalar* diagonal) const = 0;
  /// Returns whether the sweep may have changed.
  virtual bool update_values(const Space& space, const Input& values) = 0;
  virtual std::size_t bytes() const = 0;
  virtual std::string explanation() const = 0;
};

struct FormatOfPlan {
  template <class Space, class Scalar, class Offset>
  static const SpmvFormat<Space, Scalar>& get(const SpmvPlan<Space, Scalar, Offset>& plan) {
    return *plan.format_;
  }
};

template <class Matrix>
Pattern pattern_of(const Matrix& on_host) {
  return {on_host.rows(), on_host.columns(), on_host.row_offsets(), on_host.column_indices()};
}

template <class Space, class Scalar, class Offset>
class WholeMatrix final : public PlannedMatrix<Space, Scalar> {
 public:
  using Input = Array<const Scalar, Space>;

  WholeMatrix(const Space& space, const MatrixOn<Space, Scalar, Offset>& matrix, const SpmvOptions& options)
      : plan_(space, matrix, options) {}

  std::optional<Sweep> sweep([[maybe_unused]] const Space& space) const override {
    std::optional<Sweep> found;
    if constexpr (!is_gpu<Space>)
      found = Sweep::plan(traits_of(space), HostThreads(space), pattern_of(plan_.matrix()), format().row_blocks());
    return found;
  }
  void multiply(const Space& space, const Input& x, const Array<Scalar, Space>& y) const override {
    plan_.apply(space, 1, x, 0, y);
  }
  void iterate([[maybe_unused]] const Sweep& sweep, [[maybe_unused]] int thread,
               [[maybe_unused]] const SweptWork<Scalar>& work) const override {
    if constexpr (!is_gpu<Space>)
      work.run(sweep, thread, [&](std::int64_t block) {
        format().multiply_block(block, {1, work.update.p, 0, work.s});
      });
  }
  void copy_diagonal(const Space& space, const RowBlocks<Space>& blocks, Scalar* diagonal) const override {
    blocks.each_row(space, TakeDiagonal<Scalar>{arrays_of(plan_.matrix()), diagonal});
  }
  bool update_values(const Space& space, const Input& values) override {
    plan_.update_values(space, values);
    return false;
  }
  std::size_t bytes() const override { return format().bytes(); }
  std::string explanation() const override { return plan_.explanation(); }

 private:
  const SpmvFormat<Space, Scalar>& format() const { return FormatOfPlan::get(plan_); }

  SpmvPlan<Space, Scalar, Offset> plan_;
};

template <class Space, class Matrix>
Planning host_planning(const Space& space, const Matrix& matrix, const SpmvOptions& options) {
  fence(space, "heddle::cg::plan");  // the caller's kernels may still be writing the matrix
  Traits traits = traits_of(space);
  if (options.cache_bytes != 0) {
    traits.cache_bytes = options.cache_bytes;
    traits.near_cache_bytes = std::min(traits.near_cache_bytes, options.cache_bytes);
  }
  return {traits, HostThreads(space), pattern_of(matrix), options};
}

template <class Space, class Scalar, class Offset>
class MatrixForSweep final : public PlannedMatrix<Space, Scalar> {
 public:
  using Input = Array<const Scalar, Space>;

  MatrixForSweep(const MatrixOn<Space, Scalar, Offset>& matrix, const SpmvOptions& options,
                 std::unique_ptr<SweptMatrix<Scalar>> swept)
      : matrix_(matrix), options_(options), swept_(std::move(swept)) {}

  std::optional<Sweep> sweep(const Space&) const override { return swept_->sweep(); }
  void multiply(const Space& space, const Input& x, const Array<Scalar, Space>& y) const override {
    each_block(space, "heddle::cg::product", [&](std::int64_t block) { swept_->multiply(block, x.data(), y.data()); });
  }
  void iterate(const Sweep& sweep, int thread, const SweptWork<Scalar>& work) const override {
    swept_->iterate(sweep, thread, work);
  }
  void copy_diagonal(const Space& space, const RowBlocks<Space>&, Scalar* diagonal) const override {
    each_block(space, "heddle::cg::diagonal", [&](std::int64_t block) { swept_->copy_diagonal(block, diagonal); });
  }
  bool update_values(const Space& space, const Input& values) override {
    swept_->load_values(host_planning(space, matrix_, options_), values.data());
    return true;
  }
  std::size_t bytes() const override { return swept_->bytes(); }
  std::string explanation() const override { return swept_->describe(); }

 private:
  void each_block(const Space& space, const char* label, const std::function<void(std::int64_t)>& visit) const {
    const Sweep& sweep = swept_->sweep();
    HostThreads(space).run(label, sweep.threads(), [&](int thread) {
      for (std::int64_t block = sweep.first_block(thread); block < sweep.first_block(thread + 1); ++block) visit(block);
    });
  }

  MatrixOn<Space, Scalar, Offset> matrix_;
  SpmvOptions options_;
  std::unique_ptr<SweptMatrix<Scalar>> swept_;
};

template <class Space, class Scalar, class Offset>
std::shared_ptr<PlannedMatrix<Space, Scalar>> plan_matrix(const Space& space,
                                                          const MatrixOn<Space, Scalar, Offset>& matrix,
                                                          SpmvOptions options) {
  options.operation = SpmvOperation::plain;  // a symmetric matrix is its own transpose
  if constexpr (!is_gpu<Space>) {
    if (auto swept = SweptMatrix<Scalar>::plan(host_planning(space, matrix, options), matrix.values().data()))
      return std::make_shared<MatrixForSweep<Space, Scalar, Offset>>(matrix, options, std::move(swept));
  }
  return std::make_shared<WholeMatrix<Space, Scalar, Offset>>(space, matrix, options);
}

}  // namespace heddle::detail
