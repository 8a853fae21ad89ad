// The match workload: a maximal matching of high weight.
#include "heddle/algorithms/graph/match.hpp"

#include <vector>

#include "heddle/perf/workloads/combinatorial/labelling.hpp"

namespace heddle::perf {
namespace {

template <class Input>
class MatchTrial final : public LabellingTrial<Input> {
 public:
  using LabellingTrial<Input>::LabellingTrial;

  void apply() override {
    const MatchVariant suitor = this->variant_ == "auto" ? MatchVariant::automatic : MatchVariant::branching;
    const MatchOptions options{greedy_ ? suitor : MatchVariant::classic, this->input_.request.seed};
    result_ = match_vertices(this->input_.space, this->input_, this->numbers_, options);
  }

  void assess(Run& run) const override {
    const HostArray<std::int32_t> mates = this->answer();
    run.result = {{"edges", std::int64_t{result_.edges}}, {"weight", matching_weight(this->input_.host, mates.data())}};
    set_verdict(run, matching_fault(this->input_.host, mates.data(), result_.edges, greedy_));
    run.explanation = greedy_ ? "Suitor, which takes the edges that greedy does" : "rounds of random handshakes";
    run.bytes = this->bytes_of_one_pass();
  }

  void write(const std::string& path) const override {
    const HostGraph& graph = this->input_.host;
    const HostArray<std::int32_t> mates = this->answer();
    std::vector<OutputEdge> edges;
    for (std::int32_t vertex = 0; vertex < graph.vertices(); ++vertex) {
      if (mates[vertex] > vertex && graph.find_arc(vertex, mates[vertex])) edges.push_back({vertex, mates[vertex]});
    }
    write_edges(path, graph, edges);
  }

 private:
  bool greedy_ = this->variant_ != "classic";
  MatchResult result_;
};

}  // namespace

Workload match_workload() {
  GraphWorkload match;
  match.info.name = "match";
  match.info.summary = "maximal matching of high weight";
  match.info.variants = {"classic", "branching", "auto"};
  match.needs = labelling_needs(true);
  return graph_workload_with_precision<MatchTrial>(match);
}

}  // namespace heddle::perf
