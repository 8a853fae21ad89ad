// Each vertex holds its share: its rank over its degree. A step sums the shares of its in-neighbours, by a sparse
// product with no values, and one more pass turns the sums into shares and measures the change. On an undirected graph
// the step's eigenvalues are real and at most the damping in size, so where the power method proves slow, as on road
// networks, Chebyshev extrapolation takes over: at a damping of 0.85 it gains a factor of 0.56 a step, not 0.85.
//
// The classic variant pushes: a thread for each vertex adds its share to its heads' sums, with atomics.
#include "heddle/algorithms/graph/pagerank.hpp"

#include "heddle/algorithms/graph/rank_iteration.hpp"
#include "heddle/algorithms/graph/traversal_support.hpp"
#include "heddle/algorithms/sparse/pattern_product.hpp"
#include "heddle/core/build_graph.hpp"

namespace heddle {
namespace detail {

template <class Offset, class Scalar>
struct PushShare {
  ArcLists<Offset> out;
  const Scalar* shares;
  Scalar* sums;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(std::int64_t vertex) const {
    const Scalar share = shares[vertex];
    for (Offset arc = out.offsets[vertex]; arc < out.offsets[vertex + 1]; ++arc)
      relaxed::add(sums + out.neighbors[arc], share);
  }
};

template <class Space, class Offset, class Scalar>
class PageRankEngine {
 public:
  using Input = Graph<typename Space::memory_space, Offset>;

  PageRankEngine(const Space& space, const Input& graph, const TraversalOptions& options)
      : graph_(graph),
        options_(options),
        shares_(allocate<Scalar, Space>("heddle::pagerank::shares", 2 * static_cast<std::size_t>(graph.vertices()))) {
    check_graph(space, graph);
    reducer_.reserve(FixedRuns::most_runs);
    if (options.variant == TraversalVariant::classic || graph.arcs() == 0) return;
    const auto in = with_reverse(space, graph).in();
    product_ = plan_pattern_product<Space, Scalar>(
        space, Pattern(graph.vertices(), graph.vertices(), to_host(space, in.offsets), to_host(space, in.neighbors)));
  }

  PageRankResult rank(const Space& space, const Array<Scalar, Space>& ranks, const PageRankOptions& options) {
    const std::int32_t vertices = graph_.vertices();
    require_one_for_each_vertex("ranks", ranks.size(), graph_);
    RankProgress progress(options, product_ && graph_.is_undirected());
    if (vertices == 0) return {0, 0, true};
    const RankedVertices<Offset, Scalar> all{vertices, vertices, graph_.out().offsets.data(), shares_.data(),
                                             ranks.data()};
    [[maybe_unused]] const double total = iterate_ranks(
        space, reducer_, all, options, progress,
        [&](const Scalar* shares, Scalar* sums) { sum_shares(space, shares, sums); },
        [](const RankSums& totals) { return totals; });
    PageRankResult result = progress.result();
    if constexpr (std::is_same_v<Scalar, float>) {
      if (f32_is_too_coarse(progress, total, options)) {
        const auto wide = allocate<double, Space>("heddle::pagerank::wide_ranks", vertices);
        result = PageRankEngine<Space, Offset, double>(space, graph_, options_).rank(space, wide, options);
        result.widened = true;
        for_each_index(space, "heddle::pagerank::narrow", {vertices}, NarrowRank{wide.data(), ranks.data()});
        fence(space, "heddle::pagerank");
      }
    }
    fence(space, "heddle::pagerank");
    return result;
  }

  std::string explanation() const { return product_ ? "pulls through " + product_->describe() : "pushes with atomics"; }

 private:
  void sum_shares(const Space& space, const Scalar* shares, Scalar* sums) const {
    if (product_) return product_->multiply(space, {1, shares, 0, sums});
    fill(space, "heddle::pagerank::classic::clear", sums, graph_.vertices(), 0);
    for_each_index(space, "heddle::pagerank::classic::push", {graph_.vertices()},
                   PushShare<Offset, Scalar>{raw(graph_.out()), shares, sums});
  }

  Input graph_;
  TraversalOptions options_;
  Array<Scalar, Space> shares_;
  FormatPointer<Space, Scalar> product_;
  Reducer<Space, RankSums> reducer_;
};

}  // namespace detail

template <class Space, class Scalar, class Offset>
PageRankPlan<Space, Scalar, Offset>::PageRankPlan(const Space& space,
                                                  const Graph<typename Space::memory_space, Offset>& graph,
                                                  const TraversalOptions& options) {
  const detail::ScopedRegion region("heddle::pagerank::plan");
  engine_ = std::make_shared<detail::PageRankEngine<Space, Offset, Scalar>>(space, graph, options);
}

template <class Space, class Scalar, class Offset>
PageRankResult PageRankPlan<Space, Scalar, Offset>::apply(const Space& space, const Array<Scalar, Space>& ranks,
                                                          const PageRankOptions& options) const {
  const detail::ScopedRegion region("heddle::pagerank");
  return engine_->rank(space, ranks, options);
}

template <class Space, class Scalar, class Offset>
std::string PageRankPlan<Space, Scalar, Offset>::explanation() const {
  return engine_->explanation();
}

#define HEDDLE_INSTANTIATE(Space, Offset, Scalar) template class PageRankPlan<Space, Scalar, Offset>;
HEDDLE_FOR_EACH_SPACE(HEDDLE_EACH_GRAPH_OFFSET_AND_WEIGHT)
#undef HEDDLE_INSTANTIATE

}  // namespace heddle
