#include "heddle/core/generators/generate_graph.hpp"

#include <algorithm>
#include <cmath>

#include "heddle/core/edge_batch.hpp"
#include "heddle/core/generators/families.hpp"
#include "heddle/core/generators/spec.hpp"
#include "heddle/core/grid_graph.hpp"

namespace heddle {
namespace detail {
namespace {

// From 1 to 255, as in the GAP benchmark suite.
double byte_weight(const Randomness& random, std::int32_t low, std::int32_t high) {
  return 1 + below(random.bits(0, low, high), 255);
}

HostGraph drawn_graph(const Recipe& recipe, const Randomness& random) {
  const auto vertices = static_cast<std::int32_t>(recipe.rows);
  const std::int64_t draws = recipe.draws;
  constexpr std::int64_t batch_size = 1 << 16;
  const HostThreads threads;
  EdgeBatches batches((draws + batch_size - 1) / batch_size);
  threads.run("heddle::generate::edges", static_cast<int>(batches.size()), [&](int batch) {
    std::int64_t index = batch * batch_size;
    batches[batch].ends = Pages<EdgeEnds>(std::min(batch_size, draws - index), true);
    for (EdgeEnds& edge : batches[batch].ends) {
      const DrawnPair pair = recipe.drawn(index++);
      edge = {static_cast<std::uint32_t>(pair.row), static_cast<std::uint32_t>(pair.column)};
    }
  });
  GraphOptions simple;
  simple.undirected = true;
  simple.loops = false;
  HostGraph host{assemble_batches(threads, vertices, std::move(batches), simple), VertexIds(0, vertices)};
  if (random.constant) return host;
  const auto weights = allocate<double>("heddle::graph::weights", host.graph.arcs());
  threads.run_ranges("heddle::generate::weights", vertices, [&](std::int64_t begin, std::int64_t end) {
    for (auto tail = static_cast<std::int32_t>(begin); tail < end; ++tail) {
      for (std::int64_t arc = host.first_arc(tail); arc < host.end_arc(tail); ++arc) {
        weights[arc] = byte_weight(random, std::min(tail, host.head(arc)), std::max(tail, host.head(arc)));
      }
    }
  });
  host.weights = weights;
  return host;
}

// Chung and Lu's model with degrees that fall as a power of the rank, from 44 times the mean to 0.37 of it, which is
// about Reddit's skew. The rank is the cube of a uniform number from 1 to 11. No sum here can be fused with a product,
// so every machine rounds alike.
struct SocialPairs {
  std::int32_t vertices;
  std::uint64_t key;

  DrawnPair operator()(std::uint64_t bits) const { return {vertex_of(bits >> 32), vertex_of(bits & 0xFFFFFFFF)}; }

  std::int32_t vertex_of(std::uint64_t bits) const {
    constexpr std::uint64_t prime = 2654435761;  // above any count of vertices, so multiplying by it shuffles them
    const double root = static_cast<double>(10 * bits + (std::uint64_t{1} << 32)) * 0x1p-32;
    const auto rank = static_cast<std::uint64_t>(root * root * root * (vertices / 1330.0));
    return static_cast<std::int32_t>((rank * prime + (key >> 32)) % vertices);
  }
};

// A few more than there are to be edges, since two hubs are often drawn together again.
std::int64_t social_draws(std::int64_t vertices, std::int64_t degree) {
  return vertices * degree / 2 + std::min(vertices, 8 * degree) * degree / 2;
}

// Each crossing has a street to the west or to the north, which connects them all, and one in five has both. Every
// 32nd row and column is a main road, whole and three times as fast. That gives a real network's degree of about 2.5,
// its thousands of levels, and its mix of many short times and a few long ones.
struct Streets {
  std::int64_t width;
  Randomness random;

  bool is_main(std::int64_t low, std::int64_t high) const {
    constexpr std::int32_t spacing = 32;
    return (high - low == width ? high % width : high / width) % spacing == 0;
  }

  bool operator()(std::int64_t low, std::int64_t high) const {
    const std::int32_t fifth = below(random.bits(1, high, 0), 5);
    return is_main(low, high) || (high - low == width ? fifth <= 2 : fifth >= 2);
  }
};

HostGraph road_graph(std::int32_t width, std::int32_t height, const Randomness& random) {
  const Streets streets{width, random};
  const auto time = [=](std::int32_t low, std::int32_t high) {
    const std::int32_t root = below(random.bits(0, low, high), 100);
    const std::int32_t length = 30 + root * root / 2;
    return streets.is_main(low, high) ? length / 3 : length;
  };
  return grid_graph(width, height, !random.constant, streets, time);
}

HostGraph graph_of_matrix(const HostMatrix& matrix, const GraphOptions& options) {
  const auto sizes = allocate<double>("heddle::graph::weights", options.weights ? matrix.entries() : 0);
  for (std::size_t at = 0; at < sizes.size(); ++at) sizes[at] = std::abs(matrix.values()[at]);
  return {assemble_lists(HostThreads(), {matrix.row_offsets(), matrix.column_indices()}, sizes, false, options),
          VertexIds(0, matrix.rows())};
}

struct GraphSpec {
  std::string name;
  std::int32_t first;
  std::int32_t second;
  Randomness random;

  bool planar() const { return name == "road" || name == "grid"; }
};

// Nothing for a matrix generator's spec.
std::optional<GraphSpec> parse_graph_spec(const std::string& spec, std::uint64_t seed, bool weights,
                                          const RecipeCheck& check) {
  GraphSpec parsed{generator_name(spec), 0, 0, {}};
  std::string form;
  std::string names;
  for (const GeneratorUsage& usage : graph_generators()) {
    if (generator_name(usage.form) == parsed.name) form = usage.form;
    names += (names.empty() ? "" : ", ") + generator_name(usage.form);
  }
  if (form.empty() && is_generator(spec)) return std::nullopt;
  if (form.empty()) throw InputError(spec, "there is no such file or generator; the generators are " + names);

  const bool planar = parsed.planar();
  const SpecArguments arguments = parse_spec(spec, form, {planar ? 0 : 16});
  parsed.random = {seed, arguments.constant || !weights};
  const std::int32_t first = parsed.first = arguments.numbers[0];
  const std::int32_t second = parsed.second = arguments.numbers[1] != 0 ? arguments.numbers[1] : first;
  const bool social = parsed.name == "social";
  const double vertices = planar ? 1.0 * first * second : social ? first : std::exp2(first);
  const double edges = social ? social_draws(first, second) : vertices * (planar ? 2 : second);
  const auto cause = check ? check(vertices, 2 * edges) : why_graph_too_large(vertices, edges, !parsed.random.constant);
  if (cause) throw InputError(spec, *cause + "; the form is " + form);
  return parsed;
}

Recipe recipe_of(const GraphSpec& spec) {
  const auto& [name, first, second, random] = spec;
  Recipe recipe;
  if (spec.planar()) {
    const Streets streets{first, random};
    const bool all = name == "grid";
    recipe.rows = streets.width * second;
    recipe.columns_of = [=](std::int64_t point, Recipe::Columns& before) {
      if (point >= streets.width && (all || streets(point - streets.width, point)))
        before.push_back(point - streets.width);
      if (point % streets.width != 0 && (all || streets(point - 1, point))) before.push_back(point - 1);
    };
  } else if (name == "social") {
    recipe = drawn_recipe(first, social_draws(first, second), random, SocialPairs{first, random.bits(2, 0, 0)});
  } else {
    recipe = name == "uniform" ? uniform(first, second, random) : rmat(first, second, random);
  }
  recipe.simple_graph = true;
  return recipe;
}

}  // namespace

Recipe graph_recipe(const std::string& spec, std::uint64_t seed, const RecipeCheck& check) {
  const std::optional<GraphSpec> parsed = parse_graph_spec(spec, seed, false, check);
  Recipe recipe = parsed ? recipe_of(*parsed) : matrix_recipe(spec, seed, check);
  recipe.fill = nullptr;
  return recipe;
}

}  // namespace detail

std::vector<GeneratorUsage> graph_generators() {
  return {{"rmat:SCALE[:DEGREE]", "Graph 500's power-law graph: 2^SCALE vertices, DEGREE (16) edges drawn for each"},
          {"kronecker:SCALE[:DEGREE]", "the same"},
          {"uniform:SCALE[:DEGREE]", "uniformly random graph: 2^SCALE vertices, DEGREE (16) edges drawn for each"},
          {"social:VERTICES[:DEGREE]", "power-law graph of any size and mean DEGREE (16), skewed as Reddit's is"},
          {"road:WIDTH[:HEIGHT]", "road-like graph of WIDTH x HEIGHT (WIDTH) crossings, with travel times"},
          {"grid:WIDTH[:HEIGHT]", "WIDTH x HEIGHT (WIDTH) points, each joined to the four beside it"}};
}

HostGraph generate_graph(const std::string& spec, std::uint64_t seed, const GraphOptions& options) {
  using namespace detail;
  const ScopedRegion region("heddle::generate_graph");
  const std::optional<GraphSpec> parsed = parse_graph_spec(spec, seed, options.weights, {});
  if (!parsed) return graph_of_matrix(generate_matrix(spec, seed), options);
  const Randomness random = parsed->random;
  if (!parsed->planar()) return drawn_graph(recipe_of(*parsed), random);
  if (parsed->name == "road") return road_graph(parsed->first, parsed->second, random);
  return grid_graph(
      parsed->first, parsed->second, !random.constant, [](std::int32_t, std::int32_t) { return true; },
      [=](std::int32_t low, std::int32_t high) { return byte_weight(random, low, high); });
}

}  // namespace heddle
