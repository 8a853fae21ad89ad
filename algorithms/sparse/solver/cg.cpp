// The plan: checks its operands, and keeps the operator, the preconditioner and the vectors in step.
#include "heddle/algorithms/sparse/cg.hpp"

#include <functional>

#include "heddle/algorithms/sparse/solver/state.hpp"

namespace heddle {
namespace detail {

namespace {

template <class Space, class Scalar, class Offset>
std::unique_ptr<CgState<Space, Scalar>> state_for(const Space& space, const MatrixOn<Space, Scalar, Offset>& matrix,
                                                  const CgSetup& setup) {
  using Input = Array<const Scalar, Space>;
  using State = CgState<Space, Scalar>;
  const ScopedRegion region("heddle::cg::plan");
  if (matrix.rows() != matrix.columns()) {
    throw OperandError("conjugate gradients need a square matrix, but this has " + std::to_string(matrix.rows()) +
                       " rows and " + std::to_string(matrix.columns()) + " columns");
  }
  const auto planned = plan_matrix(space, matrix, setup.product);
  auto state = std::make_unique<State>(
      space, matrix.rows(), planned->sweep(space),
      [planned](const Space& on, const Input& x, const Array<Scalar, Space>& y) { planned->multiply(on, x, y); });
  state->matrix = planned;
  state->entries = matrix.values().size();
  if (setup.jacobi) {
    state->take_diagonal(space);
    state->preconditioner = State::Preconditioner::own_diagonal;
  }
  return state;
}

template <class State>
State& state_in(const std::unique_ptr<State>& state) {
  if (!state) throw Error("the solver's plan is empty: it was moved from, or failed while taking new values");
  return *state;
}

void require_rows(const char* name, std::size_t size, std::int32_t rows) {
  if (size == static_cast<std::size_t>(rows)) return;
  throw OperandError(std::string(name) + " has " + std::to_string(size) + " elements, but the system has " +
                     std::to_string(rows) + " rows");
}

}  // namespace
}  // namespace detail

template <class Space, class Scalar>
CgPlan<Space, Scalar>::CgPlan(const Space& space, const Matrix<std::int32_t>& matrix, const CgSetup& setup)
    : state_(detail::state_for(space, matrix, setup)) {}

template <class Space, class Scalar>
CgPlan<Space, Scalar>::CgPlan(const Space& space, const Matrix<std::int64_t>& matrix, const CgSetup& setup)
    : state_(detail::state_for(space, matrix, setup)) {}

template <class Space, class Scalar>
CgPlan<Space, Scalar>::CgPlan(const Space& space, std::int32_t rows, Operator multiply) {
  const detail::ScopedRegion region("heddle::cg::plan");
  if (rows < 0 || rows > max_dimension) throw OperandError("a system cannot have " + std::to_string(rows) + " rows");
  if (!multiply) throw OperandError("the operator is an empty function");
  state_ = std::make_unique<detail::CgState<Space, Scalar>>(space, rows, std::nullopt, std::move(multiply));
}

template <class Space, class Scalar>
CgPlan<Space, Scalar>::CgPlan(CgPlan&&) noexcept = default;

template <class Space, class Scalar>
CgPlan<Space, Scalar>& CgPlan<Space, Scalar>::operator=(CgPlan&&) noexcept = default;

template <class Space, class Scalar>
CgPlan<Space, Scalar>::~CgPlan() = default;

template <class Space, class Scalar>
void CgPlan<Space, Scalar>::set_preconditioner(const Space& space, Operator apply) {
  using Preconditioner = typename detail::CgState<Space, Scalar>::Preconditioner;
  auto& state = detail::state_in(state_);
  for (Output* vector : {&state.z, &state.a_z}) {
    if (apply && vector->size() == 0) *vector = state.blocks.template zeros<Scalar>(space, "heddle::cg::vector");
  }
  state.set_equal_weights(space, 1);
  if (!apply) state.z = state.a_z = Output();
  state.preconditioner = apply ? Preconditioner::given : Preconditioner::none;
  state.precondition = std::move(apply);
}

template <class Space, class Scalar>
void CgPlan<Space, Scalar>::set_jacobi(const Space& space, const Input& diagonal) {
  auto& state = detail::state_in(state_);
  detail::require_rows("the diagonal", diagonal.size(), state.blocks.rows());
  set_preconditioner(space, {});
  state.set_weights(space, diagonal.data());
  state.preconditioner = detail::CgState<Space, Scalar>::Preconditioner::given_diagonal;
}

template <class Space, class Scalar>
void CgPlan<Space, Scalar>::set_coupling(const Space&, CgCoupling<Space, Scalar> coupling) {
  auto& state = detail::state_in(state_);
  for (const std::vector<std::int32_t>* rows : {&coupling.sent_rows, &coupling.coupled_rows}) {
    for (const std::int32_t row : *rows) {
      if (row >= 0 && row < state.blocks.rows()) continue;
      throw OperandError("the coupling lists row " + std::to_string(row) + ", but the plan has " +
                         std::to_string(state.blocks.rows()) + " rows");
    }
  }
  if (auto& sweep = state.blocks.sweep()) sweep->couple(coupling.sent_rows, coupling.coupled_rows);
  state.coupling = std::move(coupling);
}

template <class Space, class Scalar>
void CgPlan<Space, Scalar>::update_values(const Space& space, const Input& values) {
  const detail::ScopedRegion region("heddle::cg::update_values");
  auto& state = detail::state_in(state_);
  if (!state.matrix) throw OperandError("the plan was given an operator, and has no values to update");
  if (values.size() != state.entries) {
    throw OperandError("values has " + std::to_string(values.size()) + " elements, but the matrix has " +
                       std::to_string(state.entries) + " entries");
  }
  // A failure from here on must leave the plan empty rather than wrong.
  auto set_aside = std::move(state_);
  if (state.matrix->update_values(space, values)) {
    state.blocks.sweep() = state.matrix->sweep(space);
    state.blocks.sweep()->couple(state.coupling.sent_rows, state.coupling.coupled_rows);
  }
  if (state.preconditioner == detail::CgState<Space, Scalar>::Preconditioner::own_diagonal) state.take_diagonal(space);
  state_ = std::move(set_aside);
}

template <class Space, class Scalar>
CgResult CgPlan<Space, Scalar>::solve(const Space& space, const Input& b, const Output& x, const CgOptions& options) {
  const detail::ScopedRegion region("heddle::cg::solve");
  const auto& state = detail::state_in(state_);
  detail::require_rows("b", b.size(), state.blocks.rows());
  detail::require_rows("x", x.size(), state.blocks.rows());
  const std::less<const Scalar*> before;
  if (before(b.data(), x.data() + x.size()) && before(x.data(), b.data() + b.size()))
    throw OperandError("b and x overlap");
  detail::CgSolve<Space, Scalar> vectors(space, state, b.data(), x);
  return detail::run_recurrence(vectors, !state.precondition, std::is_same_v<Scalar, float>, options);
}

template <class Space, class Scalar>
std::string CgPlan<Space, Scalar>::explanation() const {
  using Preconditioner = typename detail::CgState<Space, Scalar>::Preconditioner;
  const auto& state = detail::state_in(state_);
  const std::string preconditioner = state.preconditioner == Preconditioner::none    ? "no preconditioner"
                                     : state.preconditioner == Preconditioner::given ? "the caller's preconditioner"
                                     : state.weight_mask == 0 ? "Jacobi, with one weight for all rows"
                                                              : "Jacobi";
  const bool swept = state.blocks.sweep() && !state.precondition;
  return preconditioner + "; an iteration " +
         (swept ? "updates, multiplies and sums in one sweep" : "is an update, a product and a pass of sums") +
         ". Product: " + (state.matrix ? state.matrix->explanation() : "the caller's operator");
}

template <class Space, class Scalar>
std::size_t CgPlan<Space, Scalar>::bytes_moved() const {
  const auto& state = detail::state_in(state_);
  const bool swept = state.blocks.sweep() && !state.precondition;
  const int weights = state.weight_mask != 0 ? 1 : 0;
  // Vectors read plus vectors written, the correction in every other iteration. A sweep's product and sums find theirs
  // in cache, and only write s.
  const int passes = swept ? 7 + weights : (state.precondition ? 13 : 9 + 2 * weights) + (state.matrix ? 2 : 0);
  return passes * sizeof(Scalar) * state.blocks.rows() + (state.matrix ? state.matrix->bytes() : 0);
}

#define HEDDLE_INSTANTIATE(Space, Scalar) template class CgPlan<Space, Scalar>;
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle
