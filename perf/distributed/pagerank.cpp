// The pagerank workload over ranks.
#include "heddle/algorithms/sparse/distributed/pagerank.hpp"

#include "heddle/core/io/write_lines.hpp"
#include "heddle/perf/collect/platform.hpp"
#include "heddle/perf/distributed/rank_workload.hpp"
#include "heddle/perf/distributed/reference.hpp"
#include "heddle/perf/workloads/common/graph_input.hpp"
#include "heddle/perf/workloads/pagerank_rules.hpp"

namespace heddle::perf {
namespace {

struct RankedGraph {
  detail::SpreadGraph graph;
  HostArray<const std::int64_t> out_offsets;

  const Communicator& ranks() const { return graph.in.rows.ranks(); }
};

std::vector<double> spread_power_step(const RankedGraph& input, std::vector<double> ranks, double damping) {
  long double sunk = 0;
  for (std::size_t vertex = 0; vertex < ranks.size(); ++vertex) {
    const std::int64_t degree = input.out_offsets[vertex + 1] - input.out_offsets[vertex];
    if (degree == 0) sunk += ranks[vertex];
    if (degree != 0) ranks[vertex] /= static_cast<double>(degree);
  }
  const long double base = (1 - damping + damping * sum_over(input.ranks(), sunk)) / input.graph.in.rows.size();
  const std::vector<double> shares = with_halo(input.graph.in, ranks.data());
  for_each_piece(input.graph.in, [&](std::int32_t first, const HostMatrix& in) {
    for (std::int32_t vertex = 0; vertex < in.rows(); ++vertex) {
      long double sum = 0;
      for (std::int64_t at = in.row_offsets()[vertex]; at < in.row_offsets()[vertex + 1]; ++at)
        sum += shares[in.column_indices()[at]];
      ranks[first + vertex] = static_cast<double>(base + damping * sum);
    }
  });
  return ranks;
}

// Wrong out-degrees, which the kernel and this check would share, show as ranks that do not sum to 1.
std::optional<std::string> check_spread_ranks(const RankedGraph& input, const std::vector<double>& ranks,
                                              const PageRankOptions& options, double epsilon) {
  const std::int64_t vertices = input.graph.in.rows.size();
  if (vertices == 0) return std::nullopt;
  std::vector<double> expected = options.iterations ? std::vector<double>(ranks.size(), 1.0 / vertices) : ranks;
  for (int step = 0; step < options.iterations.value_or(1); ++step)
    expected = spread_power_step(input, expected, options.damping);
  RankErrors own;
  for (std::int32_t vertex = 0; vertex < input.graph.in.rows.count(); ++vertex) {
    double terms = 0;
    input.graph.in.for_each_entry(vertex, [&](std::int64_t, double) { ++terms; });
    own.add(ranks[vertex], expected[vertex], terms, epsilon);
  }
  const Communicator& all = input.ranks();
  return RankErrors{sum_over(all, own.sum), sum_over(all, own.apart), sum_over(all, own.rounding)}.mismatch(options);
}

template <class Space, class Scalar>
class PageRankOnRanks final : public RankTrial {
 public:
  PageRankOnRanks(std::shared_ptr<const RankedGraph> input, const Request& request)
      : input_(std::move(input)),
        options_(pagerank_options(request)),
        plan_(space_, input_->ranks(),
              {input_->graph.in.local, input_->out_offsets, input_->graph.undirected, request.has("--gpu-aware")}),
        ranks_(detail::allocate<Scalar, Space>("heddle::output", input_->graph.in.rows.count())) {
    Kokkos::deep_copy(space_, ranks_, Scalar(-2));
  }

  void run(int times) override {
    for (int time = 0; time < times; ++time) result_ = plan_.apply(space_, ranks_, options_);
  }

  void assess(Run& run) const override {
    std::optional<std::string> mismatch =
        report_pagerank(run, result_, options_, "pulls through " + plan_.product().explanation());
    if (!mismatch) mismatch = check_spread_ranks(*input_, answer(), options_, std::numeric_limits<Scalar>::epsilon());
    run.mismatch = mismatch.value_or("");
    run.verified = !mismatch;
  }

  void write(const std::string& path) const override {
    const detail::SpreadGraph& graph = input_->graph;
    const auto format = [&](std::string& text, std::int64_t vertex, const double* rank) {
      text += graph.ids ? (*graph.ids)[static_cast<std::int32_t>(vertex)] : std::to_string(graph.first_id + vertex);
      text += '\t';
      detail::append_plainly(text, static_cast<Scalar>(*rank), '\n');
    };
    detail::write_spread_lines(path, graph.in.rows, answer().data(), 1, format);
  }

  HaloShape halo() const override { return plan_.product().halo(); }
  Traffic traffic() const override { return plan_.traffic(); }

 private:
  std::vector<double> answer() const {
    const HostArray<Scalar> ranks = detail::to_host(space_, ranks_);
    return {ranks.data(), ranks.data() + ranks.size()};
  }

  Space space_;
  std::shared_ptr<const RankedGraph> input_;
  PageRankOptions options_;
  detail::DistributedPageRank<Space, Scalar> plan_;
  Array<Scalar, Space> ranks_;
  PageRankResult result_;
};

std::string describe_spread(const detail::SpreadGraph& graph) {
  const detail::RowLayout& layout = graph.in.rows;
  std::int64_t edges = 0;
  for (std::int32_t vertex = 0; vertex < layout.count(); ++vertex) {
    graph.in.for_each_entry(vertex, [&](std::int64_t tail, double) {
      edges += !graph.undirected || tail <= layout.first() + vertex ? 1 : 0;
    });
  }
  return describe_graph(layout.size(), layout.ranks().sum(edges), graph.undirected, graph.remarks);
}

std::unique_ptr<RankTrial> plan_ranking(const Request& request, const std::shared_ptr<const RankedGraph>& input) {
  std::unique_ptr<RankTrial> trial;
  with_space(request, [&](const auto& space) {
    with_scalar(request, [&](auto scalar) {
      trial = std::make_unique<PageRankOnRanks<std::decay_t<decltype(space)>, decltype(scalar)>>(input, request);
    });
  });
  return trial;
}

}  // namespace

RankProblem load_pagerank_on_ranks(const Request& request, const Communicator& ranks) {
  pagerank_options(request);  // a bad option is refused before a large graph is read
  if (request.variants.at(0) == "classic") throw Declined("it pushes with atomics, which cannot reach another rank");
  const detail::SpreadInput name = spread_input(
      request, ranks,
      {"--damping", "--tolerance", "--iterations", "--undirected", "--format", "--header", "--columns", "--names"});
  detail::SpreadGraph graph = load_spread_graph(ranks, name, reading_of(request, {}));
  std::vector<std::int64_t> offsets = column_counts(graph.in);
  offsets.insert(offsets.begin(), 0);
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  RankProblem problem{describe_spread(graph), graph.in.rows.count(), graph.in.entries()};
  const auto input = std::make_shared<const RankedGraph>(
      RankedGraph{std::move(graph), detail::to_array("heddle::graph::offsets", offsets)});
  problem.plan = [&request, input] { return plan_ranking(request, input); };
  return problem;
}

}  // namespace heddle::perf
