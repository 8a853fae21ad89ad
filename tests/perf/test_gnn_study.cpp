// The GNN study's findings must follow from its figures. A made-up machine gives the figures.
#include <functional>

#include "heddle/perf/studies/studies.hpp"
#include "heddle/tests/catch.hpp"

namespace heddle::test {
namespace {

using Outcomes = std::vector<std::string>;
using Change = std::function<void(const perf::Request&, const perf::Run&, perf::KernelCounts&)>;

// Each run has an aggregation and a combination, which are alike until `change` has seen the first.
perf::Run made_up_run(const perf::Request& request, const std::string& variant, const Change& change) {
  perf::Run run = perf::blank_run(request, variant);
  perf::KernelCounts combine{"heddle::gnn::combine", 1, 10, 320};
  combine.detail.emplace().f32_operations = 100;
  combine.model.emplace().seconds = 1;
  combine.model->l2_lookups = combine.model->dram_read_bytes = 100;
  combine.model->l2_hits = 50;
  perf::KernelCounts aggregate = combine;
  aggregate.name = "heddle::gnn::aggregate::scatter";
  change(request, run, aggregate);
  const double seconds = aggregate.model->seconds + 1;
  if (run.emulated()) {
    run.counts.emplace().kernels = {aggregate, combine};
    run.counts->model.emplace().seconds = seconds;
  } else {
    run.seconds = perf::Seconds{{seconds, seconds, seconds, 5, 1}, 0, 0};
    run.activity.emplace().tallies = {{"for", aggregate.name, "", 1, seconds - 1}, {"for", combine.name, "", 1, 1}};
  }
  return run;
}

Outcomes gnn_outcomes(const std::vector<std::string>& backends, const Change& change) {
  perf::Lab lab({}, backends, true, [&](const perf::Request& request) {
    std::vector<perf::Run> runs;
    runs.reserve(request.variants.size());
    for (const std::string& variant : request.variants) runs.push_back(made_up_run(request, variant, change));
    return runs;
  });
  Outcomes outcomes;
  for (const perf::Finding& finding : perf::study_gnn(lab).findings) outcomes.push_back(finding.outcome);
  return outcomes;
}

}  // namespace

TEST_CASE("the GNN study finds nothing where all runs are alike") {
  const Change none = [](const perf::Request&, const perf::Run&, perf::KernelCounts&) {};
  CHECK(gnn_outcomes({"openmp", "simt:v100"}, none) == Outcomes(11, "does not hold"));
  const Outcomes on_cpu = gnn_outcomes({"openmp"}, none);
  CHECK(Outcomes(on_cpu.begin() + 1, on_cpu.begin() + 4) == Outcomes(3, "not tested"));
  CHECK(on_cpu.back() == "not tested");
}

TEST_CASE("the GNN study's findings follow its figures") {
  const Change change = [](const perf::Request& request, const perf::Run& run, perf::KernelCounts& kernel) {
    if (request.workload == "pagerank") {
      kernel.detail->atomic_lanes = kernel.detail->atomic_conflicts = 5;
    } else if (request.option("--model") != "mlp") {
      const bool fast = run.variant == "phase-order" || (run.variant == "fused" && !run.emulated());
      kernel.model->seconds = run.variant == "classic" ? 50 : fast ? 1 : 5;
      kernel.model->l2_hits = 7;
      kernel.model->dram_read_bytes = request.model.keep_hot ? 1000 : 2000;
    }
  };
  CHECK(gnn_outcomes({"openmp", "simt:v100"}, change) == Outcomes{"holds", "holds", "holds", "holds", "holds", "holds",
                                                                  "does not hold", "holds", "holds in part",
                                                                  "does not hold", "holds"});
}

}  // namespace heddle::test
