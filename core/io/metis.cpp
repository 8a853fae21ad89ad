// METIS graphs: "VERTICES EDGES [FORMAT [WEIGHTS]]", then a line of neighbours for each vertex, blank if it has none.
// The format's three digits say whether a line starts with the vertex's size, whether its weights follow, and whether
// each neighbour has the edge's weight after it. A piece of the file numbers its vertices from 0 until those before it
// are read.
#include <atomic>
#include <cstring>

#include "heddle/core/hash.hpp"
#include "heddle/core/io/graph_formats.hpp"

namespace heddle::detail {
namespace {

struct MetisHeader {
  std::int32_t vertices = 0;
  std::int64_t edges = 0;
  std::int64_t leading_fields = 0;  // a vertex's size and weights, which are not used
  bool weighted = false;
  std::int64_t line = 0;
};

struct MetisPiece {
  std::int64_t first_vertex = 0;
  std::uint32_t vertices = 0;
  std::vector<std::uint32_t> comments;  // how many vertices come before each
};

struct MetisFile {
  std::string name;
  MetisHeader header;
  std::vector<MetisPiece> pieces;

  [[noreturn]] void refuse(std::int64_t vertex, const std::string& cause) const {
    std::int64_t line = header.line + 1 + vertex;
    for (const MetisPiece& piece : pieces) {
      for (const std::uint32_t before : piece.comments) line += piece.first_vertex + before <= vertex ? 1 : 0;
    }
    throw InputError(name, line, cause + " (read as METIS, where a blank line is a vertex; see --format)");
  }
};

void parse_metis_header(Fields& fields, const ReadOptions& options, const EntrySink* sink, MetisHeader& header) {
  const std::int64_t vertices = fields.count("the number of vertices");
  header.edges = fields.count("the number of edges");
  const std::int64_t format = fields.more() ? fields.count("the format") : 0;
  if (format > 111 || format % 10 > 1 || format / 10 % 10 > 1) {
    throw BadLine{"the format is " + std::to_string(format) + ", but METIS has up to three digits, each 0 or 1"};
  }
  const std::int64_t weights = fields.more() ? fields.count("the number of vertex weights") : 1;
  fields.finish_line("the numbers of vertices and edges, the format, and the number of vertex weights");
  header.weighted = format % 10 == 1;
  header.leading_fields = format / 100 + format / 10 % 10 * std::max<std::int64_t>(weights, 1);
  const auto cause = why_unreadable(vertices, header.edges, options.weights && header.weighted, sink);
  if (cause) throw BadLine{*cause};
  header.vertices = static_cast<std::int32_t>(vertices);
}

MetisHeader read_metis_header(TextSource& source, const ReadOptions& options, const EntrySink* sink) {
  MetisHeader header;
  while (header.line == 0) {
    if (source.done()) throw InputError(source.name(), "there is no line with the numbers of vertices and edges");
    source.take_line([&](Fields& fields) {
      if (double number = 0; Fields(fields).try_real(number)) {  // else a comment or a title
        parse_metis_header(fields, options, sink, header);
        header.line = source.line();
      }
      return true;
    });
  }
  return header;
}

MetisPiece parse_lists(Fields& fields, const MetisHeader& header, const ReadOptions& options, EdgeCollector& edges) {
  MetisPiece piece;
  for (; !fields.done(); fields.next_line()) {
    const bool blank = !fields.more();
    if (blank && !Fields::ends_line(fields.rest()[0])) {
      piece.comments.push_back(piece.vertices);
      continue;
    }
    for (std::int64_t field = 0; field < header.leading_fields && !blank; ++field) {
      fields.real("the vertex's size or weight");
    }
    while (fields.more()) {
      const std::uint32_t neighbor = read_vertex(fields, "the neighbour", header.vertices);
      edges.add(piece.vertices, neighbor, header.weighted ? checked_weight(fields.real("the weight"), options) : 1);
    }
    ++piece.vertices;
  }
  return piece;
}

struct MetisTally {
  std::size_t pieces = 0;
  std::int64_t lists = 0;
  std::int64_t arcs = 0;
  std::atomic<std::int64_t> loops{0};
  std::atomic<std::uint64_t> balance{0};  // a sum of hashes, in which an arc and its reverse cancel
};

// Gives the arcs of the pieces that are not yet tallied their tails.
void number_and_tally(MetisFile& file, const EdgeBatches& batches, MetisTally& tally) {
  const std::size_t first = std::exchange(tally.pieces, batches.size());
  for (std::size_t index = first; index < batches.size(); ++index) {
    file.pieces[index].first_vertex = std::exchange(tally.lists, tally.lists + file.pieces[index].vertices);
    tally.arcs += static_cast<std::int64_t>(batches[index].ends.size());
  }
  HostThreads().run("heddle::read::number", static_cast<int>(batches.size() - first), [&](int task) {
    const std::size_t index = first + task;
    const EdgeBatch& batch = batches[index];
    std::uint64_t sum = 0;
    for (std::size_t at = 0; at < batch.ends.size(); ++at) {
      EdgeEnds& arc = batch.ends[at];
      const std::int64_t tail = file.pieces[index].first_vertex + arc.from;
      if (tail >= file.header.vertices) {
        file.refuse(tail, "there are more vertices than the " + std::to_string(file.header.vertices) + " expected");
      }
      arc.from = static_cast<std::uint32_t>(tail);
      const double weight = batch.weight(at);
      std::uint64_t bits = 0;
      std::memcpy(&bits, &weight, sizeof bits);
      const std::uint64_t hash =
          draw(bits, std::uint64_t{std::min(arc.from, arc.to)} << 32 | std::max(arc.from, arc.to));
      if (arc.from == arc.to) ++tally.loops;
      sum += arc.from < arc.to ? hash : arc.from > arc.to ? -hash : 0;
    }
    tally.balance += sum;
  });
}

// Refuses the first arc without a reverse of the same weight. There may be none, if the lists differ only in repeats.
void refuse_asymmetry(const MetisFile& file, const HostGraph& arcs) {
  for (std::int32_t tail = 0; tail < arcs.vertices(); ++tail) {
    for (std::int64_t arc = arcs.first_arc(tail); arc < arcs.end_arc(tail); ++arc) {
      const std::optional<std::int64_t> back = arcs.find_arc(arcs.head(arc), tail);
      if (back && arcs.weight(*back) == arcs.weight(arc)) continue;
      file.refuse(tail, "vertex " + arcs.ids[tail] + " lists " + arcs.ids[arcs.head(arc)] +
                            (back ? ", which gives the edge another weight" : ", which does not list it"));
    }
  }
}

// With a sink, the batches that it returns are empty.
EdgeBatches read_lists(TextSource& source, MetisFile& file, const ReadOptions& options, const EntrySink* sink) {
  const MetisHeader& header = file.header;
  MetisTally tally;
  EdgeBatches batches = read_batches(
      source, options,
      [&](std::size_t piece, Fields& fields, EdgeCollector& edges) {
        file.pieces[piece] = parse_lists(fields, header, options, edges);
      },
      [&](EdgeBatches& read, std::size_t pieces) {
        std::size_t piece = tally.pieces;
        number_and_tally(file, read, tally);
        for (; sink != nullptr && piece < read.size(); ++piece) hand_on(std::exchange(read[piece], {}), *sink, true);
        file.pieces.resize(pieces);
      });
  if (tally.balance != 0) {
    if (tally.lists < header.vertices) {
      file.refuse(tally.lists - 1, "the file ends after " + std::to_string(tally.lists) + " of its " +
                                       std::to_string(header.vertices) + " vertices");
    }
    if (sink == nullptr) refuse_asymmetry(file, finish_graph({1, header.vertices}, std::move(batches), false, {}));
    throw InputError(source.name(), "an edge is listed more often from one end than from the other");
  }
  // Writers differ over whether a loop counts as an edge or as half of one, and some count arcs.
  const std::int64_t edges = (tally.arcs + tally.loops) / 2;
  if (header.edges != edges && header.edges != tally.arcs / 2 && header.edges != tally.arcs) {
    file.refuse(
        -1, "this line promises " + std::to_string(header.edges) + " edges, but the file has " + std::to_string(edges));
  }
  return batches;
}

}  // namespace

StreamedGraph stream_metis(TextSource& source, const ReadOptions& options, const EntrySink& sink) {
  MetisFile file{source.name(), read_metis_header(source, options, &sink), {}};
  read_lists(source, file, options, &sink);
  return {file.header.vertices, true};
}

HostGraph read_metis(TextSource& source, const ReadOptions& options) {
  MetisFile file{source.name(), read_metis_header(source, options, nullptr), {}};
  EdgeBatches batches = read_lists(source, file, options, nullptr);
  HostThreads().run("heddle::read::halve", static_cast<int>(batches.size()), [&](int index) {
    const EdgeBatch batch = std::move(batches[index]);
    EdgeCollector edges(options.weights, batch.ends.size());
    for (std::size_t at = 0; at < batch.ends.size(); ++at) {
      if (batch.ends[at].from <= batch.ends[at].to) edges.add(batch.ends[at].from, batch.ends[at].to, batch.weight(at));
    }
    batches[index] = edges.finish();
  });
  return finish_graph({1, file.header.vertices}, std::move(batches), true, options);
}

}  // namespace heddle::detail
