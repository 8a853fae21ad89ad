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

template <class Lanes>
KOKKOS_FORCEINLINE_FUNCTION Lanes times(const Lanes& a, const Lanes& b) {
  Lanes product = Lanes::all(0);
  product.add_product(a, b);
  return product;
}

template <class Kind, class Scalar>
struct StepAndTurn {
  static constexpr const char* label = "heddle::cg::update";
  using Lanes = Pack<Kind, Scalar>;
  Scalar of_p;
  Scalar of_z;
  Scalar alpha;
  Scalar beta;
  Scalar* correction;  // null where it does not move
  Scalar* r;
  Scalar* p;
  const Scalar* s;
  Weights<Scalar> weights;

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t, std::int64_t begin, std::int64_t end,
                                         const Warp<Kind>& warp) const {
    const StepAndTurn own = *this;  // in registers, which the stores cannot alias
    for (std::int64_t row = begin + warp.lane * Lanes::width; row < end; row += lanes_of<Kind>) own.update(row);
  }

  KOKKOS_FORCEINLINE_FUNCTION void update(std::int64_t row) const {
    const Lanes direction = Lanes::load(p + row);
    const Lanes weight = Lanes::load(weights.at(row));
    const Lanes product = Lanes::load(s + row);
    Lanes residual = Lanes::load(r + row);
    if (correction != nullptr) {
      Lanes moved = Lanes::load(correction + row);
      Lanes step = times(Lanes::all(of_p), direction);
      step.add_product(Lanes::all(of_z), times(weight, residual));
      moved.add_product(Lanes::all(1), step);
      moved.store(correction + row);
    }
    residual.add_product(Lanes::all(-alpha), product);
    Lanes turned = times(weight, residual);
    turned.add_product(Lanes::all(beta), direction);
    residual.store(r + row);
    turned.store(p + row);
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

  struct Running {
    Wide of[CgSums::count];

    KOKKOS_FORCEINLINE_FUNCTION Running() {
      for (Wide& sum : of) sum = Wide::all(0);
    }
  };

  KOKKOS_INLINE_FUNCTION void operator()(std::int64_t block, std::int64_t begin, std::int64_t end,
                                         const Warp<Kind>& warp) const {
    Running sums;
    for (std::int64_t row = begin + warp.lane * Wide::width; row < end; row += lanes_of<Kind>) add(row, sums);
    finish(block, sums, warp);
  }

  KOKKOS_FORCEINLINE_FUNCTION void add(std::int64_t row, Running& sums) const {
    const Wide residual = widened(r + row);
    const Wide product = widened(s + row);
    const Wide weight = widened(weights.at(row));
    const Wide z = times(weight, residual);
    sums.of[stepped::r_r].add_product(residual, residual);
    sums.of[stepped::z_r].add_product(z, residual);
    sums.of[stepped::p_s].add_product(widened(p + row), product);
    sums.of[stepped::z_s].add_product(z, product);
    sums.of[stepped::s_w_s].add_product(times(weight, product), product);
    sums.of[stepped::r_s].add_product(residual, product);
    sums.of[stepped::s_s].add_product(product, product);
  }

  KOKKOS_FORCEINLINE_FUNCTION void finish(std::int64_t block, const Running& sums, const Warp<Kind>& warp) const {
    CgSums totals;
    for (int place = 0; place < CgSums::count; ++place) totals.of[place] = warp.sum(sums.of[place].total());
    if (warp.lane == 0) results[block] = totals;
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

/// The sums of a GPU's many blocks, added up in as many parts as the host can add in no time.
struct PartialSums {
  static constexpr int count = 32;
  CgSums parts[count];
};

template <class Kind>
struct AddBlocks {
  static constexpr const char* label = "heddle::cg::total";
  const CgSums* results;
  std::int64_t blocks;
  int parts;
  PartialSums* totals;

  KOKKOS_INLINE_FUNCTION void operator()(int part, const Warp<Kind>& warp) const {
    CgSums total{};
    for (std::int64_t block = part * Warp<Kind>::size + warp.lane; block < blocks; block += parts * Warp<Kind>::size) {
      for (int place = 0; place < CgSums::count; ++place) total.of[place] += results[block].of[place];
    }
    for (double& sum : total.of) sum = warp.sum(sum);
    if (warp.lane == 0) totals->parts[part] = total;
  }
};

}  // namespace heddle::detail
