// What a CgPlan holds, and the vector side of one solve.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "heddle/algorithms/sparse/solver/planned_matrix.hpp"
#include "heddle/algorithms/sparse/solver/row_blocks.hpp"
#include "heddle/algorithms/sparse/solver/rows.hpp"

namespace heddle::detail {

template <class Space, class Scalar>
class CgState {
 public:
  using Vector = Array<Scalar, Space>;

  CgState(const Space& space, std::int32_t rows, std::optional<Sweep> sweep, LinearOperator<Space, Scalar> product)
      : blocks(space, rows, std::move(sweep)), multiply(std::move(product)) {
    for (Vector* vector : {&correction, &r, &p, &s})
      *vector = blocks.template zeros<Scalar>(space, "heddle::cg::vector");
    set_equal_weights(space, 1);
  }

  void set_equal_weights(const Space& space, Scalar weight) {
    weights = allocate<Scalar, Space>("heddle::cg::weights", lanes_of<Space>);
    fill(space, "heddle::cg::weights", weights.data(), lanes_of<Space>, weight);
    weight_mask = 0;
    bad_weights = 0;
    fence(space, "heddle::cg::weights");
  }

  void set_weights(const Space& space, const Scalar* diagonal) {
    using Invert = InvertDiagonal<Scalar>;
    weights = blocks.template zeros<Scalar>(space, "heddle::cg::weights");
    weight_mask = -1;
    blocks.each_row(space, Invert{diagonal, weights.data()});
    const CgSums found = blocks.total(space);
    if (found.of[Invert::unlike_first] == 0) set_equal_weights(space, read_back(space, weights.data()));
    bad_weights = found.of[Invert::not_positive];
  }

  void take_diagonal(const Space& space) {
    matrix->copy_diagonal(space, blocks, s.data());
    set_weights(space, s.data());
  }

  RowBlocks<Space> blocks;
  LinearOperator<Space, Scalar> multiply;
  std::shared_ptr<PlannedMatrix<Space, Scalar>> matrix;  // none for the caller's operator
  std::size_t entries = 0;
  CgCoupling<Space, Scalar> coupling;
  Vector correction, r, p, s;

  enum class Preconditioner { none, own_diagonal, given_diagonal, given } preconditioner = Preconditioner::none;
  Vector weights;
  std::int64_t weight_mask = 0;
  double bad_weights = 0;
  LinearOperator<Space, Scalar> precondition;
  Vector z, a_z;  // for the caller's preconditioner only
};

template <class Space, class Scalar>
struct SweepKernel {
  static constexpr const char* label = "heddle::cg::sweep";
  const Sweep& sweep;
  const PlannedMatrix<Space, Scalar>& matrix;
  SweptWork<Scalar> work;

  void operator()(int thread, const Warp<Space>&) const { matrix.iterate(sweep, thread, work); }
};

template <class Space, class Scalar>
class CgSolve final : public CgVectors {
 public:
  using Kind = KindOf<Space>;
  using Vector = Array<Scalar, Space>;

  CgSolve(const Space& space, const CgState<Space, Scalar>& state, const Scalar* b, const Vector& x)
      : space_(space), state_(state), blocks_(state.blocks), b_(b), x_(x) {}

  CgSums measure() override {
    blocks_.each_row(space_, MeasureRow<Scalar>{b_, x_.data()});
    CgSums sums = blocks_.total(space_);
    sums.of[given::rows] = blocks_.rows();
    sums.of[given::bad_weights] = state_.bad_weights;
    return combined(sums);
  }

  CgSums restart(double scale, bool x_is_zero) override {
    if (!x_is_zero) multiply(x_, state_.s);
    blocks_.each_row(space_, RestartRow<Scalar>{scale, x_is_zero, b_, state_.correction.data(), state_.r.data(),
                                                state_.p.data(), state_.s.data()});
    // An earlier solve may have left NaNs where this pass and the products do not reach.
    for (const Vector* vector : {&state_.r, &state_.p, &state_.s}) clear(*vector, blocks_.rows());
    for (const Vector* vector : {&state_.z, &state_.a_z}) clear(*vector, 0);
    return combined(blocks_.total(space_));
  }

  CgSums step_and_turn(const Move& move, double alpha, double beta) override {
    Scalar* const p = state_.p.data();
    Scalar* const s = state_.s.data();
    const StepAndTurn<Kind, Scalar> update{static_cast<Scalar>(move.of_p),
                                           static_cast<Scalar>(move.of_z),
                                           static_cast<Scalar>(alpha),
                                           static_cast<Scalar>(beta),
                                           move.of_p != 0 ? state_.correction.data() : nullptr,
                                           state_.r.data(),
                                           p,
                                           s,
                                           weights()};
    const SumStep<Kind, Scalar> sum{state_.r.data(), p, s, weights(), blocks_.sums()};
    const std::optional<Sweep>& sweep = blocks_.sweep();
    blocks_.run(space_, update, sweep ? &sweep->early_blocks() : nullptr);
    if (!sweep) {
      multiply(state_.p, state_.s);
    } else if constexpr (!is_gpu<Space>) {
      if (state_.coupling.start) state_.coupling.start(space_, unpadded(state_.p));
      for_each_warp(space_, sweep->threads(), SweepKernel<Space, Scalar>{*sweep, *state_.matrix, {update, s, sum}});
      if (state_.coupling.finish) state_.coupling.finish(space_, unpadded(state_.s));
    }
    blocks_.run(space_, sum, sweep ? &sweep->late_blocks() : nullptr);
    return combined(blocks_.total(space_));
  }

  CgSums turn_and_step(double alpha, double beta) override {
    blocks_.run(space_, TurnAndStep<Kind, Scalar>{static_cast<Scalar>(alpha), static_cast<Scalar>(beta),
                                                  state_.correction.data(), state_.r.data(), state_.p.data(),
                                                  state_.s.data(), state_.z.data(), state_.a_z.data()});
    state_.precondition(space_, unpadded(state_.r), unpadded(state_.z));
    multiply(state_.z, state_.a_z);
    blocks_.run(space_,
                SumStep<Kind, Scalar>{state_.r.data(), state_.a_z.data(), state_.z.data(), weights(), blocks_.sums()});
    return combined(blocks_.total(space_));
  }

  void correct(const Move& move, double scale) override {
    blocks_.each_row(space_, CorrectRow<Scalar>{1 / scale, move, state_.correction.data(), state_.r.data(),
                                                state_.p.data(), weights(), x_.data()});
  }

  void clear_x() override {
    clear(x_, 0);
    fence(space_, "heddle::cg::clear");
  }

 private:
  Weights<Scalar> weights() const { return {state_.weights.data(), state_.weight_mask}; }
  Vector unpadded(const Vector& vector) const { return Vector(vector.data(), blocks_.rows()); }

  void clear(const Vector& vector, std::int64_t first) const {
    fill(space_, "heddle::cg::clear", vector.data() + first, static_cast<std::int64_t>(vector.size()) - first, 0);
  }

  void multiply(const Vector& x, const Vector& y) const {
    if (state_.coupling.start) state_.coupling.start(space_, unpadded(x));
    state_.multiply(space_, unpadded(x), unpadded(y));
    if (state_.coupling.finish) state_.coupling.finish(space_, unpadded(y));
  }

  CgSums combined(CgSums sums) const {
    if (state_.coupling.combine) state_.coupling.combine(sums.of, CgSums::count);
    return sums;
  }

  const Space& space_;
  const CgState<Space, Scalar>& state_;
  const RowBlocks<Space>& blocks_;
  const Scalar* b_;
  Vector x_;
};

}  // namespace heddle::detail
