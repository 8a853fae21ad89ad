// All of a distributed product but the block in the rank's own columns, which its owner plans as it likes: the exchange
// of x, and the entries in the other ranks' columns.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "heddle/algorithms/sparse/distributed/halo_pattern.hpp"
#include "heddle/algorithms/sparse/distributed/options.hpp"
#include "heddle/algorithms/sparse/spmv.hpp"
#include "heddle/backends/message_buffer.hpp"

namespace heddle::detail {

template <class Space, class Scalar>
class Halo {
 public:
  using Input = Array<const Scalar, Space>;
  using Output = Array<Scalar, Space>;
  using Block = CsrMatrix<typename Space::memory_space, Scalar, std::int64_t>;

  /// Collective. What `plan_own` throws on one rank is thrown on all.
  Halo(const Space& space, MPI_Comm ranks, const FetchRows<Space, Scalar>& fetch, const DistributedOptions& options,
       const std::function<void(const Block&)>& plan_own);

  /// Collective, likewise: for the values of whole rows, and for those of the two blocks.
  using UpdateOwn = std::function<void(const Input&)>;
  void update_values(const Space& space, const Input& values, const UpdateOwn& update_own);
  void update_values(const Space& space, const Input& own, const Input& halo, const UpdateOwn& update_own);

  /// Throws OperandError unless the input has an element for each own column and the output for each row, apart.
  void check(const char* input_name, const Input& input, const char* output_name, const Output& output) const;

  /// Sends x's elements to the ranks that need them.
  void start(const Space& space, const Input& x);

  /// Waits for the halo, and adds alpha times its product to y.
  void finish(const Space& space, Scalar alpha, const Output& y);

  const Communicator& ranks() const { return ranks_; }
  const HaloPattern& pattern() const { return pattern_; }
  HaloShape shape() const;
  std::size_t bytes_moved() const;

 private:
  struct Values {
    Input own;
    Input remote;
  };
  Values split_values(const Space& space, const HostArray<const Scalar>& values) const;
  SplitRows<Space, Scalar> split_rows(const Space& space, const HostRows<Scalar>& whole, OwnColumns own);

  Communicator ranks_;
  HaloPattern pattern_;
  std::int32_t rows_ = 0;
  std::int32_t own_columns_ = 0;
  std::int64_t own_entries_ = 0;
  std::int64_t halo_entries_ = 0;
  std::optional<std::vector<std::int64_t>> halo_places_;  // if it was given whole rows, where those entries lay
  Array<const std::int32_t, Space> sent_columns_;
  Array<const std::int32_t, Space> coupled_rows_;
  Output sums_;
  std::optional<SpmvPlan<Space, Scalar, std::int64_t>> remote_;
  std::optional<MessageBuffer<Space, Scalar>> sent_;
  std::optional<MessageBuffer<Space, Scalar>> received_;
  std::optional<NeighborExchange> exchange_;
};

/// Collective. Throws OperandError on every rank unless all have the same value.
void require_alike(const Communicator& ranks, const std::string& name, std::int64_t value);

template <class Space, class Scalar>
Halo<Space, Scalar>& halo_of(const std::unique_ptr<Halo<Space, Scalar>>& halo) {
  if (!halo) throw Error("the plan is empty: it was moved from");
  return *halo;
}

/// Those for a rank's own block. One with no entries suits no variant, and needs none.
template <class Block>
SpmvOptions options_for(const Block& block, SpmvOptions options) {
  if (options.operation != SpmvOperation::plain) throw OperandError("a distributed plan cannot transpose its matrix");
  if (block.entries() == 0) options.variant = SpmvVariant::automatic;
  return options;
}

}  // namespace heddle::detail

#define HEDDLE_EACH_COMPLEX_SCALAR(Space) \
  HEDDLE_INSTANTIATE(Space, Kokkos::complex<float>) HEDDLE_INSTANTIATE(Space, Kokkos::complex<double>)
