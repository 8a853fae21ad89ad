// The scalar side of conjugate gradients: step lengths, restarts and the verdict. It sees the vectors only through sums
// that have been combined over all processes, so every process takes the same turns.
#pragma once

#include "heddle/algorithms/sparse/cg.hpp"

namespace heddle::detail {

/// What one pass over the vectors gathers. The enumerations below name its places.
struct CgSums {
  static constexpr int count = 7;
  double of[count];
};

namespace given {
enum { rows, magnitude, guessed, bad_weights };  // the sum of |b|, and how many elements of x are not zero
}

namespace restarted {
enum { r_r, b_b };
}

/// With r the residual, z the preconditioned residual, p the direction, s = A * p, and W the diagonal preconditioner.
namespace stepped {
enum { r_r, z_r, p_s, z_s, s_w_s, r_s, s_s };
}

/// A change to x, in multiples of the present p and z.
struct Move {
  double of_p = 0;
  double of_z = 0;
};

/// The vector side. It works on the residual times `scale`, and collects a correction to x.
class CgVectors {
 public:
  CgVectors() = default;
  CgVectors(const CgVectors&) = delete;
  CgVectors& operator=(const CgVectors&) = delete;
  virtual ~CgVectors() = default;

  virtual CgSums measure() = 0;
  /// Works out the residual anew, and clears the direction and the correction. If x is zero that takes no product.
  virtual CgSums restart(double scale, bool x_is_zero) = 0;
  /// With a diagonal preconditioner: adds `move` to the correction and -alpha * s to r, makes p = z + beta * p, and
  /// multiplies it.
  virtual CgSums step_and_turn(const Move& move, double alpha, double beta) = 0;
  /// With the caller's: makes p = z + beta * p, moves by alpha * p, and then preconditions r and multiplies z. Of the
  /// sums, z_s is z * r and p_s is z * A * z.
  virtual CgSums turn_and_step(double alpha, double beta) = 0;
  /// Adds the correction and `move`, divided by `scale`, to x.
  virtual void correct(const Move& move, double scale) = 0;
  virtual void clear_x() = 0;
};

/// `single` says that the vectors are in f32.
CgResult run_recurrence(CgVectors& vectors, bool diagonal_preconditioner, bool single, const CgOptions& options);

}  // namespace heddle::detail
