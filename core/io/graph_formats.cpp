#include "heddle/core/io/graph_formats.hpp"

#include <limits>

#include "heddle/core/io/write_lines.hpp"

namespace heddle::detail {

void refuse_vertex(std::int64_t number, std::int32_t vertices) {
  throw BadLine{"vertex " + std::to_string(number) + " is outside 1 to " + std::to_string(vertices) +
                (number == 0 ? " (this format counts from 1)" : "")};
}

void refuse_weight(double weight) {
  std::string cause = "the weight ";
  append_plainly(cause, weight, ' ');
  throw BadLine{cause + (std::isfinite(weight) ? "is negative, and this algorithm needs weights of 0 or more"
                                               : "is not a finite number")};
}

EdgeBatches read_batches(TextSource& source, const ReadOptions& options,
                         const std::function<void(std::size_t, Fields&, EdgeCollector&)>& parse,
                         const std::function<void(EdgeBatches&, std::size_t)>& prepare) {
  EdgeBatches batches;
  const auto between_blocks = [&](std::size_t pieces) {
    if (prepare) prepare(batches, pieces);
    batches.resize(pieces);
  };
  source.parse_rest(std::numeric_limits<std::int64_t>::max(), between_blocks,
                    [&](std::size_t piece, Fields& fields, std::int64_t) {
                      EdgeCollector edges(options.weights, fields.rest().size() / 6);
                      parse(piece, fields, edges);
                      batches[piece] = edges.finish();
                      return edges.size();
                    });
  if (prepare) prepare(batches, batches.size());
  return batches;
}

void hand_on(const EdgeBatch& batch, const EntrySink& sink, bool upward) {
  GlobalEntries entries;
  entries.reserve(batch.ends.size());
  for (const EdgeEnds edge : batch.ends) {
    if (!upward || edge.from <= edge.to) entries.push_back({edge.from, edge.to, 1});
  }
  sink.take(entries);
}

std::optional<std::string> why_unreadable(std::int64_t vertices, std::int64_t edges, bool weighted,
                                          const EntrySink* sink) {
  if (sink == nullptr) return why_graph_too_large(vertices, edges, weighted);
  if (vertices <= max_dimension) return sink->check(vertices, edges);
  return "a graph of over " + std::to_string(max_dimension) + " vertices must be given in Matrix Market form";
}

std::int64_t count_edges(const EdgeBatches& batches) {
  std::size_t edges = 0;
  for (const EdgeBatch& batch : batches) edges += batch.ends.size();
  return static_cast<std::int64_t>(edges);
}

HostGraph finish_graph(const VertexIds& ids, EdgeBatches batches, bool undirected, GraphOptions options) {
  options.undirected = options.undirected || undirected;
  return {assemble_batches(HostThreads(), ids.size(), std::move(batches), options), ids};
}

}  // namespace heddle::detail
