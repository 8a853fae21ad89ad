// The benchmark of GNN inference: Heddle's default beside PyTorch Geometric, on the same graph, features and seeded
// weights. Each model has two layers with 128 values between them, and both sides are checked against one reference.
#include <filesystem>

#include "heddle/core/generators/generate_gnn.hpp"
#include "heddle/core/io/file_kind.hpp"
#include "heddle/perf/peers/common/python_peers.hpp"
#include "heddle/perf/worker/worker.hpp"
#include "heddle/perf/workloads/gnn/network/device_network.hpp"
#include "heddle/perf/workloads/gnn/network/reference.hpp"

namespace heddle::perf {
namespace {

namespace fs = std::filesystem;

constexpr std::int32_t hidden_width = 128;
constexpr std::int32_t reddit_classes = 41;

struct Dataset {
  std::string name;
  std::string graph;
  std::string features = "features:602";
  std::int32_t classes = reddit_classes;
  bool standard = false;
};

// The first two have the sizes of Cora and Citeseer, and give way to the real ones.
std::vector<Dataset> standard_datasets() {
  return {{"cora-like", "social:2708:4", "features:1433:18", 7, true},
          {"citeseer-like", "social:3327:3", "features:3703:32", 6, true},
          {"social:65536:50", "social:65536:50", "features:602", reddit_classes, true},
          {"rmat:17", "rmat:17", "features:256", 47, true}};
}

bool name_starts(const fs::path& path, const std::string& start) {
  return detail::lower_case(path.filename().string()).rfind(start, 0) == 0;
}

Dataset dataset_in(const std::string& folder) {
  const fs::path path = fs::canonical(folder);
  Dataset dataset{path.filename(), "", ""};
  for (const fs::directory_entry& entry : fs::directory_iterator(path)) {
    if (!name_starts(entry, "edges.") && !name_starts(entry, "features.")) continue;
    std::string& file = name_starts(entry, "edges.") ? dataset.graph : dataset.features;
    if (!file.empty()) throw InputError(folder, "it holds both " + file + " and " + entry.path().string());
    file = entry.path();
  }
  if (dataset.graph.empty() || dataset.features.empty())
    throw InputError(folder, "a folder must hold a graph named edges.* and a file named features.*");
  return dataset;
}

bool names_features(const std::string& input) {
  return detail::lower_case(fs::path(input).filename().string()).find("feat") != std::string::npos ||
         detail::is_among(detail::plain_extension(input), ".npy .npz");
}

// An input is a folder, or a graph that its features may follow.
std::vector<Dataset> datasets_of(const Request& request) {
  std::vector<Dataset> datasets = request.standard_inputs ? standard_datasets() : std::vector<Dataset>();
  for (std::size_t index = 0; index < request.inputs.size(); ++index) {
    const std::string& input = request.inputs[index];
    Dataset given = fs::is_directory(input) ? dataset_in(input) : Dataset{fs::path(input).filename(), input};
    if (!fs::is_directory(input) && index + 1 < request.inputs.size() && names_features(request.inputs[index + 1]))
      given.features = request.inputs[++index];
    const auto is_likeness = [&](const Dataset& known) {
      return known.name == detail::lower_case(given.name) + "-like";
    };
    for (const Dataset& known : standard_datasets()) {
      if (is_likeness(known)) given = {given.name, given.graph, given.features, known.classes, request.standard_inputs};
    }
    const auto likeness = std::find_if(datasets.begin(), datasets.end(), is_likeness);
    (likeness != datasets.end() ? *likeness : datasets.emplace_back()) = given;
  }
  return datasets;
}

template <class Scalar>
void send_data(PythonPeers& python, const Request& request, const Network<Scalar>& network) {
  python.clear();
  python.send_number("cuda", request.backend == "cuda" ? 1 : 0);
  python.send_number("width", network.features.columns());
  python.send("offsets", network.graph.graph.in().offsets);
  python.send("senders", network.graph.graph.in().neighbors);
  python.send("features", network.features.compressed_below(0).dense);
  python.send_number("sparse", network.features.sparse ? 1 : 0);
}

// By the names of PyG's state dict, in f64.
void send_weights(PythonPeers& python, const GnnModel& model) {
  python.send_number("hidden", hidden_width);
  python.send_number("classes", model.outputs());
  for (std::size_t index = 0; index < model.layers.size(); ++index) {
    const GnnLayer& layer = model.layers[index];
    const std::string conv = "convs." + std::to_string(index);
    const bool gcn = layer.kind == GnnKind::gcn;
    for (std::size_t step = 0; step < layer.linears.size(); ++step) {
      const std::string map = conv + (gcn                           ? ".lin"
                                      : layer.kind == GnnKind::sage ? ".lin_l"
                                                                    : ".nn.lins." + std::to_string(step));
      python.send(map + ".weight", layer.linears[step].weight);
      python.send((gcn ? conv : map) + ".bias", layer.linears[step].bias);
    }
    if (layer.kind == GnnKind::sage) python.send(conv + ".lin_r.weight", layer.root.weight);
    if (layer.kind == GnnKind::gin) python.send(conv + ".eps", std::vector{layer.epsilon});
  }
}

template <class Scalar>
void hold_gnn_contest(BenchCase& result, const Request& request, const Network<Scalar>& network, PythonPeers& python) {
  constexpr double most_operations = 5e9;  // of a reference, of which there are a dozen
  const GnnReference reference(network, most_operations);
  const auto device = place_network(request, network);
  PlannedNetwork<Scalar> planned{};
  const double plan_seconds = seconds_of([&] { planned = device->plan(GnnVariant::automatic); });
  result.problem = describe_network(network);
  if (reference.checked() < network.graph.vertices())
    result.problem += "; checked on " + std::to_string(reference.checked()) + " vertices";
  result.variant = "auto";
  result.bytes = planned.bytes;

  send_weights(python, network.model);
  const std::size_t outputs = std::int64_t{network.graph.vertices()} * network.model.outputs();
  const auto judge = [&](const std::vector<double>& answer) {
    return Assessment{answer.size() == outputs && reference.mismatch(answer.data()).empty()};
  };
  // On a card each run is waited for, as PyG's is.
  const auto run = [&](int times) {
    for (int time = 0; time < times; ++time) planned.run(1);
  };
  const auto assess = [&] { return Assessment{reference.mismatch(planned.outputs().data()).empty()}; };
  hold_contest(result, {"heddle", "", "", plan_seconds, clocked(run), assess},
               python.entrants(kinds_of(network.model), judge), request.repeat);
}

template <class Scalar>
void bench_dataset(const Request& request, const Platform& platform, const Dataset& dataset, PythonPeers& python,
                   const Reply& reply) {
  Request loading = request;
  loading.inputs = {dataset.graph, dataset.features};
  loading.options["--model"] = "gcn";
  Network<Scalar> network = load_network<Scalar>(loading);
  if (network.graph.graph.arcs() == 0) throw InputError(dataset.graph, "the graph has no edges to time");
  send_data(python, request, network);
  for (const GnnKind kind : {GnnKind::gcn, GnnKind::sage, GnnKind::gin}) {
    const std::string model(name_of(kind));
    if (!wanted(request, "gnn") && !wanted(request, model)) continue;
    network.model = generate_gnn_model(kind, {network.features.columns(), hidden_width, dataset.classes}, request.seed);
    Replies replies;
    BenchCase& result = replies.cases.emplace_back(blank_case(request, platform, "gnn", dataset.name + " " + model));
    result.standard = dataset.standard;
    hold_gnn_contest(result, request, network, python);
    reply(replies);
    log_case(result);
  }
}

}  // namespace

void serve(const Request& request, const Reply& reply) {
  const std::vector<Dataset> datasets = datasets_of(request);
  const Platform platform = platform_of(request);
  PythonPeers python(request, platform, "gnn.peers");
  const auto bench = request.precision == "f32" ? bench_dataset<float> : bench_dataset<double>;
  for (const Dataset& dataset : datasets) bench(request, platform, dataset, python, reply);
}

}  // namespace heddle::perf
