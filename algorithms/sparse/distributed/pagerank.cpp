#include "heddle/algorithms/sparse/distributed/pagerank.hpp"

#include <array>

#include "heddle/algorithms/graph/rank_iteration.hpp"
#include "heddle/algorithms/sparse/format.hpp"

namespace heddle::detail {

template <class Space, class Scalar>
struct DistributedPageRank<Space, Scalar>::Workspace {
  Communicator ranks;  // whose traffic is this plan's alone
  std::int64_t vertices;
  Array<const std::uint32_t, Space> offsets{};  // which may wrap round, since only their differences count
  Array<Scalar, Space> shares{};
  Reducer<Space, RankSums> reducer{};
  Traffic widened{};

  explicit Workspace(const Communicator& all, std::int64_t own) : ranks(all.handle()), vertices(all.sum(own)) {}
};

template <class Space, class Scalar>
DistributedPageRank<Space, Scalar>::DistributedPageRank(const Space& space, const Communicator& ranks,
                                                        const Input& graph)
    : ranks_(ranks),
      graph_(graph),
      product_(space, ranks.handle(), in_precision<Scalar>(graph.in), {}, {graph.gpu_aware, false}),
      work_(std::make_shared<Workspace>(ranks, graph.out_offsets.size() - 1)) {
  work_->offsets = to_device(space, converted<std::uint32_t>(graph.out_offsets));
  work_->shares = allocate<Scalar, Space>("heddle::pagerank::shares", 2 * (graph.out_offsets.size() - 1));
  work_->reducer.reserve(FixedRuns::most_runs);
}

template <class Space, class Scalar>
PageRankResult DistributedPageRank<Space, Scalar>::apply(const Space& space, const Array<Scalar, Space>& ranks,
                                                         const PageRankOptions& options) {
  const ScopedRegion region("heddle::distributed::pagerank");
  Workspace& work = *work_;
  RankProgress progress(options, graph_.undirected);
  if (work.vertices == 0) return {0, 0, true};
  const auto count = static_cast<std::int64_t>(ranks.size());
  const auto sum_shares = [&](const Scalar* shares, Scalar*) {
    product_.apply(space, 1, Array<const Scalar, Space>(shares, count), 0, ranks);
  };
  const auto combine = [&](const RankSums& own) {
    const ScopedRegion reducing("heddle::distributed::reduce");
    std::array<double, 2> sums{own.change, own.rank};
    work.ranks.sum(sums.data(), 2);
    return RankSums{sums[0], sums[1]};
  };
  const RankedVertices<std::uint32_t, Scalar> own{count, work.vertices, work.offsets.data(), work.shares.data(),
                                                  ranks.data()};
  [[maybe_unused]] const double total = iterate_ranks(space, work.reducer, own, options, progress, sum_shares, combine);
  PageRankResult result = progress.result();
  if constexpr (std::is_same_v<Scalar, float>) {
    if (f32_is_too_coarse(progress, total, options)) {
      const auto wide = allocate<double, Space>("heddle::pagerank::wide_ranks", count);
      DistributedPageRank<Space, double> again(space, ranks_,
                                               {graph_.in, graph_.out_offsets, graph_.undirected, graph_.gpu_aware});
      result = again.apply(space, wide, options);
      result.widened = true;
      work.widened = work.widened + again.traffic();
      for_each_index(space, "heddle::pagerank::narrow", {count}, NarrowRank{wide.data(), ranks.data()});
      fence(space, "heddle::pagerank");
    }
  }
  fence(space, "heddle::pagerank");
  return result;
}

template <class Space, class Scalar>
Traffic DistributedPageRank<Space, Scalar>::traffic() const {
  return product_.traffic() + work_->ranks.traffic() + work_->widened;
}

#define HEDDLE_INSTANTIATE(Space, Scalar) template class DistributedPageRank<Space, Scalar>;
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_SCALAR)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle::detail
