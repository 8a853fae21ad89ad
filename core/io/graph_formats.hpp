// The readers of each graph format, and what they share.
#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <string>

#include "heddle/core/edge_batch.hpp"
#include "heddle/core/io/entry_stream.hpp"
#include "heddle/core/io/read_graph.hpp"
#include "heddle/core/io/text_source.hpp"

namespace heddle::detail {

HostGraph read_edge_list(TextSource& source, const ReadOptions& options);
HostGraph read_matrix_market_graph(TextSource& source, const ReadOptions& options);
HostGraph read_metis(TextSource& source, const ReadOptions& options);
HostGraph read_dimacs(TextSource& source, const ReadOptions& options);
HostGraph read_pgm(InputFile& file, const ReadOptions& options);

[[noreturn]] void refuse_vertex(std::int64_t number, std::int32_t vertices);
[[noreturn]] void refuse_weight(double weight);

/// From a number that counts from 1.
inline std::uint32_t read_vertex(Fields& fields, const char* what, std::int32_t vertices) {
  const std::int64_t number = fields.whole(what);
  if (number < 1 || number > vertices) refuse_vertex(number, vertices);
  return static_cast<std::uint32_t>(number - 1);
}

inline double checked_weight(double weight, const ReadOptions& options) {
  if (options.weights && (!std::isfinite(weight) || (weight < 0 && !options.negative_weights))) refuse_weight(weight);
  return weight;
}

/// Parses the rest of the file in parallel, by parse(piece, fields, edges), which reads its fields to the end. From
/// time to time one thread calls prepare(batches, pieces), with the finished batches and how many there will be next.
EdgeBatches read_batches(TextSource& source, const ReadOptions& options,
                         const std::function<void(std::size_t, Fields&, EdgeCollector&)>& parse,
                         const std::function<void(EdgeBatches&, std::size_t)>& prepare = {});

/// Gives the batch's edges to the sink, or with `upward` only those that do not lead to a lower vertex.
void hand_on(const EdgeBatch& batch, const EntrySink& sink, bool upward = false);

/// Why a graph of this size cannot be read, whole or, if there is one, into `sink`.
std::optional<std::string> why_unreadable(std::int64_t vertices, std::int64_t edges, bool weighted,
                                          const EntrySink* sink);

std::int64_t count_edges(const EdgeBatches& batches);

/// `undirected` says whether the file itself is.
HostGraph finish_graph(const VertexIds& ids, EdgeBatches batches, bool undirected, GraphOptions options);

}  // namespace heddle::detail
