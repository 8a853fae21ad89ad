// Edge lists: an edge a line, with two ids and perhaps a weight among its cells.
#include <atomic>
#include <charconv>

#include "heddle/core/edge_store.hpp"
#include "heddle/core/io/edge_list_layout.hpp"
#include "heddle/core/io/edge_sample.hpp"
#include "heddle/core/io/file_kind.hpp"
#include "heddle/core/io/graph_formats.hpp"
#include "heddle/core/io/id_table.hpp"

namespace heddle::detail {
namespace {

// Reads one piece of the file.
class EdgeLines {
 public:
  EdgeLines(const EdgeListLayout& layout, const ReadOptions& options, EdgeCollector& edges)
      : layout_(layout), options_(options), edges_(edges) {}

  PendingIds read(Fields& fields) {
    const bool usual = !layout_.names && layout_.from == 0 && layout_.to == 1 && !layout_.syntax.decimal_comma;
    for (; !fields.done(); fields.next_line()) {
      if (usual && read_usual_line(fields)) continue;
      const char* const line = fields.rest().data();
      if (layout_.syntax.is_comment(line)) {
        doubtful_ += looks_like_edge(line) ? 1 : 0;
        continue;
      }
      fields.move_to(cells_.split(line, layout_.syntax));
      if (cells_.size() != 0) add_cells();
    }
    return std::move(pending_);
  }

  /// How many of the edges had a weight.
  std::int64_t weighted() const { return weighted_; }
  /// How many comments could also be edges, from a name such as #topic.
  std::int64_t doubtful() const { return doubtful_; }

 private:
  bool looks_like_edge(const char* comment) const {
    if (!layout_.names || static_cast<unsigned char>(comment[1]) <= ' ' || comment[1] == comment[0]) return false;
    const std::size_t cells = row_of(comment + 1, layout_.syntax).size();
    return cells > std::max(layout_.from, layout_.to) && cells <= layout_.width;
  }

  // Plain digits that are their own code.
  static bool take_small(const char*& at, std::uint32_t& number) {
    const char* const start = at;
    for (number = 0; static_cast<unsigned>(*at - '0') < 10; ++at)
      number = number * 10 + static_cast<unsigned>(*at - '0');
    return at != start && at - start <= 9 && number < first_text_code && (*start != '0' || at - start == 1);
  }

  bool is_separator(char c) const {
    return c == layout_.syntax.separator || (c == '\t' && layout_.syntax.separator == ' ');
  }

  // Two small numbers and perhaps a weight, with one separator between each and nothing else.
  bool read_usual_line(Fields& fields) {
    const std::string_view text = fields.rest();
    const char* at = text.data();
    std::uint32_t from = 0;
    std::uint32_t to = 0;
    double weight = 1;
    if (!take_small(at, from) || !is_separator(*at++) || !take_small(at, to)) return false;
    if (is_separator(*at) && layout_.weight == std::size_t{2}) {
      const auto [stop, error] = fast_float::from_chars(at + 1, text.data() + text.size(), weight);
      if (error != std::errc() || !Fields::ends_line(*stop)) return false;
      at = stop;
      ++weighted_;
    }
    if (!Fields::ends_line(*at)) return false;
    edges_.add(from, to, checked_weight(weight, options_));
    fields.move_to(at);
    return true;
  }

  void add_cells() {
    if (cells_.size() > layout_.width) {
      throw BadLine{"the line has " + std::to_string(cells_.size()) + " fields, not " + std::to_string(layout_.width) +
                    " (--columns picks some; --format reads another kind of file)"};
    }
    if (cells_[layout_.from].empty()) throw BadLine{"the first vertex is missing"};
    if (cells_[layout_.to].empty()) throw BadLine{"the second vertex is missing"};
    const std::uint32_t from = code_of(cells_[layout_.from], 0);
    const std::uint32_t to = code_of(cells_[layout_.to], 1);
    edges_.add(from, to, weight_of(layout_.weight ? cells_[*layout_.weight] : ""));
  }

  double weight_of(std::string_view cell) {
    if (cell.empty()) return 1;
    ++weighted_;
    if (const std::optional<double> weight = layout_.syntax.number(cell)) return checked_weight(*weight, options_);
    if (!options_.weights && is_among(lower_case(std::string(cell)), "na n/a #n/a null none")) return 1;
    const bool marks = cell.find_first_of(",.") != std::string_view::npos &&
                       cell.find_first_not_of("0123456789+-,. ") == std::string_view::npos;
    throw BadLine{"the weight " + Fields::quoted(cell) + " is not a number" +
                  (marks ? " (write every weight with a decimal point, and nothing between thousands)"
                         : " (--columns 1,2 reads the ends alone)")};
  }

  std::uint32_t code_of(std::string_view id, int end) {
    if (layout_.names) {
      const auto is_control = [](char c) { return static_cast<unsigned char>(c) < ' '; };
      if (std::any_of(id.begin(), id.end(), is_control)) {
        throw BadLine{"the name " + Fields::quoted(id) + " has a tab or another control character in it"};
      }
      return defer(id, end);
    }
    if (std::all_of(id.begin(), id.end(), [](char c) { return c >= '0' && c <= '9'; })) return code_of_plain(id, end);
    const std::optional<std::string> plain = plain_number(id);
    if (plain) return code_of_plain(*plain, end);
    throw BadLine{"the vertex " + Fields::quoted(id) + " is not a whole number, as those above are" +
                  " (--names reads every id as a name)"};
  }

  std::uint32_t code_of_plain(std::string_view digits, int end) {
    std::uint32_t number = 0;
    const bool small = std::from_chars(digits.data(), digits.data() + digits.size(), number).ec == std::errc() &&
                       number < first_text_code && (digits[0] != '0' || digits.size() == 1);
    return small ? number : defer(digits, end);
  }

  std::uint32_t defer(std::string_view id, int end) {
    pending_.texts.push_back(id);
    pending_.places.push_back(static_cast<std::uint32_t>(2 * edges_.size() + end));
    return 0;
  }

  const EdgeListLayout& layout_;
  const ReadOptions& options_;
  EdgeCollector& edges_;
  TableCells cells_;
  PendingIds pending_;
  std::int64_t weighted_ = 0;
  std::int64_t doubtful_ = 0;
};

// KONECT numbers each side from 1. Returns what was added to the second side to set it apart.
std::uint32_t part_sides(const TextSource& source, const EdgeBatches& batches) {
  std::uint64_t left = 0;
  std::uint64_t right = 0;
  bool zero = false;
  for (const EdgeBatch& batch : batches) {
    for (const EdgeEnds edge : batch.ends) {
      left = std::max<std::uint64_t>(left, edge.from);
      right = std::max<std::uint64_t>(right, edge.to);
      zero = zero || edge.to == 0;
    }
  }
  if (zero) ++left;
  if (left + right >= first_text_code) {
    throw InputError(
        source.name(), 1,
        "a bipartite graph's sides must be numbered within " + std::to_string(first_text_code) + " in all");
  }
  for (const EdgeBatch& batch : batches) {
    for (EdgeEnds& edge : batch.ends) edge.to += left;
  }
  return static_cast<std::uint32_t>(left);
}

// Gives each batch to `keep`, with codes for ends, in the file's order.
void read_coded_edges(TextSource& source, EdgeListLayout& layout, const ReadOptions& options, IdTable& table,
                      const std::function<void(EdgeBatch)>& keep) {
  std::int64_t edges_read = 0;
  std::vector<PendingIds> pending;
  std::size_t settled = 0;
  std::atomic<std::int64_t> weighted{0};
  std::atomic<std::int64_t> doubtful{0};
  const auto parse = [&](std::size_t piece, Fields& fields, EdgeCollector& edges) {
    EdgeLines lines(layout, options, edges);
    const PendingIds ids = lines.read(fields);
    pending[piece] = table.look_up(ids, edges.ends());
    weighted += lines.weighted();
    doubtful += lines.doubtful();
  };
  const auto settle = [&](EdgeBatches& read, std::size_t pieces) {
    for (; settled < read.size(); ++settled) {
      table.add(std::exchange(pending[settled], {}), read[settled].ends.begin());
      edges_read += static_cast<std::int64_t>(read[settled].ends.size());
      keep(std::move(read[settled]));
    }
    pending.resize(pieces);
  };
  read_batches(source, options, parse, settle);
  if (const std::int64_t bare = edges_read - weighted; options.weights && weighted != 0 && bare != 0) {
    layout.remark("a missing weight is taken as 1 on " + std::to_string(bare) + " of the lines");
  }
  if (doubtful != 0)
    layout.remark("lines that start with # or % are comments, though " + std::to_string(doubtful) +
                  " could be edges; quotes keep such a name");
}

// Turns the codes into vertices.
VertexIds number_vertices(const TextSource& source, EdgeListLayout& layout, IdTable& table,
                          const EdgeBatches& batches) {
  if (layout.bipartite && !layout.names) {
    layout.remark(std::to_string(part_sides(source, batches)) + " is added to the ids of the second side");
  }
  return layout.names ? table.number_names(batches) : table.number_numbers(batches);
}

// The codes that one end of the edges has had.
class SeenCodes {
 public:
  void add(std::uint32_t code) {
    if (code >= seen_.size()) seen_.resize(code + std::size_t{1});
    if (!seen_[code]) codes_.push_back(code);
    seen_[code] = true;
  }

  std::size_t size() const { return codes_.size(); }
  /// Past the end, the last again.
  std::uint32_t operator[](std::size_t index) const { return codes_[std::min(index, size() - 1)]; }

 private:
  std::vector<bool> seen_;
  std::vector<std::uint32_t> codes_;
};

}  // namespace

// The vertices are numbered from a few edges that have the same ends between them as the file's.
StreamedGraph stream_edge_list(TextSource& source, const ReadOptions& options, const EntrySink& sink) {
  EdgeListLayout layout = read_layout(source, options);
  IdTable table;
  SeenCodes tails;
  SeenCodes heads;
  std::int64_t edges = 0;
  read_coded_edges(source, layout, options, table, [&](const EdgeBatch& batch) {
    for (const EdgeEnds edge : batch.ends) {
      tails.add(edge.from);
      heads.add(edge.to);
    }
    edges += static_cast<std::int64_t>(batch.ends.size());
    if (const auto cause = sink.check(tails.size(), edges)) throw InputError(source.name(), source.line(), *cause);
    hand_on(batch, sink);
  });
  StreamedGraph graph;
  EdgeCollector stand_ins(false, std::max(tails.size(), heads.size()));
  for (std::size_t index = 0; index < std::max(tails.size(), heads.size()); ++index) {
    stand_ins.add(tails[index], heads[index], 1);
    graph.codes.push_back({tails[index], heads[index]});
  }
  EdgeBatches batches;
  batches.push_back(stand_ins.finish());
  graph.vertices = graph.ids.emplace(number_vertices(source, layout, table, batches)).size();
  for (const EdgeEnds edge : batches[0].ends) graph.numbers.push_back({edge.from, edge.to});
  graph.remarks = layout.remarks;
  return graph;
}

HostGraph read_edge_list(TextSource& source, const ReadOptions& options) {
  EdgeListLayout layout = read_layout(source, options);
  IdTable table;
  EdgeStore store(options.undirected && !layout.bipartite, options);
  const auto memory = static_cast<double>(host_memory_bytes());
  read_coded_edges(source, layout, options, table, [&](EdgeBatch batch) {
    store.add(std::move(batch));
    if (1.5 * store.bytes() > memory)
      throw InputError(source.name(), source.line(), "the edges so far fill the memory");
  });
  EdgeBatches batches = store.take();
  const VertexIds ids = number_vertices(source, layout, table, batches);
  HostGraph graph = finish_graph(ids, std::move(batches), false, options);
  graph.remarks = layout.remarks;
  return graph;
}

}  // namespace heddle::detail
