// The product y = alpha * A * x + beta * y, with the rows of A spread over the ranks of a communicator. Each rank
// multiplies by its own part of x while the rest that it needs, its halo, is on the way.
//
// Making a plan, apply and update_values are collective, and an error on one rank is thrown on all. Heddle neither
// initializes nor finalizes MPI, and calls it only from the thread that calls Heddle.
//
// Repeatability: as for SpmvPlan, given the same division of rows and columns among ranks.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "heddle/algorithms/sparse/distributed/options.hpp"
#include "heddle/algorithms/sparse/spmv.hpp"

namespace heddle {

/// Scalar is any that SpmvPlan takes.
template <class Space, class Scalar = double>
class DistributedSpmvPlan {
 public:
  using Input = Array<const Scalar, Space>;
  using Output = Array<Scalar, Space>;

  /// The matrix may lie in the host's memory or that of `space`, and the plan keeps none of its views. `product` says
  /// how each rank stores the entries in its own columns. Throws OperandError if an offset is out of range, a column
  /// belongs to no rank or to two, or the ranks' options differ; and Declined if the variant does not suit some rank.
  template <class MemorySpace, class Offset>
  DistributedSpmvPlan(const Space& space, MPI_Comm ranks, const DistributedMatrix<MemorySpace, Scalar, Offset>& matrix,
                      const SpmvOptions& product = {}, const DistributedOptions& options = {})
      : DistributedSpmvPlan(space, ranks, detail::fetcher_of(space, matrix), product, options) {}

  /// The same without the copy that splits the rows. The plan shares ownership of the blocks' views.
  template <class MemorySpace, class Offset>
  DistributedSpmvPlan(const Space& space, MPI_Comm ranks, const SplitMatrix<MemorySpace, Scalar, Offset>& matrix,
                      const SpmvOptions& product = {}, const DistributedOptions& options = {})
      : DistributedSpmvPlan(space, ranks, detail::fetcher_of(space, matrix), product, options) {}

  DistributedSpmvPlan(DistributedSpmvPlan&&) noexcept;
  DistributedSpmvPlan& operator=(DistributedSpmvPlan&&) noexcept;
  ~DistributedSpmvPlan();

  /// x and y are this rank's parts. It allocates nothing, waits for the halo, and returns with the last kernel queued
  /// on `space`. Throws OperandError if on any rank x or y has the wrong size, or they overlap.
  void apply(const Space& space, Scalar alpha, const Input& x, Scalar beta, const Output& y) const;

  /// Takes new values for the same pattern, in the order of the DistributedMatrix's, or of each block's.
  void update_values(const Space& space, const Input& values);
  void update_values(const Space& space, const Input& own_values, const Input& halo_values);

  // These describe this rank's share, and do not communicate.
  SpmvVariant variant() const;
  std::string explanation() const;
  std::size_t bytes_moved() const;  ///< through memory, in a product with beta = 0
  HaloShape halo() const;
  Traffic traffic() const;  ///< since the plan was made

 private:
  DistributedSpmvPlan(const Space& space, MPI_Comm ranks, const detail::FetchRows<Space, Scalar>& fetch,
                      const SpmvOptions& product, const DistributedOptions& options);

  std::optional<SpmvPlan<Space, Scalar, std::int64_t>> own_;
  std::unique_ptr<detail::Halo<Space, Scalar>> halo_;
  bool check_operands_;
};

}  // namespace heddle
