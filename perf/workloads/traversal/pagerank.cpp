// The pagerank workload.
#include "heddle/algorithms/graph/pagerank.hpp"

#include <limits>

#include "heddle/perf/workloads/pagerank_rules.hpp"
#include "heddle/perf/workloads/traversal/family.hpp"

namespace heddle::perf {
namespace {

template <class Input>
class PageRankTrial final : public GraphTrial {
 public:
  using Scalar = typename Input::Weight;

  PageRankTrial(const Input& input, const std::string& variant)
      : input_(input), plan_(input.space, input.graph, traversal_options(variant)) {}

  void apply() override { result_ = plan_.apply(input_.space, ranks_, options_); }

  void assess(Run& run) const override {
    if (const auto failure = report_pagerank(run, result_, options_, plan_.explanation()))
      return set_verdict(run, failure);
    set_verdict(run, check_ranks(input_.host, answer_in(input_.space, ranks_), options_,
                                 std::numeric_limits<Scalar>::epsilon()));
  }

  void write(const std::string& path) const override {
    write_vertex_values(path, input_.host, detail::to_host(input_.space, ranks_).data());
  }

 private:
  const Input& input_;
  PageRankOptions options_ = pagerank_options(input_.request);
  PageRankPlan<typename Input::Space, Scalar, typename Input::Offset> plan_;
  Array<Scalar, typename Input::Space> ranks_ = spoiled_output<Scalar>(input_);
  PageRankResult result_;
};

}  // namespace

Workload pagerank_workload() {
  GraphWorkload description = traversal_workload("pagerank", "PageRank");
  description.info.options = {
      {"--damping", "X", "The chance of following an edge (default 0.85)"},
      {"--tolerance", "X", "Stop when a step changes the ranks by at most this in all (default 1e-6)"},
      {"--iterations", "N", "Take exactly this many plain steps"}};
  description.needs.weights = false;
  Workload workload = graph_workload_with_precision<PageRankTrial>(description);
  const auto load = workload.load;
  workload.load = [load](const Request& request) {
    pagerank_options(request);  // a bad option is refused before a large graph is read
    return load(request);
  };
  return workload;
}

}  // namespace heddle::perf
