// Tells a feature file's format by its content, and reads Matrix Market.
#include "heddle/core/io/read_features.hpp"

#include "heddle/core/io/file_kind.hpp"
#include "heddle/core/io/gnn/feature_formats.hpp"
#include "heddle/core/io/matrix_market_header.hpp"
#include "heddle/core/io/writers.hpp"

namespace heddle {
namespace detail {
namespace {

// The general matrix reader would hold 32 bytes for each value of a dense array.
template <class Scalar>
HostFeatures<Scalar> read_feature_array(TextSource& source, const MatrixMarketHeader& header) {
  const auto table = allocate_features<Scalar>(source.name(), header.rows, header.columns);
  std::vector<std::vector<Scalar>> pieces;
  const std::int64_t count = source.parse_rest(
      header.entries, [&](std::size_t size) { pieces.resize(size); },
      [&](std::size_t piece, Fields& fields, std::int64_t room) -> std::int64_t {
        std::vector<Scalar> values;
        for (; !fields.done(); fields.finish_line("one number")) {
          if (!fields.more()) continue;
          if (static_cast<std::int64_t>(values.size()) == room) return room + 1;
          const double value = fields.real("the value");
          if (!is_feature<Scalar>(value)) throw BadLine{"the value " + why_no_feature(value)};
          values.push_back(static_cast<Scalar>(value));
        }
        pieces[piece].assign(values.begin(), values.end());
        return static_cast<std::int64_t>(values.size());
      });
  if (count < header.entries) {
    throw InputError(
        source.name(), source.line() - 1,
        "its header promises " + std::to_string(header.entries) + " values, but it has " + std::to_string(count));
  }
  std::int64_t at = 0;
  for (std::vector<Scalar>& piece : pieces) {
    for (const Scalar value : piece) {
      table(at % header.rows, at / header.rows) = value;
      ++at;
    }
    piece = std::vector<Scalar>();
  }
  return {table, {}, ""};
}

template <class Scalar>
HostFeatures<Scalar> read_feature_matrix(TextSource& source, const VertexIds* vertices) {
  require_banner(source);
  const MatrixMarketHeader header =
      read_header(source, [](const MatrixMarketHeader& read, std::int64_t rows, std::int64_t columns) {
        const double entries =
            read.array ? 1.0 * rows * columns : (read.mirror == Mirror::none ? 1.0 : 2.0) * read.entries;
        const bool plain_array = read.array && read.mirror == Mirror::none;
        return why_too_large(rows, columns, entries, plain_array ? 2 * sizeof(Scalar) : assembly_bytes_per_entry);
      });
  check_feature_rows(source.name(), header.rows, header.columns, vertices);
  if (header.array && header.mirror == Mirror::none) return read_feature_array<Scalar>(source, header);
  const HostMatrix matrix = read_matrix_body(source, header);
  for (std::int32_t row = 0; row < matrix.rows(); ++row) {
    for (std::int64_t at = matrix.row_offsets()[row]; at < matrix.row_offsets()[row + 1]; ++at) {
      if (is_feature<Scalar>(matrix.values()[at])) continue;
      throw InputError(source.name(), "the value in row " + std::to_string(row + 1) + " and column " +
                                          std::to_string(matrix.column_indices()[at] + 1) + " " +
                                          why_no_feature(matrix.values()[at]));
    }
  }
  const HostFeatures<Scalar> features{
      {}, convert<Scalar, std::int64_t>(Kokkos::DefaultHostExecutionSpace(), matrix), ""};
  return header.array ? features.compressed_below(0) : features;
}

}  // namespace

void check_feature_rows(const std::string& file, double rows, double columns, const VertexIds* vertices) {
  if (vertices == nullptr || rows == vertices->size()) return;
  const char* hint = columns == vertices->size() ? "; it may be transposed"
                     : rows > vertices->size()   ? "; if some have no edges, save the graph as Matrix Market"
                                                 : "";
  throw InputError(file, "it has " + fixed(rows, 0) + " rows of features, but the graph has " +
                             std::to_string(vertices->size()) + " vertices" + hint);
}

}  // namespace detail

template <class Scalar>
HostFeatures<Scalar> read_features(const std::string& path, const VertexIds* vertices) {
  using namespace detail;
  const ScopedRegion region("heddle::read_features");
  auto file = std::make_unique<InputFile>(path, ".npy, .mtx or .csv", [](const std::string& name) {
    return is_among(plain_extension(name), ".npy .mtx .csv .tsv .txt") && lower_case(name) != "readme.txt";
  });
  const std::string start(file->peek(1 << 16));
  const std::string extension = plain_extension(file->inner_path());
  if (start.rfind(npy_magic, 0) == 0) return read_npy<Scalar>(*file, vertices);
  if (extension == ".npy") throw InputError(file->name(), "it does not start as a file from numpy.save does");
  if (extension == ".safetensors")
    throw InputError(file->name(), "features are expected here, and the weights after them");
  TextSource source(std::move(file));
  if (extension == ".mtx" || lower_case(start).find("%matrixmarket") != std::string::npos)
    return read_feature_matrix<Scalar>(source, vertices);
  return read_feature_table<Scalar>(source, vertices);
}

template HostFeatures<float> read_features(const std::string&, const VertexIds*);
template HostFeatures<double> read_features(const std::string&, const VertexIds*);

void write_features(const std::string& path, const HostFeatures<float>& features) {
  const std::string extension = detail::plain_extension(path);
  if (extension == ".npy") return detail::write_npy(path, features.compressed_below(0).dense);
  if (extension != ".mtx") throw InputError("features are written to a file whose name ends in .npy or .mtx");
  const std::optional<HostFeatures<float>::Sparse> sparse = features.compressed_below(2).sparse;
  if (!sparse) throw InputError("there are no features to write");
  write_matrix_market(path, {sparse->rows(), sparse->columns(), sparse->row_offsets(), sparse->column_indices(),
                             detail::converted<double>(sparse->values())});
}

}  // namespace heddle
