// Yan et al., "Characterizing and understanding GCNs on GPU": one layer of three models, phase by phase, beside
// PageRank and an MLP; then each guideline by itself.
#include <filesystem>

#include <fmt/format.h>

#include "heddle/perf/studies/gnn_results.hpp"
#include "heddle/perf/studies/studies.hpp"

namespace heddle::perf {
namespace gnn_study {
namespace {

constexpr double large_scale = 1.0 / 32;
constexpr double citation_scale = 1.0 / 8;

// Past this, classic's atomics take minutes.
constexpr double most_classic_arcs = 1e7;

struct Dataset {
  std::string name;
  std::string graph;
  int width;
  int entries = 0;  ///< in a row of sparse features; 0 for dense ones
  double scale = 1;
};

class Bench {
 public:
  Bench(Lab& lab, const std::string& backend) : lab_(lab), emulated_(is_emulated(backend)) { runs_.backend = backend; }

  Runs conduct() {
    const Dataset large = large_dataset();
    for (const Dataset& each :
         {citations("Cora-like", 2708, 4, 1433, 18), citations("Citeseer-like", 3327, 3, 3703, 32)}) {
      runs_.graphs.push_back(each.name);
      for (const char* model : models)
        run(model_case(model, each.name), layer(each, model, usual_outputs), {"auto", "classic"});
    }
    runs_.graphs.push_back(large.name);
    for (const char* model : models) compare_guidelines(large, model);
    for (const int inputs : swept_inputs) sweep(large, inputs, usual_outputs);
    for (const int outputs : swept_outputs) sweep(large, usual_outputs, outputs);
    if (emulated_) {
      run_relatives(large);
      try_policy(large);
    }
    return runs_;
  }

 private:
  Dataset large_dataset() const {
    const std::optional<std::string> own = lab_.users_input();
    if (own && !emulated_) return {std::filesystem::path(*own).filename().string(), *own, usual_inputs};
    const char* graph = lab_.quick() ? "social:32:4" : emulated_ ? "social:2048:32" : "social:32768:32";
    return {"Reddit-like", graph, usual_inputs, 0, emulated_ ? large_scale : 1};
  }

  Dataset citations(const std::string& name, int vertices, int degree, int width, int entries) const {
    const double scale = emulated_ ? citation_scale : 1;
    const int kept = lab_.quick() ? 16 : static_cast<int>(vertices * scale);
    return {name, fmt::format("social:{}:{}", kept, degree), width, entries, scale};
  }

  Request request_for(const std::string& workload, const Dataset& data) const {
    return lab_.request_for(workload, data.graph, runs_.backend, data.scale);
  }

  Request layer(const Dataset& data, const std::string& model, int outputs) const {
    Request request = request_for("gnn", data);
    request.inputs.push_back(fmt::format("features:{}", data.width) +
                             (data.entries != 0 ? fmt::format(":{}", data.entries) : ""));
    request.options = {{"--model", model}, {"--widths", fmt::format("{},{}", data.width, outputs)}};
    return request;
  }

  // The emulator's runs, and classic's, are too long for a warm-up. With a worker each, they all start cold.
  void run(const std::string& name, Request request, const std::vector<std::string>& variants) {
    std::vector<std::string> warm;
    std::vector<std::string> cold;
    for (const std::string& variant : variants) (emulated_ || variant == "classic" ? cold : warm).push_back(variant);
    if (!warm.empty()) keep(name, lab_.run(request, warm, name));
    request.repeat = 1;
    for (const std::string& variant : cold) keep(name, lab_.run(request, {variant}, name));
  }

  void keep(const std::string& name, const std::vector<Run>& runs) {
    for (const Run& each : runs) runs_.by_name[{name, each.variant}] = each;
  }

  void compare_guidelines(const Dataset& large, const std::string& model) {
    const std::string name = model_case(model, large.name);
    const Request request = layer(large, model, usual_outputs);
    run(name, request, {"lanes", "degree-order", "phase-order", "fused", "auto"});
    const Run* tuned = runs_.find(name, "auto");
    if (tuned != nullptr && size_in(*tuned, "edges|arcs") <= most_classic_arcs) run(name, request, {"classic"});
  }

  void sweep(Dataset data, int inputs, int outputs) {
    if (runs_.by_name.count({width_case(inputs, outputs), "auto"}) != 0) return;
    data.width = inputs;
    run(width_case(inputs, outputs), layer(data, "gcn", outputs), {"lanes", "phase-order", "auto"});
  }

  // The MLP is one for MNIST, on a batch of half as many images as the graph has vertices.
  void run_relatives(const Dataset& large) {
    Request pagerank = request_for("pagerank", large);
    pagerank.options = {{"--iterations", "3"}};
    run("pagerank", pagerank, {"classic", "auto"});
    const Dataset images{"", lab_.quick() ? "social:16:2" : "social:1024:2", 784, 0, large.scale};
    Request mlp = layer(images, "mlp", usual_outputs);
    mlp.options["--widths"] += ",10";
    run("mlp", mlp, {"classic", "auto"});
  }

  // Rows of 128, so that the vertices that L2 can keep are the share that they would be after combining first.
  void try_policy(Dataset data) {
    data.width = usual_outputs;
    for (const char* graph : policy_graphs) {
      for (const bool kept : {false, true}) {
        Request request = layer(data, "gcn", usual_outputs);
        request.model.keep_hot = kept;
        run(policy_case(graph, kept), request, {"degree-order"});
      }
      data.graph = lab_.quick() ? "uniform:5:2" : "uniform:11:16";
    }
  }

  Lab& lab_;
  bool emulated_;
  Runs runs_;
};

std::vector<std::string> method_of(const Lab& lab) {
  std::vector<std::string> method{
      "The paper profiled GCN inference on a V100, and drew guidelines for software and hardware. Only its abstract "
      "and others' summaries were available, so the variants, the claims' wording and their thresholds are Heddle's "
      "own. Each run is one layer with 128 outputs and seeded weights, and every result is checked. Classic is timed "
      "once, with no warm-up, and under simt every variant starts with cold caches.",
      "The graphs are generated. Two have the sizes and the sparse features of Cora and Citeseer. The large one is "
      "skewed as Reddit is and has its 602 dense features, but only 32 arcs a vertex where Reddit has 492, so "
      "aggregation weighs less here."};
  if (lab.users_input()) {
    method.push_back(fmt::format(
        "Your graph takes the large one's place on real backends, without classic if it has over {:.0f} edges.",
        most_classic_arcs));
  }
  if (lab.quick()) method.emplace_back(quick_run_note);
  if (is_emulated(lab.backends().back())) {
    method.push_back(describe_scaling(large_scale) +
                     " The two small graphs and their device are at 1/8. An operation is one on reals, or an atomic. "
                     "Dense products are in the portable kernel, since cuBLAS cannot be emulated.");
  }
  return method;
}

}  // namespace
}  // namespace gnn_study

Study study_gnn(Lab& lab) {
  std::vector<gnn_study::Runs> all;
  for (const std::string& backend : lab.backends()) all.push_back(gnn_study::Bench(lab, backend).conduct());
  return {"Characterizing and understanding GCNs on a GPU (Yan et al., 2020), redone", gnn_study::method_of(lab),
          gnn_study::charts_of(all), gnn_study::findings_of(all)};
}

}  // namespace heddle::perf
