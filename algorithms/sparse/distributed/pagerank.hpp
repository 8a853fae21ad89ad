// PageRank, as PageRankPlan defines it, on a graph whose vertices are spread over ranks. A step takes one halo exchange
// and one reduction. Every call that takes an execution space is collective.
#pragma once

#include <cstdint>
#include <memory>

#include "heddle/algorithms/graph/pagerank.hpp"
#include "heddle/algorithms/sparse/distributed/spmv.hpp"

namespace heddle::detail {

template <class Space, class Scalar>
class DistributedPageRank {
 public:
  struct Input {
    HostSplit<double> in;                       ///< each own vertex's in-neighbours, with the value 1
    HostArray<const std::int64_t> out_offsets;  ///< whose differences are those vertices' out-degrees
    bool undirected;
    bool gpu_aware;
  };

  /// The communicator must outlive it.
  DistributedPageRank(const Space& space, const Communicator& ranks, const Input& graph);

  PageRankResult apply(const Space& space, const Array<Scalar, Space>& ranks, const PageRankOptions& options);

  const DistributedSpmvPlan<Space, Scalar>& product() const { return product_; }
  Traffic traffic() const;

 private:
  struct Workspace;

  const Communicator& ranks_;
  Input graph_;
  DistributedSpmvPlan<Space, Scalar> product_;
  std::shared_ptr<Workspace> work_;
};

}  // namespace heddle::detail
