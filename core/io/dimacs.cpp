// DIMACS graphs: a problem line "p KIND VERTICES EDGES", then arcs "a", edges "e" and vertices "n", among comments "c".
#include <mutex>
#include <utility>

#include "heddle/core/io/graph_formats.hpp"
#include "heddle/core/text.hpp"

namespace heddle::detail {
namespace {

struct DimacsProblem {
  std::string kind;
  std::int32_t vertices = 0;
  std::int64_t edges = 0;
  std::int64_t line = 0;

  bool directed() const { return kind == "sp" || kind == "max"; }
};

// The line's letter in lower case: c for a comment or a blank line, and 0 if the line starts otherwise.
char take_letter(Fields& fields) {
  if (!fields.more()) return 'c';
  Fields after = fields;
  const std::string_view word = after.word();
  const char letter = static_cast<char>(word[0] | ' ');
  if (letter != 'c' && (word.size() != 1 || letter < 'a' || letter > 'z')) return 0;
  fields = after;
  return letter;
}

void parse_problem(Fields& fields, const ReadOptions& options, const EntrySink* sink, DimacsProblem& problem) {
  problem.kind = lower_case(fields.word());
  if (problem.kind == "min" || problem.kind == "asn" || problem.kind == "cnf" || problem.kind == "wcnf") {
    throw BadLine{"this is a '" + problem.kind + "' problem; the graphs that can be read are sp, max, edge and col"};
  }
  const std::int64_t vertices = fields.count("the number of vertices");
  problem.edges = fields.count("the number of edges");
  fields.finish_line("p, the kind of problem, and the numbers of vertices and edges");
  const auto cause = why_unreadable(vertices, problem.edges, options.weights && problem.directed(), sink);
  if (cause) throw BadLine{*cause};
  problem.vertices = static_cast<std::int32_t>(vertices);
}

DimacsProblem read_problem(TextSource& source, const ReadOptions& options, const EntrySink* sink) {
  constexpr int longest_title = 100;  // lines
  DimacsProblem problem;
  for (int title_lines = 0; problem.line == 0;) {
    if (source.done()) throw InputError(source.name(), "there is no problem line such as 'p sp 100 250'");
    source.take_line([&](Fields& fields) {
      const char letter = take_letter(fields);
      double number = 0;
      const bool data = (letter == 'a' || letter == 'e' || letter == 'n') && fields.try_real(number);
      if (letter == 'p') {
        parse_problem(fields, options, sink, problem);
        problem.line = source.line();
      } else if (data || (letter != 'c' && ++title_lines > longest_title)) {
        throw BadLine{"a problem line such as 'p sp 100 250' must come first"};
      }
      return true;
    });
  }
  return problem;
}

struct Terminals {
  std::mutex mutex;
  std::optional<std::int32_t> source;
  std::optional<std::int32_t> sink;

  void read(Fields& fields, std::int32_t vertices) {
    const auto vertex = static_cast<std::int32_t>(read_vertex(fields, "the vertex", vertices));
    const std::string role = lower_case(fields.word());
    if (role != "s" && role != "t") throw BadLine{"expected s or t after the vertex, not " + Fields::quoted(role)};
    const std::lock_guard<std::mutex> lock(mutex);
    std::optional<std::int32_t>& terminal = role == "s" ? source : sink;
    if (terminal.value_or(vertex) != vertex) {
      throw BadLine{std::string("there is a second ") + (role == "s" ? "source" : "sink")};
    }
    terminal = vertex;
    fields.finish_line("n, a vertex, and s or t");
  }
};

// With a sink, the batches that it returns are empty.
EdgeBatches read_arcs(TextSource& source, const DimacsProblem& problem, const ReadOptions& options,
                      Terminals& terminals, const EntrySink* sink) {
  const bool flow = problem.kind == "max";
  const bool directed = problem.directed();
  const auto parse = [&](std::size_t, Fields& fields, EdgeCollector& edges) {
    while (!fields.done()) {
      const char letter = take_letter(fields);
      // The PACE challenges write an undirected edge without its letter.
      if (letter == 'a' || letter == 'e' || (letter == 0 && !directed)) {
        const std::uint32_t from = read_vertex(fields, "the first vertex", problem.vertices);
        const std::uint32_t to = read_vertex(fields, "the second vertex", problem.vertices);
        const double weight = directed || fields.more() ? fields.real(flow ? "the capacity" : "the weight") : 1;
        edges.add(from, to, checked_weight(weight, options));
        fields.finish_line("two vertices and a weight");
      } else if (letter == 'n' && flow) {
        terminals.read(fields, problem.vertices);
      } else if (letter == 'c' || letter == 'n' || letter == 'v') {  // a vertex's weight or place
        fields.next_line();
      } else {
        throw BadLine{letter == 'p' ? "there is a second problem line" : "the line should start with a, e, n or c"};
      }
    }
  };
  std::int64_t listed = 0;
  std::size_t counted = 0;
  EdgeBatches batches = read_batches(source, options, parse, [&](EdgeBatches& read, std::size_t) {
    for (; counted < read.size(); ++counted) {
      listed += static_cast<std::int64_t>(read[counted].ends.size());
      if (sink != nullptr) hand_on(std::exchange(read[counted], {}), *sink);
    }
  });
  // Published colouring files count each edge once or twice, and list it once or twice.
  if (listed != problem.edges && (directed || (2 * listed != problem.edges && listed != 2 * problem.edges))) {
    throw InputError(
        source.name(), problem.line,
        "this line promises " + std::to_string(problem.edges) + " edges, but the file has " + std::to_string(listed));
  }
  return batches;
}

}  // namespace

StreamedGraph stream_dimacs(TextSource& source, const ReadOptions& options, const EntrySink& sink) {
  const DimacsProblem problem = read_problem(source, options, &sink);
  Terminals terminals;
  read_arcs(source, problem, options, terminals, &sink);
  return {problem.vertices, !problem.directed()};
}

HostGraph read_dimacs(TextSource& source, const ReadOptions& options) {
  const DimacsProblem problem = read_problem(source, options, nullptr);
  Terminals terminals;
  HostGraph graph = finish_graph(VertexIds(1, problem.vertices),
                                 read_arcs(source, problem, options, terminals, nullptr), !problem.directed(), options);
  graph.source = terminals.source;
  graph.sink = terminals.sink;
  return graph;
}

}  // namespace heddle::detail
