#include "heddle/perf/workloads/traversal/verify/verify.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <queue>
#include <sstream>

#include "heddle/perf/workloads/pagerank_rules.hpp"

namespace heddle::perf {
namespace {

constexpr double no_path = std::numeric_limits<double>::infinity();

template <class... Parts>
std::string words(const Parts&... parts) {
  std::ostringstream text;
  text.precision(12);
  (text << ... << parts);
  return text.str();
}

class PlainSets {
 public:
  explicit PlainSets(std::int32_t size) : parents_(size) { std::iota(parents_.begin(), parents_.end(), 0); }

  std::int32_t least(std::int32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  bool join(std::int32_t a, std::int32_t b) {
    a = least(a);
    b = least(b);
    parents_[std::max(a, b)] = std::min(a, b);
    return a != b;
  }

 private:
  std::vector<std::int32_t> parents_;
};

Answer power_step(const HostGraph& graph, const Answer& ranks, double damping) {
  Answer next(ranks.size());
  long double in_sinks = 0;
  for (std::int32_t tail = 0; tail < graph.vertices(); ++tail) {
    if (graph.degree(tail) == 0) in_sinks += ranks[tail];
    const double share = ranks[tail] / static_cast<double>(graph.degree(tail));
    for (std::int64_t arc = graph.first_arc(tail); arc < graph.end_arc(tail); ++arc) next[graph.head(arc)] += share;
  }
  for (double& rank : next)
    rank = damping * rank + (1 - damping + damping * static_cast<double>(in_sinks)) / graph.vertices();
  return next;
}

}  // namespace

Answer reference_levels(const HostGraph& graph, std::int32_t source) {
  Answer levels(graph.vertices(), -1);
  levels[source] = 0;
  std::vector<std::int32_t> queue{source};
  for (std::size_t front = 0; front < queue.size(); ++front) {
    const std::int32_t tail = queue[front];
    for (std::int64_t arc = graph.first_arc(tail); arc < graph.end_arc(tail); ++arc) {
      if (levels[graph.head(arc)] >= 0) continue;
      levels[graph.head(arc)] = levels[tail] + 1;
      queue.push_back(graph.head(arc));
    }
  }
  return levels;
}

template <class Weight>
Answer reference_distances(const HostGraph& graph, std::int32_t source) {
  using Offer = std::pair<Weight, std::int32_t>;
  Answer distances(graph.vertices(), no_path);
  distances[source] = 0;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  for (offers.emplace(0, source); !offers.empty();) {
    const auto [distance, tail] = offers.top();
    offers.pop();
    if (distance != distances[tail]) continue;
    for (std::int64_t arc = graph.first_arc(tail); arc < graph.end_arc(tail); ++arc) {
      const Weight further = distance + static_cast<Weight>(graph.weight(arc));
      if (further >= distances[graph.head(arc)]) continue;
      distances[graph.head(arc)] = further;
      offers.emplace(further, graph.head(arc));
    }
  }
  return distances;
}

template Answer reference_distances<float>(const HostGraph&, std::int32_t);
template Answer reference_distances<double>(const HostGraph&, std::int32_t);

Answer reference_labels(const HostGraph& graph) {
  PlainSets sets(graph.vertices());
  for (std::int32_t tail = 0; tail < graph.vertices(); ++tail) {
    for (std::int64_t arc = graph.first_arc(tail); arc < graph.end_arc(tail); ++arc) sets.join(tail, graph.head(arc));
  }
  Answer labels(graph.vertices());
  for (std::int32_t vertex = 0; vertex < graph.vertices(); ++vertex) labels[vertex] = sets.least(vertex);
  return labels;
}

Answer reference_forest_weights(const HostGraph& graph) {
  struct Edge {
    double weight;
    std::int32_t from;
    std::int32_t to;
  };
  std::vector<Edge> edges;
  edges.reserve(graph.edges());
  for (std::int32_t tail = 0; tail < graph.vertices(); ++tail) {
    for (std::int64_t arc = graph.first_arc(tail); arc < graph.end_arc(tail); ++arc) {
      if (!graph.graph.is_undirected() || tail < graph.head(arc))
        edges.push_back({graph.weight(arc), tail, graph.head(arc)});
    }
  }
  std::sort(edges.begin(), edges.end(), [](const Edge& a, const Edge& b) { return a.weight < b.weight; });
  PlainSets sets(graph.vertices());
  Answer weights;
  for (const Edge& edge : edges) {
    if (sets.join(edge.from, edge.to)) weights.push_back(edge.weight);
  }
  return weights;
}

Mismatch check_values(const HostGraph& graph, const std::string& what, const Answer& got, const Answer& expected,
                      double tolerance) {
  if (got.size() != expected.size())
    return words("there are ", got.size(), " values for ", expected.size(), " vertices");
  for (std::int32_t vertex = 0; vertex < graph.vertices(); ++vertex) {
    const double allowed = std::isfinite(expected[vertex]) ? tolerance * std::abs(expected[vertex]) : 0;
    if (got[vertex] == expected[vertex] || std::abs(got[vertex] - expected[vertex]) <= allowed) continue;
    return words(what, " vertex ", graph.ids[vertex], " is ", got[vertex], ", not ", expected[vertex]);
  }
  return {};
}

template <class Weight>
Mismatch check_table(const HostGraph& graph, const Weight* table, double most_arcs) {
  const std::int64_t size = graph.vertices();
  constexpr int arcs_per_heap_turn = 30;
  const auto row_cost = static_cast<double>(graph.graph.arcs() + arcs_per_heap_turn * size);
  const auto rows = static_cast<std::int64_t>(std::min(static_cast<double>(size), 2 + most_arcs / (row_cost + 1)));
  const double tolerance = static_cast<double>(size) * std::numeric_limits<Weight>::epsilon();
  for (std::int32_t from = 0; from < size; ++from) {
    const Weight* const row = table + from * size;
    if (row[from] != 0 || !std::all_of(row, row + size, [](Weight distance) { return distance >= 0; }))
      return words("the row of vertex ", graph.ids[from], " has a negative distance, a NaN, or no zero for itself");
    constexpr int columns = 16;
    for (std::int64_t column = 0; column < columns; ++column) {
      const std::int64_t to = column * (size - 1) / (columns - 1);
      Weight least = to == from ? 0 : std::numeric_limits<Weight>::infinity();
      for (std::int64_t arc = graph.first_arc(from); arc < graph.end_arc(from); ++arc)
        least = std::min(least, static_cast<Weight>(graph.weight(arc)) + table[graph.head(arc) * size + to]);
      if (row[to] != least && !(std::abs(row[to] - least) <= tolerance * std::min(row[to], least)))
        return words("a distance from vertex ", graph.ids[from], " is ", row[to], ", but its neighbours' give ", least);
    }
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    const auto from = static_cast<std::int32_t>(row * (size - 1) / std::max<std::int64_t>(rows - 1, 1));
    const Answer got(table + from * size, table + (from + 1) * size);
    const std::string what = "the distance from " + graph.ids[from] + " to";
    if (Mismatch mismatch = check_values(graph, what, got, reference_distances<Weight>(graph, from), tolerance))
      return mismatch;
  }
  return {};
}

template Mismatch check_table(const HostGraph&, const float*, double);
template Mismatch check_table(const HostGraph&, const double*, double);

Mismatch check_ranks(const HostGraph& graph, const Answer& ranks, const PageRankOptions& options, double epsilon) {
  if (ranks.size() != static_cast<std::size_t>(graph.vertices())) return words("there are ", ranks.size(), " ranks");
  Answer expected = options.iterations ? Answer(ranks.size(), 1.0 / graph.vertices()) : ranks;
  for (int step = 0; step < options.iterations.value_or(1); ++step)
    expected = power_step(graph, expected, options.damping);
  Answer terms(ranks.size());
  for (std::int64_t arc = 0; arc < graph.graph.arcs(); ++arc) ++terms[graph.head(arc)];
  RankErrors errors;
  for (std::size_t vertex = 0; vertex < ranks.size(); ++vertex)
    errors.add(ranks[vertex], expected[vertex], terms[vertex], epsilon);
  return ranks.empty() ? Mismatch() : errors.mismatch(options);
}

Mismatch check_forest(const HostGraph& graph, const Answer& from, const Answer& to, double weight,
                      const Answer& expected) {
  if (from.size() != expected.size()) return words("the forest has ", from.size(), " edges, not ", expected.size());
  PlainSets sets(graph.vertices());
  Answer weights;
  for (std::size_t edge = 0; edge < from.size(); ++edge) {
    const auto tail = static_cast<std::int32_t>(from[edge]);
    const auto head = static_cast<std::int32_t>(to[edge]);
    const std::optional<std::int64_t> first =
        tail >= 0 && tail < graph.vertices() ? graph.find_arc(tail, head) : std::nullopt;
    if (!first) return words("the forest's edge number ", edge, " is not in the graph");
    if (!sets.join(tail, head))
      return words("the edge from ", graph.ids[tail], " to ", graph.ids[head], " closes a cycle");
    weights.push_back(graph.weight(*first));
    for (std::int64_t arc = *first; arc < graph.end_arc(tail) && graph.head(arc) == head; ++arc)
      weights.back() = std::min(weights.back(), graph.weight(arc));
  }
  std::sort(weights.begin(), weights.end());
  long double sum = 0;
  double rounding = 0;
  for (const double term : expected) {
    sum += term;
    rounding += 1e-11 * std::abs(term);
  }
  if (weights != expected) return words("a lighter forest exists, of weight ", sum);
  if (weight == static_cast<double>(sum) || std::abs(weight - sum) <= rounding) return {};
  return words("the forest's weight is given as ", weight, ", but is ", sum);
}

}  // namespace heddle::perf
