// The GNN study's charts.
#include <algorithm>
#include <functional>

#include <fmt/format.h>

#include "heddle/perf/studies/gnn_results.hpp"

namespace heddle::perf::gnn_study {
namespace {

void fill_series(Chart& chart, const std::string& name, const std::function<Figure(std::size_t)>& value_at) {
  Series series{name, {}};
  for (std::size_t category = 0; category < chart.categories.size(); ++category)
    series.values.push_back(value_at(category));
  if (std::any_of(series.values.begin(), series.values.end(), [](const Figure& each) { return each.has_value(); }))
    chart.series.push_back(series);
}

Figure in_milliseconds(const Figure& seconds) { return quotient(seconds, 1e-3); }

std::vector<std::string> model_cases(const Runs& runs) {
  std::vector<std::string> names;
  for (const std::string& graph : runs.graphs) {
    for (const char* model : models) names.push_back(model_case(model, graph));
  }
  return names;
}

Chart phase_chart(const Runs& runs) {
  Chart chart{"Time by phase on " + runs.backend + ", classic",
              "stacked",
              runs.basis(),
              "model, graph",
              "% of the kernels' time",
              false,
              model_cases(runs),
              {}};
  for (const char* phase : {"load", "aggregate", "combine"}) {
    fill_series(chart, phase, [&](std::size_t at) {
      const Run* run = runs.find(chart.categories[at], "classic");
      const double all = seconds_in(run, "load").value_or(0) + seconds_in(run, "aggregate").value_or(0) +
                         seconds_in(run, "combine").value_or(0);
      return quotient(seconds_in(run, phase), all, 100);
    });
  }
  return chart;
}

Chart time_chart(const Runs& runs) {
  Chart chart{"Time on " + runs.backend, "bars", runs.basis(), "model, graph", "ms", true, model_cases(runs), {}};
  for (const char* variant : {"classic", "auto"})
    fill_series(chart, variant,
                [&](std::size_t at) { return in_milliseconds(seconds_in(runs.find(chart.categories[at], variant))); });
  return chart;
}

Chart gain_chart(const Runs& runs) {
  Chart chart{"The gain from each guideline on " + runs.backend,
              "bars",
              runs.basis(),
              "variant",
              "speed over its baseline's",
              true,
              {},
              {}};
  for (const Guideline& each : guidelines)
    chart.categories.push_back(fmt::format("{} over {}", each.variant, each.baseline));
  for (const char* model : models)
    fill_series(chart, model, [&](std::size_t at) { return gain_of(runs, model, guidelines[at]); });
  return chart;
}

Chart width_chart(const Runs& runs, bool of_inputs) {
  const std::array<int, 4>& widths = of_inputs ? swept_inputs : swept_outputs;
  const std::string swept = of_inputs ? "inputs" : "outputs";
  Chart chart{fmt::format("GCN's {} swept on {}, with 128 {}", swept, runs.backend, of_inputs ? "outputs" : "inputs"),
              "lines",
              runs.basis(),
              swept,
              "ms",
              true,
              {},
              {}};
  for (const int width : widths) chart.categories.push_back(std::to_string(width));
  const auto add = [&](const std::string& name, const std::string& variant, const std::string& phase) {
    fill_series(chart, name, [&](std::size_t at) {
      const std::string layer =
          of_inputs ? width_case(widths[at], usual_outputs) : width_case(usual_outputs, widths[at]);
      return in_milliseconds(seconds_in(runs.find(layer, variant), phase));
    });
  };
  add("aggregate, first", "lanes", "aggregate");
  add("aggregate, cheaper order", "phase-order", "aggregate");
  add("combine", "lanes", "combine");
  add("auto, in all", "auto", "");
  return chart;
}

void add_contrasts(std::vector<Chart>& charts, const Runs& runs) {
  const std::string gcn = model_case("gcn", runs.graphs.back());
  const std::vector<std::string> programs{"aggregation", "PageRank", "combination", "MLP"};
  const auto add = [&](const std::string& title, const std::string& unit, const char* basis,
                       Figure Behaviour::*figure) {
    Chart chart{title + " on " + runs.backend, "bars", basis, "program", unit, false, programs, {}};
    for (const char* variant : {"classic", "auto"}) {
      const std::vector<Behaviour> each{
          behaviour_of(runs.find(gcn, variant), "aggregate"), behaviour_of(runs.find("pagerank", variant)),
          behaviour_of(runs.find(gcn, variant), "combine"), behaviour_of(runs.find("mlp", variant))};
      fill_series(chart, variant, [&](std::size_t at) { return each[at].*figure; });
    }
    charts.push_back(chart);
  };
  add("L1 hits", "%", "modelled", &Behaviour::l1_hits);
  add("L2 hits", "%", "modelled", &Behaviour::l2_hits);
  add("DRAM bytes an operation", "bytes", "modelled", &Behaviour::dram_bytes_per_operation);
  add("Atomic conflicts", "% of the lanes in atomics", "counted", &Behaviour::atomic_conflicts);
  add("Lane use", "%", "counted", &Behaviour::lane_use);
}

Chart policy_chart(const Runs& runs) {
  Chart chart{"Aggregation under an L2 that keeps the hubs' rows, on " + runs.backend,
              "bars",
              "modelled",
              "graph, policy",
              "%",
              false,
              {},
              {}};
  for (const char* graph : policy_graphs) {
    for (const bool kept : {false, true}) chart.categories.push_back(policy_case(graph, kept));
  }
  const auto run_at = [&](std::size_t at) { return runs.find(chart.categories[at], "degree-order"); };
  const auto bytes_at = [&](std::size_t at) { return behaviour_of(run_at(at), "aggregate").dram_bytes; };
  const auto seconds_at = [&](std::size_t at) { return seconds_in(run_at(at), "aggregate"); };
  fill_series(chart, "L2 hits", [&](std::size_t at) { return behaviour_of(run_at(at), "aggregate").l2_hits; });
  fill_series(chart, "DRAM bytes, of LRU's",
              [&](std::size_t at) { return quotient(bytes_at(at), bytes_at(at / 2 * 2), 100); });
  fill_series(chart, "time, of LRU's",
              [&](std::size_t at) { return quotient(seconds_at(at), seconds_at(at / 2 * 2), 100); });
  return chart;
}

}  // namespace

std::vector<Chart> charts_of(const std::vector<Runs>& all) {
  std::vector<Chart> charts;
  for (const Runs& runs : all) {
    charts.insert(charts.end(), {phase_chart(runs), time_chart(runs), gain_chart(runs), width_chart(runs, true),
                                 width_chart(runs, false)});
    if (!is_emulated(runs.backend)) continue;
    add_contrasts(charts, runs);
    charts.push_back(policy_chart(runs));
  }
  charts.erase(std::remove_if(charts.begin(), charts.end(), [](const Chart& chart) { return chart.series.empty(); }),
               charts.end());
  return charts;
}

}  // namespace heddle::perf::gnn_study
