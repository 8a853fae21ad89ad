// Conjugate gradients on a matrix whose rows are spread over the ranks of a communicator. It is CgPlan's iteration,
// with one halo exchange and one reduction in each.
//
// All but the calls that only describe the plan are collective. An error on one rank is thrown on all, and every rank
// gets the same result.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "heddle/algorithms/sparse/cg.hpp"
#include "heddle/algorithms/sparse/distributed/options.hpp"

namespace heddle {

namespace detail {
class SumsOverRanks;
}

template <class Space, class Scalar = double>
class DistributedCgPlan {
 public:
  using Input = Array<const Scalar, Space>;
  using Output = Array<Scalar, Space>;

  /// Each rank's own columns must be those of its rows, in the same order. Throws as DistributedSpmvPlan does.
  template <class MemorySpace, class Offset>
  DistributedCgPlan(const Space& space, MPI_Comm ranks, const DistributedMatrix<MemorySpace, Scalar, Offset>& matrix,
                    const CgSetup& setup = {}, const DistributedOptions& options = {})
      : DistributedCgPlan(space, ranks, detail::fetcher_of(space, matrix), setup, options) {}

  /// The same without the copy that splits the rows. The plan shares ownership of the blocks' views.
  template <class MemorySpace, class Offset>
  DistributedCgPlan(const Space& space, MPI_Comm ranks, const SplitMatrix<MemorySpace, Scalar, Offset>& matrix,
                    const CgSetup& setup = {}, const DistributedOptions& options = {})
      : DistributedCgPlan(space, ranks, detail::fetcher_of(space, matrix), setup, options) {}

  DistributedCgPlan(DistributedCgPlan&&) noexcept;
  DistributedCgPlan& operator=(DistributedCgPlan&&) noexcept;
  ~DistributedCgPlan();

  /// As CgPlan's, on this rank's part of each vector; every rank gives one, or none does. It may communicate. If it
  /// throws on one rank, and has left none waiting for a message of its own, solve throws on all.
  void set_preconditioner(const Space& space, const LinearOperator<Space, Scalar>& apply);

  /// Takes new values for the same pattern, in the order of the DistributedMatrix's, or of each block's.
  void update_values(const Space& space, const Input& values);
  void update_values(const Space& space, const Input& own_values, const Input& halo_values);

  /// As CgPlan's, on this rank's parts of b and x. The default limit counts the rows of all ranks. Throws OperandError
  /// also if the ranks' options differ.
  CgResult solve(const Space& space, const Input& b, const Output& x, const CgOptions& options = {});

  std::string explanation() const;
  std::size_t bytes_moved() const;  ///< through this rank's memory, in an iteration
  HaloShape halo() const;
  Traffic traffic() const;  ///< since the plan was made

 private:
  DistributedCgPlan(const Space& space, MPI_Comm ranks, const detail::FetchRows<Space, Scalar>& fetch,
                    const CgSetup& setup, const DistributedOptions& options);

  std::optional<CgPlan<Space, Scalar>> own_;
  std::unique_ptr<detail::Halo<Space, Scalar>> halo_;
  std::unique_ptr<detail::SumsOverRanks> sums_;
};

}  // namespace heddle
