// The gnn workload: inference with a graph neural network.
#include "heddle/core/generators/generate_gnn.hpp"
#include "heddle/core/generators/generate_graph.hpp"
#include "heddle/core/generators/spec.hpp"
#include "heddle/core/io/read_features.hpp"
#include "heddle/core/io/write_graph.hpp"
#include "heddle/perf/workloads/common/graph_output.hpp"
#include "heddle/perf/workloads/gnn/network/device_network.hpp"
#include "heddle/perf/workloads/gnn/network/reference.hpp"
#include "heddle/perf/workloads/workload.hpp"

namespace heddle::perf {
namespace {

template <class Scalar>
class GnnTrial final : public Trial {
 public:
  GnnTrial(const Network<Scalar>& host, std::optional<GnnReference>& reference, PlannedNetwork<Scalar> planned)
      : host_(host), reference_(reference), planned_(std::move(planned)) {}

  void run(int times) override { planned_.run(times); }

  void assess(Run& run) const override {
    const GnnReference& reference = reference_ ? *reference_ : reference_.emplace(host_);
    run.result = {{"model", kinds_of(host_.model)},
                  {"layers", static_cast<std::int64_t>(host_.model.layers.size())},
                  {"outputs", std::int64_t{host_.model.outputs()}},
                  {"checked_vertices", reference.checked()}};
    run.mismatch = reference.mismatch(planned_.outputs().data());
    run.verified = run.mismatch.empty();
    run.explanation = planned_.explanation;
    if (reference.checked() < host_.graph.vertices()) {
      run.explanation += "; verified on a sample of " + std::to_string(reference.checked()) +
                         " vertices, and the other outputs are only known to be finite";
    }
    run.flops = planned_.flops;
    run.bytes = planned_.bytes;
  }

  void write(const std::string& path) const override {
    write_table(path, host_.graph.vertices(), host_.model.outputs(), planned_.outputs().data());
  }

  std::pair<const void*, std::size_t> hot_range() const override { return planned_.hot_range; }

 private:
  const Network<Scalar>& host_;
  std::optional<GnnReference>& reference_;  // worked out by the first trial that needs it
  PlannedNetwork<Scalar> planned_;
};

template <class Scalar>
class GnnProblem final : public Problem {
 public:
  explicit GnnProblem(const Request& request)
      : host_(load_network<Scalar>(request)), device_(place_network(request, host_)) {}

  std::string describe() const override { return describe_network(host_); }
  void reset() override {}  // each trial has an output of its own

  std::unique_ptr<Trial> plan(const std::string& variant) override {
    GnnVariant chosen = GnnVariant::automatic;
    for (const GnnVariantName& known : gnn_variant_names) {
      if (known.name == variant) chosen = known.variant;
    }
    return std::make_unique<GnnTrial<Scalar>>(host_, reference_, device_->plan(chosen));
  }

 private:
  Network<Scalar> host_;
  std::unique_ptr<DeviceNetwork<Scalar>> device_;
  std::optional<GnnReference> reference_;
};

std::unique_ptr<Problem> load_gnn(const Request& request) {
  if (request.precision == "f32") return std::make_unique<GnnProblem<float>>(request);
  return std::make_unique<GnnProblem<double>>(request);
}

void generate_gnn_input(const Request& request) {
  const std::string& spec = request.inputs.at(0);
  if (detail::generator_name(spec) != "features")
    return write_graph(request.output, generate_graph(spec, request.seed));
  write_features(request.output, generate_features<float>(spec, std::nullopt, request.seed));
}

}  // namespace

Workload gnn_workload() {
  WorkloadInfo info;
  info.name = "gnn";
  info.summary = "inference with GCN, GraphSAGE or GIN";
  info.inputs = {"GRAPH", "[FEATURES]", "[WEIGHTS]"};
  info.options = network_options();
  info.options.push_back({"--offsets", "32|64", "Bits in an offset (default 32, if that is enough)"});
  for (const GnnVariantName& known : gnn_variant_names) info.variants.emplace_back(known.name);
  info.default_variant = "auto";
  info.compared_variants = {"classic", "auto"};
  info.default_precision = "f32";
  info.generators = {{feature_generator().form, feature_generator().summary}};
  for (const GeneratorUsage& usage : graph_generators()) info.generators.push_back({usage.form, usage.summary});
  return {info, load_gnn, generate_gnn_input};
}

}  // namespace heddle::perf
