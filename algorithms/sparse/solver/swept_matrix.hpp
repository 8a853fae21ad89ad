// The forms of a matrix that exist only for a CPU's sweep. They may rely on what holds in a solver: the matrix is
// probably symmetric, and an infinity anywhere in x ends the solve.
#pragma once

#include <memory>
#include <string>
#include <utility>

#include "heddle/algorithms/sparse/solver/passes.hpp"
#include "heddle/algorithms/sparse/solver/sweep.hpp"

namespace heddle::detail {

/// The vector work of one iteration, around the product s = A * p.
template <class Scalar>
struct SweptWork {
  using Host = Kokkos::DefaultHostExecutionSpace;
  StepAndTurn<Host, Scalar> update;
  Scalar* s;
  SumStep<Host, Scalar> sum;

  /// One thread's part, in which multiply(block) is a block's product.
  template <class Multiply>
  void run(const Sweep& sweep, int thread, const Multiply& multiply) const {
    const std::int64_t* bounds = sweep.bounds().data();
    sweep.run(
        thread, [&](std::int64_t block) { update(block, bounds[block], bounds[block + 1], {}); }, multiply,
        [&](std::int64_t block) { sum(block, bounds[block], bounds[block + 1], {}); });
  }
};

template <class Scalar>
class SweptMatrix {
 public:
  explicit SweptMatrix(Sweep sweep) : sweep_(std::move(sweep)) {}
  SweptMatrix(const SweptMatrix&) = delete;
  SweptMatrix& operator=(const SweptMatrix&) = delete;
  virtual ~SweptMatrix() = default;

  /// None where an SpmvPlan is as good, or is needed to say what is wrong with the matrix.
  static std::unique_ptr<SweptMatrix> plan(const Planning& planning, const Scalar* values);

  const Sweep& sweep() const { return sweep_; }

  /// It may change the sweep's order, but not its blocks.
  virtual void load_values(const Planning& planning, const Scalar* values) = 0;
  /// `coupled` is a copy of the sweep, perhaps with more early and late blocks.
  virtual void iterate(const Sweep& coupled, int thread, const SweptWork<Scalar>& work) const = 0;
  /// A thread must take the blocks of its share in order.
  virtual void multiply(std::int64_t block, const Scalar* x, Scalar* y) const = 0;
  virtual void copy_diagonal(std::int64_t block, Scalar* diagonal) const = 0;
  virtual std::size_t bytes() const = 0;
  virtual std::string describe() const = 0;

 protected:
  Sweep sweep_;

 private:
  /// None unless the entries fill a few diagonals.
  static std::unique_ptr<SweptMatrix> stencil(const Planning& planning, const Scalar* values);

  /// None unless the matrix is exactly symmetric, and has rising columns and its whole diagonal, mostly near each
  /// other.
  static std::unique_ptr<SweptMatrix> folded(const Planning& planning, const Scalar* values);
};

}  // namespace heddle::detail
