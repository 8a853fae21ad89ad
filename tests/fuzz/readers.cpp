// The readers and generators of core/.
#include <cmath>

#include "heddle/core/generators/generate.hpp"
#include "heddle/core/generators/generate_gnn.hpp"
#include "heddle/core/generators/generate_graph.hpp"
#include "heddle/core/generators/generate_sequence.hpp"
#include "heddle/core/io/cnf.hpp"
#include "heddle/core/io/complex_matrix_market.hpp"
#include "heddle/core/io/entry_stream.hpp"
#include "heddle/core/io/matrix_market.hpp"
#include "heddle/core/io/read_features.hpp"
#include "heddle/core/io/read_gnn_model.hpp"
#include "heddle/core/io/read_graph.hpp"
#include "heddle/core/io/read_sequence.hpp"
#include "heddle/tests/fuzz/fuzz.hpp"

// The linker puts this in the place of host_memory_bytes. On so small a machine, an allocation that passes libFuzzer's
// limit is one that the reader did not check.
extern "C" std::size_t __wrap__ZN6heddle6detail17host_memory_bytesEv() { return std::size_t{1} << 20; }

namespace heddle::fuzz {
namespace {

template <class Matrix>
void check_matrix(const Matrix& matrix) {
  for (std::int32_t row = 0; row < matrix.rows(); ++row) {
    std::int32_t last = -1;
    for (auto at = matrix.row_offsets()[row]; at < matrix.row_offsets()[row + 1]; ++at) {
      ensure(matrix.column_indices()[at] > last, "a row's columns rise");
      last = matrix.column_indices()[at];
    }
    ensure(last < matrix.columns(), "columns lie in the matrix");
  }
}

void check_graph(const HostGraph& host) {
  for (std::int32_t tail = 0; tail < host.vertices(); ++tail) {
    for (std::int64_t arc = host.first_arc(tail); arc < host.end_arc(tail); ++arc) {
      const std::int32_t head = host.head(arc);
      ensure(head >= 0 && head < host.vertices(), "an arc leads to a vertex");
      ensure(arc == host.first_arc(tail) || host.head(arc - 1) <= head, "neighbours rise");
      ensure(std::isfinite(host.weight(arc)), "weights are finite");
      ensure(!host.graph.is_undirected() || host.find_arc(head, tail), "an undirected edge has both arcs");
    }
  }
  for (const auto& end : {host.source, host.sink})
    ensure(!end || (*end >= 0 && *end < host.vertices()), "the source and the sink are vertices");
}

template <class Scalar>
void check_features(const HostFeatures<Scalar>& features) {
  if (features.sparse) check_matrix(*features.sparse);
  const Scalar* values = features.sparse ? features.sparse->values().data() : features.dense.data();
  const std::size_t size = features.sparse ? features.sparse->values().size() : features.dense.size();
  for (std::size_t at = 0; at < size; ++at) ensure(std::isfinite(values[at]), "features are finite");
}

const detail::EntrySink sink{[](double rows, double entries) { return detail::why_too_large(rows, rows, entries, 16); },
                             [](const detail::GlobalEntries& entries) {
                               for (const auto& entry : entries)
                                 ensure(entry.row >= 0 && entry.column >= 0, "indices count from 0");
                             }};

void matrix(const Input& input) {
  const std::string path = as_file(input.text());
  if (input.option(0)) {
    detail::stream_matrix(path, sink);
  } else if (input.option(1)) {
    check_matrix(read_matrix_market(path));
  } else {
    std::visit([](const auto& any) { check_matrix(any); }, read_any_matrix_market(path));
  }
}

void vector(const Input& input) {
  const std::string path = as_file(input.text());
  const int size = static_cast<int>(input.option(3, 3));
  const int count = static_cast<int>(1 + input.option(6));
  const unsigned reader = input.option(0, 3);
  if (reader == 0) read_vector(path);
  if (reader == 1) read_vector(path, size);
  if (reader == 2) read_vectors(path, size, count);
  if (reader == 3) read_complex_vectors(path, size, count);
  if (reader == 4) detail::stream_vector(path, size, count == 2, sink);
  if (reader >= 5) detail::stream_partition(path, size, count + static_cast<int>(reader) - 5, sink);
}

void graph(const Input& input, GraphFormat format) {
  ReadOptions options;
  options.format = format;
  options.undirected = input.option(0);
  options.loops = options.negative_weights = !input.option(1);
  options.repeats = static_cast<Repeats>(input.option(2, 2) % 3);
  options.weights = input.option(2, 2) != 3;
  options.reverse = true;
  if (format == GraphFormat::edges) {
    const unsigned layout = input.option(4, 2);
    options.names = layout == 1;
    if (layout == 2) options.columns = {"3", input.option(0) ? "1" : "to"};
    if (layout >= 2 && input.option(1)) options.header = input.option(2) != 0;
  } else if (format == GraphFormat::pgm) {
    if (input.option(4)) options.pixel_weights = PixelWeights::similarity;
    if (input.option(5)) options.contrast = 9;
  }
  const std::string path = as_file(input.text());
  if (input.option(6)) {
    detail::stream_graph(path, options, sink);
  } else {
    check_graph(read_graph(path, options));
  }
}

void cnf(const Input& input) {
  const Formula formula = read_cnf(as_file(input.all()));
  for (std::size_t at = 0; at < formula.literals.size(); ++at)
    ensure(formula.literals[at] != 0 && std::abs(formula.literals[at]) <= formula.variables, "a literal is a variable");
}

void sequence(const Input& input) {
  read_sequence(as_file(input.text()), {static_cast<SequenceFormat>(input.option(0, 2)), input.option(2) != 0});
}

void features(const Input& input) {
  const std::string path = as_file(input.text());
  const VertexIds three(input.option(2), 3);
  const VertexIds* vertices = input.option(1) ? &three : nullptr;
  if (input.option(0)) return check_features(read_features<double>(path, vertices));
  check_features(read_features<float>(path, vertices));
}

void generator(const Input& input) {
  const std::string spec(input.text().substr(0, input.text().find('\0')));
  const unsigned kind = input.option(0, 2);
  if (kind == 0) check_graph(generate_graph(spec));
  if (kind == 1) check_matrix(generate_matrix(spec));
  if (kind == 2) check_features(generate_features<float>(spec, std::nullopt));
  if (kind == 3) generate_sequence(spec);
}

}  // namespace

Targets targets() {
  Kokkos::initialize();
  const auto graph_in = [](GraphFormat format) { return [format](const Input& input) { graph(input, format); }; };
  return {{"matrix", matrix},
          {"vector", vector},
          {"graph", graph_in(GraphFormat::automatic)},
          {"edges", graph_in(GraphFormat::edges)},
          {"metis", graph_in(GraphFormat::metis)},
          {"dimacs", graph_in(GraphFormat::dimacs)},
          {"image", graph_in(GraphFormat::pgm)},
          {"cnf", cnf},
          {"sequence", sequence},
          {"features", features},
          {"model", [](const Input& input) { read_gnn_model(as_file(input.all())); }},
          {"generator", generator}};
}

}  // namespace heddle::fuzz
