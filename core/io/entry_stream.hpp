// Readers that keep nothing: they hand on a file's entries a few thousand at a time, in the file's order and with
// 64-bit numbers from 0. Each takes the same files as its counterpart that returns the whole, and throws InputError.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "heddle/core/generators/recipe.hpp"
#include "heddle/core/io/read_graph.hpp"

namespace heddle::detail {

struct GlobalEntry {
  std::int64_t row;
  std::int64_t column;
  double value;
};

using GlobalEntries = std::vector<GlobalEntry>;

struct EntrySink {
  RecipeCheck check;  ///< of the size that a header promises
  std::function<void(const GlobalEntries&)> take;
};

struct MatrixShape {
  std::int64_t rows = 0;
  std::int64_t columns = 0;
  /// 2 if it is complex. An entry in column j then comes as its real part in column 2j and its imaginary one in 2j + 1.
  int parts = 1;
};

/// What a symmetric file leaves out comes too.
MatrixShape stream_matrix(const std::string& path, const EntrySink& sink);

/// As a matrix of one column, or if it is complex of two. An element that does not come is 0.
void stream_vector(const std::string& path, std::int64_t size, bool may_be_complex, const EntrySink& sink);

/// A part from 0 to `parts` for each of `size` rows, as an entry's column. The file has a number for each row, as METIS
/// writes them, or a row and its part on each line, as Scotch does. Either may count from 1, which is known only at the
/// end: the result is what to subtract. A row may come twice.
DrawnPair stream_partition(const std::string& path, std::int64_t size, int parts, const EntrySink& sink);

struct StreamedGraph {
  std::int64_t vertices = 0;
  bool undirected = false;  ///< if so, an edge came once
  std::string remarks{};
  /// An edge list's vertices can be numbered only at its end, so its edges came between codes. `codes` has each code of
  /// a tail in some row and each code of a head in some column, and `numbers` has their vertices in the same places.
  std::vector<DrawnPair> codes{};
  std::vector<DrawnPair> numbers{};
  std::optional<VertexIds> ids{};  ///< without them, vertices count from 1
};

/// An edge is an entry from its row to its column. Weights are ignored, and an image is refused.
StreamedGraph stream_graph(const std::string& path, const ReadOptions& options, const EntrySink& sink);

class TextSource;
StreamedGraph stream_matrix_market_graph(TextSource& source, const EntrySink& sink);
StreamedGraph stream_metis(TextSource& source, const ReadOptions& options, const EntrySink& sink);
StreamedGraph stream_dimacs(TextSource& source, const ReadOptions& options, const EntrySink& sink);
StreamedGraph stream_edge_list(TextSource& source, const ReadOptions& options, const EntrySink& sink);

}  // namespace heddle::detail
