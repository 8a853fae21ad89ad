// Judges the GNN paper's contrasts and guidelines, on each backend that gives the figures.
#include <cmath>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "heddle/perf/analyze/figures.hpp"
#include "heddle/perf/studies/gnn_results.hpp"
#include "heddle/perf/studies/outcome.hpp"

namespace heddle::perf::gnn_study {
namespace {

using Verdict = std::optional<Test>;

// Less could be noise on a CPU, or the model's error.
constexpr double least_gain = 1.1;

template <class Judge>
Finding judged(const std::vector<Runs>& all, const std::string& claim, const std::string& figures, const Judge& judge,
               const std::string& basis = "") {
  std::vector<std::pair<std::string, Test>> tests;
  for (const Runs& runs : all) {
    if (const Verdict test = judge(runs)) tests.emplace_back(runs.backend, *test);
  }
  return finding_from(claim, figures, tests, basis);
}

const Run* classic_gcn(const Runs& runs) { return runs.find(model_case("gcn", runs.graphs.back()), "classic"); }

Verdict on_phases(const Runs& runs) {
  const Run* run = classic_gcn(runs);
  const Figure ratio = quotient(seconds_in(run, "aggregate"), seconds_in(run, "combine"));
  if (!ratio) return std::nullopt;
  return Test{*ratio > 1, figure(*ratio) + "x"};
}

/// That a figure of classic aggregation is below the same figure of classic PageRank.
Verdict below_pagerank(const Runs& runs, Figure Behaviour::*field) {
  const Figure own = behaviour_of(classic_gcn(runs), "aggregate").*field;
  const Figure other = behaviour_of(runs.find("pagerank", "classic")).*field;
  if (!own || !other) return std::nullopt;
  return Test{*own < *other, fmt::format("{}% against {}%", figure(*own), figure(*other))};
}

Verdict on_combination(const Runs& runs) {
  const Figure own = behaviour_of(classic_gcn(runs), "combine").dram_bytes_per_operation;
  const Figure mlp = behaviour_of(runs.find("mlp", "classic")).dram_bytes_per_operation;
  const Figure aggregation = behaviour_of(classic_gcn(runs), "aggregate").dram_bytes_per_operation;
  if (!own || !mlp || !aggregation) return std::nullopt;
  return Test{*own <= 2 * *mlp && 10 * *own <= *aggregation,
              fmt::format("{:.3g}, against {:.3g} and {:.3g}", *own, *mlp, *aggregation)};
}

Verdict on_widths(const Runs& runs) {
  const auto seconds = [&](const char* variant) {
    return seconds_in(runs.find(width_case(usual_inputs, usual_outputs), variant), "aggregate");
  };
  const Figure ratio = quotient(seconds("lanes"), seconds("phase-order"));
  if (!ratio) return std::nullopt;
  return Test{*ratio >= 0.75 * usual_inputs / usual_outputs, figure(*ratio) + "x"};
}

Verdict on_guideline(const Runs& runs, const Guideline& guideline) {
  std::vector<std::string> gains;
  double product = 1;
  for (const char* model : models) {
    const Figure gain = gain_of(runs, model, guideline);
    if (!gain) return std::nullopt;
    gains.push_back(figure(*gain) + "x");
    product *= *gain;
  }
  return Test{std::cbrt(product) >= least_gain, fmt::format("{}", fmt::join(gains, ", "))};
}

Verdict on_policy(const Runs& runs) {
  const auto saving = [&](const char* graph) {
    const auto bytes = [&](bool kept) {
      return behaviour_of(runs.find(policy_case(graph, kept), "degree-order"), "aggregate").dram_bytes;
    };
    return quotient(bytes(false), bytes(true));
  };
  const Figure skewed = saving(policy_graphs[0]);
  const Figure uniform = saving(policy_graphs[1]);
  if (!skewed || !uniform) return std::nullopt;
  return Test{*skewed >= least_gain, fmt::format("{}x, and {}x on a uniform graph", figure(*skewed), figure(*uniform))};
}

}  // namespace

std::vector<Finding> findings_of(const std::vector<Runs>& all) {
  std::vector<Finding> findings{
      judged(all, "On a large graph, aggregation takes longer than combination.",
             "Classic GCN's aggregation over its combination", on_phases),
      judged(all, "Aggregation's long rows make it miss L2 more than PageRank does.",
             "L2 hits of the two classic programs",
             [](const Runs& runs) { return below_pagerank(runs, &Behaviour::l2_hits); }),
      judged(
          all, "Aggregation's atomics conflict less than PageRank's.",
          "The share of the lanes in atomics that wait for another of their warp",
          [](const Runs& runs) { return below_pagerank(runs, &Behaviour::atomic_conflicts); }, "counted"),
      judged(all, "Combination is as regular as an MLP, and unlike aggregation.",
             "Its DRAM bytes an operation, which must be at most twice the MLP's and a tenth of aggregation's",
             on_combination),
      judged(all, "Combining first cuts aggregation by the ratio of the widths.",
             "The cut in its time from 602 to 128 columns, which must reach three quarters of 4.7x", on_widths)};
  const std::array<const char*, guidelines.size()> claims{
      "Guideline: put lanes over the features, so that the atomics go.", "Guideline: order the vertices by degree.",
      "Guideline: take the cheaper order of the phases.", "Guideline: fuse aggregation with combination.",
      "The default, which plans all of them and blocks for the cache, gains over lanes alone."};
  for (std::size_t index = 0; index < guidelines.size(); ++index) {
    const Guideline& each = guidelines[index];
    findings.push_back(judged(all, claims[index],
                              fmt::format("The speed of {} over {} for GCN, SAGE and GIN, whose mean must reach {}x",
                                          each.variant, each.baseline, least_gain),
                              [&](const Runs& runs) { return on_guideline(runs, each); }));
  }
  findings.push_back(judged(
      all, "Hardware guideline: an L2 that keeps high-degree vertices saves DRAM traffic.",
      fmt::format("Aggregation's DRAM bytes under LRU over those under that policy, which must reach {}x", least_gain),
      on_policy));
  return findings;
}

}  // namespace heddle::perf::gnn_study
