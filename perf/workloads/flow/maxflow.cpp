// The maxflow workload: the value of a maximum flow, and a minimum cut.
#include "heddle/algorithms/graph/maxflow.hpp"

#include <cmath>
#include <filesystem>

#include "heddle/core/generators/generate_graph.hpp"
#include "heddle/core/io/output_file.hpp"
#include "heddle/core/io/write_graph.hpp"
#include "heddle/core/text.hpp"
#include "heddle/perf/workloads/common/graph_workload.hpp"
#include "heddle/perf/workloads/flow/problems/problem.hpp"

namespace heddle::perf {
namespace {

bool names_image(const std::string& path) {
  return detail::lower_case(std::filesystem::path(path).extension().string()) == ".pgm";
}

// level(pixel) is from 0 to 255.
template <class Level>
void write_pgm(const std::string& path, const Image& shape, const Level& level) {
  std::string bytes = "P5\n" + std::to_string(shape.width) + " " + std::to_string(shape.height) + "\n255\n";
  for (std::size_t pixel = 0; pixel < shape.pixels.size(); ++pixel) bytes.push_back(static_cast<char>(level(pixel)));
  detail::OutputFile file(path);
  file.write(bytes);
  file.close();
}

template <class Space>
class MaxflowTrial final : public GraphTrial {
 public:
  MaxflowTrial(const Space& space, const FlowProblem& problem,
               const WeightedGraph<typename Space::memory_space, std::int32_t, double>& network, MaxFlowVariant variant)
      : space_(space), problem_(problem), plan_(space, network, {variant}), sides_(spoiled_sides()) {}

  void apply() override {
    try {
      found_ = plan_.apply(space_, *problem_.network.source, *problem_.network.sink, sides_);
    } catch (const OperandError& error) {
      throw InputError(std::string(error.what()) + "; scale the capacities down");
    }
  }

  void assess(Run& run) const override {
    const HostGraph& network = problem_.network;
    const HostArray<std::uint8_t> sides = detail::to_host(space_, sides_);
    const bool whole = found_.value == std::floor(found_.value) && found_.value < 0x1p53;
    run.result = {{"flow", whole ? ResultValue(static_cast<std::int64_t>(found_.value)) : found_.value},
                  {"source_side", std::int64_t{std::count(sides.data(), sides.data() + problem_.given.vertices(), 0)}}};
    run.explanation = "rounds of pushes and relabels: " + std::to_string(found_.rounds) +
                      "; global relabellings: " + std::to_string(found_.searches);
    if (found_.value >= 0x1p53) run.explanation += "; numbers from 2^53 up are rounded to 53 bits";
    // The timed runs stop at the value and the cut. One more gives the flow that proves them.
    const auto flows = detail::allocate<double, Space>("heddle::maxflow::flows", network.graph.arcs());
    plan_.apply(space_, *network.source, *network.sink, spoiled_sides(), flows);
    const std::optional<std::string> wrong_cut = check_cut(network, found_.value, sides.data());
    set_verdict(run, wrong_cut ? wrong_cut : check_flow(network, found_.value, detail::to_host(space_, flows).data()));
  }

  void write(const std::string& path) const override {
    const HostArray<std::uint8_t> sides = detail::to_host(space_, sides_);
    if (!names_image(path)) return write_vertex_values(path, problem_.given, sides.data());
    write_pgm(path, *problem_.given.image, [&](std::size_t pixel) { return sides[pixel] == 0 ? 255 : 0; });
  }

 private:
  Array<std::uint8_t, Space> spoiled_sides() const {
    const std::vector<std::uint8_t> neither(problem_.network.vertices(), 2);
    return detail::to_device(space_, detail::to_array("heddle::maxflow::sides", neither));
  }

  Space space_;
  const FlowProblem& problem_;
  mutable MaxFlowPlan<Space> plan_;
  Array<std::uint8_t, Space> sides_;
  MaxFlowResult<double> found_{-1};
};

template <class Space>
class MaxflowProblem final : public Problem {
 public:
  MaxflowProblem(const Space& space, const FlowProblem& problem)
      : space_(space), problem_(problem), network_(convert<double, std::int32_t>(space, problem.network)) {}

  std::string describe() const override { return problem_.description; }
  void reset() override {}  // each trial has an output of its own
  std::unique_ptr<Trial> plan(const std::string& variant) override {
    const MaxFlowVariant chosen = variant == "classic" ? MaxFlowVariant::classic : MaxFlowVariant::automatic;
    return std::make_unique<MaxflowTrial<Space>>(space_, problem_, network_, chosen);
  }

 private:
  Space space_;
  FlowProblem problem_;
  WeightedGraph<typename Space::memory_space, std::int32_t, double> network_;
};

std::unique_ptr<Problem> load_maxflow(const Request& request) {
  const FlowProblem loaded = load_flow_problem(request, request.inputs.at(0));
  if (names_image(request.output) && !loaded.given.image) {
    throw InputError(request.inputs[0], "this is not an image, so --output cannot be a .pgm mask");
  }
  std::unique_ptr<Problem> problem;
  with_space(request, [&](const auto& space) {
    problem = std::make_unique<MaxflowProblem<std::decay_t<decltype(space)>>>(space, loaded);
  });
  return problem;
}

void generate_maxflow(const Request& request) {
  const std::string& spec = request.inputs.at(0);
  const std::optional<HostGraph> own = generate_flow_graph(spec, request.seed);
  if (!own || !own->image) return write_graph(request.output, own ? *own : generate_graph(spec, request.seed));
  if (!names_image(request.output)) throw InputError(spec, "this is an image, so the file's name must end in .pgm");
  write_pgm(request.output, *own->image, [&](std::size_t pixel) { return own->image->pixels[pixel]; });
}

}  // namespace

Workload maxflow_workload() {
  WorkloadInfo info;
  info.name = "maxflow";
  info.summary = "maximum flow and minimum cut, of a network or an image";
  info.inputs = {"GRAPH"};
  info.options = {
      {"--source", "ID", "Default: the file's, or the vertex with most edges out. In an image, seeds: X,Y+X,Y:X,Y"},
      {"--sink", "ID", "Default: the file's, or another with most edges in. In an image, the background's seeds"},
      {"--pull", "COUNT",
       "How hard a pixel's level draws it to a side, where equal neighbours hold by 1001 (default 50)"}};
  for (const OptionInfo& option : graph_input_options(flow_reading())) info.options.push_back(option);
  info.variants = info.compared_variants = {"classic", "auto"};
  info.default_variant = "auto";
  info.default_precision = "f64";
  for (const auto& usages : {flow_generators(), graph_generators()}) {
    for (const GeneratorUsage& usage : usages) info.generators.push_back({usage.form, usage.summary});
  }
  return {info, load_maxflow, generate_maxflow};
}

}  // namespace heddle::perf
