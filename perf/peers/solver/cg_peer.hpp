// Conjugate gradients with Jacobi on another library, from x = 0 until |r| is at most the tolerance times |b|. The
// operands' x is the right-hand side, and their y the solution.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "heddle/perf/peers/spmv_peer.hpp"

namespace heddle::perf {

/// Takes the tolerance and the most iterations, and returns how many it did.
using PeerSolve = std::function<std::int64_t(double, std::int64_t)>;

/// One way to call a peer. A peer with several is credited with its fastest on each system.
struct SolverPath {
  std::string name;
  std::string version;
  std::string path;
  /// Does the set-up. Throws Declined if the library lacks the path.
  std::function<PeerSolve()> plan;
};

template <class Scalar>
std::vector<SolverPath> eigen_solvers(const PeerOperands<Scalar>& operands);
template <class Scalar>
std::vector<SolverPath> mkl_solvers(const PeerOperands<Scalar>& operands);

/// The textbook method, for a library that has the steps but no solver. `on` holds the vectors x, r, z, p and q, with x
/// zero, r equal to b, and p finite.
template <class Library>
std::int64_t textbook_cg(Library& on, double tolerance, std::int64_t limit) {
  double r_r = on.dot(on.r, on.r);
  const double goal = tolerance * tolerance * r_r;
  double previous = 0;
  std::int64_t iterations = 0;
  for (; iterations < limit && r_r > goal; ++iterations) {
    on.precondition();
    const double z_r = on.dot(on.z, on.r);
    on.axpby(1, on.z, iterations == 0 ? 0 : z_r / previous, on.p);
    const double alpha = z_r / on.multiply_and_dot();
    on.axpy(alpha, on.p, on.x);
    on.axpy(-alpha, on.q, on.r);
    r_r = on.dot(on.r, on.r);
    previous = z_r;
  }
  return iterations;
}

}  // namespace heddle::perf
