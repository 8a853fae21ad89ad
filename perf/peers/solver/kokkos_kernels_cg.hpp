// Conjugate gradients on Kokkos Kernels' product and BLAS.
#pragma once

#include <array>
#include <memory>

#include <KokkosBlas1_axpby.hpp>
#include <KokkosBlas1_dot.hpp>
#include <KokkosBlas1_mult.hpp>

#include "heddle/backends/kokkos_kernels_spmv.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/peers/solver/cg_peer.hpp"

namespace heddle::perf {

template <class Scalar>
struct InverseDiagonal {
  PeerOperands<Scalar> a;
  Scalar* weights;

  KOKKOS_INLINE_FUNCTION void operator()(int row) const {
    int at = a.offsets[row];
    while (at < a.offsets[row + 1] && a.indices[at] != row) ++at;
    weights[row] = at < a.offsets[row + 1] ? 1 / a.values[at] : 1;
  }
};

template <class Space, class Scalar>
struct KokkosKernelsSteps {
  using Device = Kokkos::Device<Space, typename Space::memory_space>;
  using Vector = Kokkos::View<Scalar*, Device>;

  KokkosKernelsSteps(const PeerOperands<Scalar>& operands, int blocks)
      : a(operands), matrix(a.rows, a.columns, a.entries, a.offsets, a.indices, a.values, blocks), x(a.y, a.rows) {
    for (Vector* vector : {&weights, &r, &z, &p, &q}) *vector = detail::allocate<Scalar, Space>("peer::vector", a.rows);
    Kokkos::parallel_for("peer::diagonal", Kokkos::RangePolicy<Space>(0, a.rows),
                         InverseDiagonal<Scalar>{a, weights.data()});
  }

  std::int64_t solve(double tolerance, std::int64_t limit) {
    for (const Vector& vector : {x, z, p}) Kokkos::deep_copy(Space(), vector, 0);
    Kokkos::deep_copy(Space(), r, Kokkos::View<const Scalar*, Device>(a.x, a.rows));
    return textbook_cg(*this, tolerance, limit);
  }

  void precondition() const { KokkosBlas::mult(0, z, 1, weights, r); }
  double dot(const Vector& u, const Vector& v) const { return KokkosBlas::dot(u, v); }
  void axpy(Scalar alpha, const Vector& u, const Vector& v) const { axpby(alpha, u, 1, v); }
  void axpby(Scalar alpha, const Vector& u, Scalar beta, const Vector& v) const {
    KokkosBlas::axpby(alpha, u, beta, v);
  }
  double multiply_and_dot() const {
    matrix.multiply(Space(), 1, p.data(), 0, q.data());
    return dot(p, q);
  }

  PeerOperands<Scalar> a;
  detail::KokkosKernelsSpmv<Space, Scalar, std::int32_t> matrix;
  Vector x, weights, r, z, p, q;
};

template <class Space, class Scalar>
std::vector<SolverPath> kokkos_kernels_solvers(const PeerOperands<Scalar>& operands) {
  std::vector<SolverPath> solvers;
  for (const int blocks : std::array<int, 2>{0, operands.threads}) {  // nvcc garbles a bare list here
    if (blocks != 0 && detail::is_gpu<Space>) break;
    solvers.push_back({"kokkos-kernels", dotted_version(detail::kokkos_kernels_version),
                       blocks == 0 ? "default" : "balanced blocks", [operands, blocks]() -> PeerSolve {
                         const auto steps = std::make_shared<KokkosKernelsSteps<Space, Scalar>>(operands, blocks);
                         return
                             [steps](double tolerance, std::int64_t limit) { return steps->solve(tolerance, limit); };
                       }});
  }
  return solvers;
}

}  // namespace heddle::perf
