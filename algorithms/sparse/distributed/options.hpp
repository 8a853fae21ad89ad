// What the distributed plans share: their options, what they tell of themselves, and how they take a matrix.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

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

template <class Space, class Scalar>
using SplitRows = SplitMatrix<typename Space::memory_space, Scalar, std::int64_t>;

/// A rank's rows in one of the two forms.
template <class Space, class Scalar>
struct RankRows {
  std::optional<HostRows<Scalar>> whole;
  std::optional<SplitRows<Space, Scalar>> split;
};

/// Called within planning, so that a failure to fetch the rows reaches every rank.
template <class Space, class Scalar>
using FetchRows = std::function<RankRows<Space, Scalar>()>;

template <class Space, class MemorySpace, class Scalar, class Offset>
FetchRows<Space, Scalar> fetcher_of(const Space& space, const DistributedMatrix<MemorySpace, Scalar, Offset>& matrix) {
  return [&space, &matrix] {
    fence(space, "heddle::distributed::plan");  // the caller's kernels may still be writing the matrix
    const HostRows<Scalar> whole{converted<std::int64_t>(to_host(space, matrix.row_offsets)),
                                 to_host(space, matrix.column_indices), to_host(space, matrix.values),
                                 matrix.own_columns, matrix.first_column};
    return RankRows<Space, Scalar>{whole, std::nullopt};
  };
}

template <class Space, class MemorySpace, class Scalar, class Offset>
CsrMatrix<typename Space::memory_space, Scalar, std::int64_t> placed_block(
    const Space& space, const CsrMatrix<MemorySpace, Scalar, Offset>& block) {
  return {block.rows(),
          block.columns(),
          to_device(space, converted<std::int64_t>(to_host(space, block.row_offsets()))),
          to_device(space, block.column_indices()),
          to_device(space, block.values()),
          std::make_shared<CsrMatrix<MemorySpace, Scalar, Offset>>(block)};
}

template <class Space, class MemorySpace, class Scalar, class Offset>
FetchRows<Space, Scalar> fetcher_of(const Space& space, const SplitMatrix<MemorySpace, Scalar, Offset>& matrix) {
  return [&space, &matrix] {
    fence(space, "heddle::distributed::plan");
    const SplitRows<Space, Scalar> split{placed_block(space, matrix.own), placed_block(space, matrix.halo),
                                         to_device(space, matrix.halo_columns), matrix.first_column};
    return RankRows<Space, Scalar>{std::nullopt, split};
  };
}

}  // namespace detail
}  // namespace heddle
