// Dynamic time warping, on the general wavefront in linear memory. The result has the bits of the sequential
// recurrence everywhere.
#pragma once

#include "heddle/algorithms/wavefront/wavefront_options.hpp"
#include "heddle/backends/memory.hpp"

namespace heddle {
namespace detail {

template <class Space, class Scalar>
Scalar warp_series(const Space& space, const Array<const Scalar, Space>& first,
                   const Array<const Scalar, Space>& second, const WavefrontOptions& options);

}  // namespace detail

/// The least sum of |first[i] - second[j]| along a path that joins the two starts to the two ends by steps of (1, 0),
/// (0, 1) and (1, 1). The series are contiguous views of finite floats or doubles. Two empty ones are 0 apart, and an
/// empty one is infinitely far from any other. Returns when it is done.
template <class Space, class First, class Second>
auto dtw_distance(const Space& space, const First& first, const Second& second, const WavefrontOptions& options = {}) {
  return detail::warp_series<Space, typename First::non_const_value_type>(space, first, second, options);
}

}  // namespace heddle
