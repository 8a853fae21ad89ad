// What the distributed plans share: their options, what they tell of themselves, and how they take a matrix.
#pragma once

#include <cstdint>
#include <functional>

#include "heddle/backends/mpi.hpp"
#include "heddle/core/csr_matrix.hpp"
#include "heddle/core/distributed/matrix.hpp"

namespace heddle {

struct DistributedOptions {
  /// Whether MPI is handed a GPU's own memory, which only some builds of it can read. Otherwise messages are staged in
  /// pinned host memory.
  bool gpu_aware = false;
  /// Whether each product first makes sure, by one reduction, that every rank's x and y are sound. Without that, a rank
  /// with a bad one throws alone and leaves its neighbours waiting. All ranks must choose alike.
  bool check_operands = true;
};

/// How one rank's rows are tied to the other ranks.
struct HaloShape {
  int neighbors = 0;          ///< ranks that it sends to or receives from
  std::int64_t received = 0;  ///< elements of x, in each product
  std::int64_t sent = 0;
  std::int64_t entries = 0;  ///< of its rows, in other ranks' columns
};

namespace detail {

template <class Space, class Scalar>
class Halo;

template <class Scalar>
using HostRows = DistributedMatrix<Kokkos::HostSpace, Scalar, std::int64_t>;

/// Called within planning, so that a failure to fetch the rows reaches every rank.
template <class Scalar>
using FetchRows = std::function<HostRows<Scalar>()>;

template <class Space, class MemorySpace, class Scalar, class Offset>
FetchRows<Scalar> fetcher_of(const Space& space, const DistributedMatrix<MemorySpace, Scalar, Offset>& matrix) {
  return [&space, &matrix] {
    fence(space, "heddle::distributed::plan");  // the caller's kernels may still be writing the matrix
    return HostRows<Scalar>{converted<std::int64_t>(to_host(space, matrix.row_offsets)),
                            to_host(space, matrix.column_indices), to_host(space, matrix.values), matrix.own_columns,
                            matrix.first_column};
  };
}

}  // namespace detail
}  // namespace heddle
