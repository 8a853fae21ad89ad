// Tells a graph file's format: by its content where the format marks itself, and otherwise by its name.
#include "heddle/core/io/read_graph.hpp"

#include "heddle/core/io/file_kind.hpp"
#include "heddle/core/io/graph_formats.hpp"

namespace heddle {
namespace detail {
namespace {

bool is_graph_member(const std::string& name) {
  const std::string lower = lower_case(name);
  if (lower.rfind("readme", 0) == 0 || lower.rfind("licen", 0) == 0) return false;
  return lower.rfind("out.", 0) == 0 ||  // KONECT's
         is_among(plain_extension(name),
                  ".mtx .graph .metis .gr .col .clq .max .dimacs .pgm .el .wel .e .edges "
                  ".edgelist .txt .tsv .csv");
}

int count_numbers(Fields fields) {
  int count = 0;
  for (double number = 0; fields.try_real(number);) ++count;
  return count;
}

[[noreturn]] void refuse_format(const InputFile& file, const std::string& kind) {
  throw InputError(file.name(), "this is " + kind + "; give an edge list, Matrix Market, METIS, DIMACS or grey PGM");
}

GraphFormat detect_format(InputFile& file) {
  const std::string extension = plain_extension(file.inner_path());
  std::string start = std::string(file.peek(1 << 16)) + '\n';
  if (start.rfind("\xEF\xBB\xBF", 0) == 0) start.erase(0, 3);
  if (start.rfind("\x89PNG", 0) == 0 || start.rfind("\xFF\xD8\xFF", 0) == 0) refuse_format(file, "a PNG or JPEG image");
  if (is_among(extension, ".graphml .gexf .gml .dot .gv .json .xml .html .sg .wsg .npy .npz .mat .parquet .xls")) {
    refuse_format(file, "a " + extension + " file");
  }

  Fields fields(start);
  std::string first_word;  // of the first line that is neither blank nor a comment
  for (int lines = 0; !fields.done() && lines < 100; fields.next_line()) {
    const bool comment = !fields.more();
    const std::string word = lower_case(fields.word());
    if (word == "%%matrixmarket" || word == "%matrixmarket") return GraphFormat::matrix_market;
    if (comment || word == "c") continue;
    if (lines++ == 0) {
      first_word = word;
      if (is_among(word, "p1 p2 p3 p4 p5 p6") && (!fields.more() || count_numbers(fields) >= 3))
        return GraphFormat::pgm;
      if (word == "<?xml" || word == "<!doctype" || word == "<html>") refuse_format(file, "XML or a web page");
    }
    if (word == "*vertices") refuse_format(file, "a Pajek file");
    if (word == "p" && is_among(lower_case(fields.word()), "sp max edge edges col tw td min asn cnf") &&
        count_numbers(fields) == 2) {
      return GraphFormat::dimacs;
    }
  }
  if (extension == ".mtx") return GraphFormat::matrix_market;
  if (is_among(extension, ".pgm .pnm .ppm .pbm")) return GraphFormat::pgm;
  if (is_among(extension, ".graph .metis")) return GraphFormat::metis;
  const bool lettered = first_word.empty() || is_among(first_word, "p a e n");
  return lettered && is_among(extension, ".gr .col .clq .max .dimacs") ? GraphFormat::dimacs : GraphFormat::edges;
}

GraphFormat format_of(InputFile& file, const ReadOptions& options) {
  const GraphFormat format = options.format == GraphFormat::automatic ? detect_format(file) : options.format;
  if (format != GraphFormat::edges && (options.header || !options.columns.empty() || options.names)) {
    throw InputError(file.name(), "--header, --columns and --names are for edge lists, and this is not one");
  }
  return format;
}

}  // namespace

StreamedGraph stream_graph(const std::string& path, const ReadOptions& options, const EntrySink& sink) {
  auto file = std::make_unique<InputFile>(path, "graph", is_graph_member);
  const GraphFormat format = format_of(*file, options);
  if (format == GraphFormat::pgm)
    throw InputError(file->name(), "an image is read whole, so it cannot be spread over ranks");
  TextSource source(std::move(file));
  ReadOptions unweighted = options;
  unweighted.weights = false;
  try {
    if (format == GraphFormat::matrix_market) return stream_matrix_market_graph(source, sink);
    if (format == GraphFormat::metis) return stream_metis(source, unweighted, sink);
    if (format == GraphFormat::dimacs) return stream_dimacs(source, unweighted, sink);
    return stream_edge_list(source, unweighted, sink);
  } catch (const OperandError& error) {
    throw InputError(source.name(), error.what());
  }
}

}  // namespace detail

HostGraph read_graph(const std::string& path, const ReadOptions& options) {
  using namespace detail;
  const ScopedRegion region("heddle::read_graph");
  auto file = std::make_unique<InputFile>(path, "graph", is_graph_member);
  const GraphFormat format = format_of(*file, options);
  if (format == GraphFormat::pgm) return read_pgm(*file, options);
  TextSource source(std::move(file));
  try {
    if (format == GraphFormat::matrix_market) return read_matrix_market_graph(source, options);
    if (format == GraphFormat::metis) return read_metis(source, options);
    if (format == GraphFormat::dimacs) return read_dimacs(source, options);
    return read_edge_list(source, options);
  } catch (const OperandError& error) {
    throw InputError(source.name(), error.what());
  }
}

}  // namespace heddle
