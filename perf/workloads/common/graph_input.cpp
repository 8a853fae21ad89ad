#include "heddle/perf/workloads/common/graph_input.hpp"

#include <cmath>
#include <map>
#include <sstream>

#include "heddle/core/generators/generate_graph.hpp"
#include "heddle/core/text.hpp"
#include "heddle/perf/workloads/common/input_kind.hpp"

namespace heddle::perf {
namespace {

// So that a verifier sees the weights that the backend does.
HostArray<const double> rounded_to_f32(const std::string& input, const HostArray<const double>& weights) {
  const auto rounded = detail::allocate<double>("heddle::graph::weights", weights.size());
  detail::HostThreads().run_ranges("heddle::round", weights.size(), [&](std::int64_t begin, std::int64_t end) {
    for (std::int64_t arc = begin; arc < end; ++arc) {
      rounded[arc] = static_cast<float>(weights[arc]);
      if (std::isinf(rounded[arc])) throw InputError(input, "a weight is too large for f32; use --precision f64");
    }
  });
  return rounded;
}

std::optional<std::int32_t> find_pixel(const Image& image, const std::string& id) {
  std::istringstream text(id);
  std::int64_t x = -1;
  std::int64_t y = -1;
  char comma = 0;
  if (!(text >> x >> comma >> y) || comma != ',' || !text.eof()) return std::nullopt;
  if (x < 0 || x >= image.width || y < 0 || y >= image.height) return std::nullopt;
  return static_cast<std::int32_t>(y * image.width + x);
}

std::string counted(std::int64_t count, const std::string& one, const std::string& many) {
  return std::to_string(count) + " " + (count == 1 ? one : many);
}

std::string describe_edges(std::int64_t edges, bool undirected, bool weighted, const std::string& remarks) {
  const std::string kind = undirected ? "undirected edge" : "directed edge";
  return ", " + counted(edges, kind, kind + "s") + (weighted ? ", weighted" : "") +
         (remarks.empty() ? "" : " (" + remarks + ")");
}

}  // namespace

ReadOptions reading_of(const Request& request, ReadOptions options) {
  const std::map<std::string, GraphFormat> formats{{"edges", GraphFormat::edges},
                                                   {"mtx", GraphFormat::matrix_market},
                                                   {"metis", GraphFormat::metis},
                                                   {"dimacs", GraphFormat::dimacs},
                                                   {"pgm", GraphFormat::pgm}};
  if (request.has("--format")) options.format = formats.at(request.option("--format"));
  if (request.has("--undirected")) options.undirected = true;
  if (request.has("--names")) options.names = true;
  if (request.has("--header")) options.header = request.option("--header") == "yes";
  if (request.has("--contrast"))
    options.contrast = static_cast<int>(std::min(std::stod(request.option("--contrast")), 65535.0));
  std::istringstream columns(request.has("--columns") ? request.option("--columns") + "," : "");
  for (std::string column; std::getline(columns >> std::ws, column, ',');) options.columns.push_back(column);
  return options;
}

std::vector<OptionInfo> graph_input_options(const ReadOptions& needs) {
  std::vector<OptionInfo> options{
      {"--undirected", "", needs.undirected ? "No effect: direction is ignored anyway" : "Let each edge run both ways"},
      {"--format", "edges|mtx|metis|dimacs|pgm", "The file's format (default: from its content and name)"},
      {"--header", "yes|no", "Whether an edge list starts with headings (default: from its first lines)"},
      {"--columns", "FROM,TO[,WEIGHT]", "An edge list's columns, by heading or by number from 1"},
      {"--names", "", "Read every id of an edge list as a name, even one that looks like a number"},
      {"--contrast", "COUNT", "In an image, join only pixels whose levels differ by this at most"}};
  if (needs.contrast) options.back().help += " (default " + std::to_string(*needs.contrast) + ")";
  return options;
}

HostGraph load_graph(const Request& request, const std::string& input, const ReadOptions& needs) {
  const ReadOptions options = reading_of(request, needs);
  HostGraph graph = is_spec(input) ? generate_graph(input, request.seed, options) : read_graph(input, options);
  if (request.has("--contrast") && !graph.image)
    throw InputError(input, "--contrast is for images, and this is not one");
  if (request.precision == "f32") graph.weights = rounded_to_f32(input, graph.weights);
  return graph;
}

std::string describe_graph(const HostGraph& graph) {
  const std::string size =
      graph.image ? std::to_string(graph.image->width) + " x " + std::to_string(graph.image->height) + " pixels"
                  : counted(graph.vertices(), "vertex", "vertices");
  return size + describe_edges(graph.edges(), graph.graph.is_undirected(), graph.weights.size() != 0, graph.remarks);
}

std::string describe_graph(std::int64_t vertices, std::int64_t edges, bool undirected, const std::string& remarks) {
  return counted(vertices, "vertex", "vertices") + describe_edges(edges, undirected, false, remarks);
}

std::int32_t find_vertex(const HostGraph& graph, const std::string& flag, const std::string& id) {
  std::optional<std::int32_t> vertex = graph.ids.find(id);
  if (!vertex && graph.image) vertex = find_pixel(*graph.image, id);
  if (vertex) return *vertex;
  std::string known = "it has none at all";
  if (graph.image) {
    known = "its pixels run from 0,0 to " + std::to_string(graph.image->width - 1) + "," +
            std::to_string(graph.image->height - 1);
  } else if (graph.vertices() != 0) {
    known = "its first is " + detail::in_quotes(graph.ids[0], true) + " and its last " +
            detail::in_quotes(graph.ids[graph.vertices() - 1], true);
  }
  throw InputError(flag + ": the graph has no vertex " + detail::in_quotes(id, true) + "; " + known);
}

std::int32_t source_of(const Request& request, const HostGraph& graph) {
  if (request.has("--source")) return find_vertex(graph, "--source", request.option("--source"));
  if (graph.source) return *graph.source;
  if (graph.vertices() == 0) throw InputError("the graph has no vertex to start from");
  std::int32_t best = 0;
  for (std::int32_t vertex = 1; vertex < graph.vertices(); ++vertex) {
    if (graph.degree(vertex) > graph.degree(best)) best = vertex;
  }
  return best;
}

}  // namespace heddle::perf
