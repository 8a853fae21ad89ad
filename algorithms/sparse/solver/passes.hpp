// The passes over the vectors. Each is a functor of a block's number, its rows and a warp, and one that sums leaves its
// sums, in f64, in the block's own place: so neither the threads nor their order affect the total. The work vectors are
// padded with zeros to whole packs.
#pragma once

#include <cmath>
#include <cstdint>

#include "heddle/algorithms/sparse/general_product.hpp"
#include "heddle/algorithms/sparse/solver/recurrence.hpp"

namespace heddle::detail {

/// Serial and OpenMP share their passes.
template <class Space>
using KindOf = std::conditional_t<is_gpu<Space>, Space, Kokkos::DefaultHostExecutionSpace>;

/// The diagonal preconditioner. Where all its weights are equal, a mask of 0 keeps reading the first pack.
template <class Scalar>
struct Weights {
  const Scalar* values;
  std::int64_t mask;

  KOKKOS_FORCEINLINE_FUNCTION const Scalar* at(std::int64_t row) const { return values + (row & mask); }
};

template <class Kind, class Scalar>
struct StepAndTurn {
  static constexpr const char* label = "heddle::cg::update";
  using Lanes = Pack<Kind, Scalar>;
  Scalar alpha;
  Scalar beta;
  Scalar* correction;
  Scalar* r;
  Scalar* p;
  const Scalar* s;
  Weights<Scalar> weights;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t, std::int64_t begin, std::int64_t end,
                                         const Warp<Kind>& warp) const {
    const StepAndTurn own = *this;  // in registers, which the stores cannot alias
    for (std::int64_t row = begin + warp.lane * Lanes::width; row < end; row += lanes_of<Kind>) {
      const Lanes direction = Lanes::load(own.p + row);
      Lanes moved = Lanes::load(own.correction + row);
      Lanes residual = Lanes::load(own.r + row);
      Lanes turned = Lanes::all(0);
      moved.add_product(Lanes::all(own.alpha), direction);
      residual.add_product(Lanes::all(-own.alpha), Lanes::load(own.s + row));
      turned.add_product(Lanes::all(own.beta), direction);
      turned.add_product(Lanes::load(own.weights.at(row)), residual);
      moved.store(own.correction + row);
      residual.store(own.r + row);
      turned.store(own.p + row);
    }
  }
};

template <class Kind, class Scalar>
struct TurnAndStep {
  static constexpr const char* label = "heddle::cg::update";
  using Lanes = Pack<Kind, Scalar>;
  Scalar alpha;
  Scalar beta;
  Scalar* correction;
  Scalar* r;
  Scalar* p;
  Scalar* s;
  const Scalar* z;
  const Scalar* a_z;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t, std::int64_t begin, std::int64_t end,
                                         const Warp<Kind>& warp) const {
    const TurnAndStep own = *this;
    for (std::int64_t row = begin + warp.lane * Lanes::width; row < end; row += lanes_of<Kind>) {
      const Lanes direction = set(own.p + row, own.z + row, own.beta, Lanes::load(own.p + row));
      const Lanes product = set(own.s + row, own.a_z + row, own.beta, Lanes::load(own.s + row));
      set(own.correction + row, own.correction + row, own.alpha, direction);
      set(own.r + row, own.r + row, -own.alpha, product);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION static Lanes set(Scalar* to, const Scalar* base, Scalar factor, const Lanes& added) {
    Lanes sum = Lanes::load(base);
    sum.add_product(Lanes::all(factor), added);
    sum.store(to);
    return sum;
  }
};

template <class Kind, class Scalar>
struct SumStep {
  static constexpr const char* label = "heddle::cg::sums";
  using Wide = Pack<Kind, double>;
  const Scalar* r;
  const Scalar* p;
  const Scalar* s;
  Weights<Scalar> weights;
  CgSums* results;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t block, std::int64_t begin, std::int64_t end,
                                         const Warp<Kind>& warp) const {
    const Wide zero = Wide::all(0);
    Wide r_r = zero, z_r = zero, p_s = zero, z_s = zero, s_w_s = zero;
    for (std::int64_t row = begin + warp.lane * Wide::width; row < end; row += lanes_of<Kind>) {
      const Wide residual = widened(r + row);
      const Wide product = widened(s + row);
      const Wide weight = widened(weights.at(row));
      Wide z = zero, w_s = zero;
      z.add_product(weight, residual);
      w_s.add_product(weight, product);
      r_r.add_product(residual, residual);
      z_r.add_product(z, residual);
      p_s.add_product(widened(p + row), product);
      z_s.add_product(z, product);
      s_w_s.add_product(w_s, product);
    }
    const CgSums sums{{warp.sum(r_r.total()), warp.sum(z_r.total()), warp.sum(p_s.total()), warp.sum(z_s.total()),
                       warp.sum(s_w_s.total())}};
    if (warp.lane == 0) results[block] = sums;
  }

  KOKKOS_FORCEINLINE_FUNCTION static Wide widened(const Scalar* from) {
    double values[Wide::width];
    const double* wide = values;
    if constexpr (std::is_same_v<Scalar, double>) {
      wide = from;
    } else {
      for (int lane = 0; lane < Wide::width; ++lane) values[lane] = from[lane];
    }
    return Wide::load(wide);
  }
};

/// A pass outside the iteration, in which visit(row, sums) takes a row at a time.
template <class Kind, class Visit>
struct EachRow {
  static constexpr const char* label = Visit::label;
  Visit visit;
  CgSums* results;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t block, std::int64_t begin, std::int64_t end,
                                         const Warp<Kind>& warp) const {
    const Visit own = visit;
    CgSums sums{};
    for (std::int64_t row = begin + warp.lane; row < end; row += Warp<Kind>::size) own(row, sums);
    for (double& sum : sums.of) sum = warp.sum(sum);
    if (warp.lane == 0) results[block] = sums;
  }
};

/// Runs a pass on blocks: those listed, or all if there is no list.
template <class Kind, class Pass>
struct OnBlocks {
  static constexpr const char* label = Pass::label;
  ChunkBounds shares;
  const std::int32_t* list;
  ChunkBounds blocks;
  Pass pass;

  KOKKOS_INLINE_FUNCTION void operator()(int share, const Warp<Kind>& warp) const {
    for (std::int64_t at = shares.at<Kind>(share), end = shares.at<Kind>(share + 1); at < end; ++at) {
      const auto block = static_cast<int>(list != nullptr ? list[at] : at);
      pass(block, blocks.at<Kind>(block), blocks.at<Kind>(block + 1), warp);
    }
  }
};

/// One warp adds up the blocks' sums, into the place after them.
template <class Kind>
struct AddBlocks {
  static constexpr const char* label = "heddle::cg::total";
  CgSums* results;
  std::int64_t blocks;

  KOKKOS_INLINE_FUNCTION void operator()(int, const Warp<Kind>& warp) const {
    CgSums total{};
    for (std::int64_t block = warp.lane; block < blocks; block += Warp<Kind>::size) {
      for (int place = 0; place < CgSums::count; ++place) total.of[place] += results[block].of[place];
    }
    for (double& sum : total.of) sum = warp.sum(sum);
    if (warp.lane == 0) results[blocks] = total;
  }
};

}  // namespace heddle::detail
