// Matrices, graphs and vectors, read or generated straight into the ranks' shares, and results written from them. Rank
// 0 alone opens files, and passes them through in pieces. All calls are collective, and throw InputError on every rank.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "heddle/core/distributed/scattered.hpp"

namespace heddle::detail {

struct SpreadInput {
  std::string name;  ///< a file or a generator's spec
  bool generated = false;
  std::uint64_t seed = 1;
  std::string partition{};  ///< a file; without one, runs of rows are balanced by their entries
};

struct SpreadMatrix {
  RowLayout rows;
  RowLayout columns;  ///< that of the rows, if it is square
  int parts;          ///< 2 if it is complex
  LocalRows local;

  std::int64_t entries() const { return local.entries() / parts; }  ///< of this rank

  /// Calls visit(its column's place, its value) for each entry in one of this rank's rows of a real matrix.
  template <class Visit>
  void for_each_entry(std::int32_t row, const Visit& visit) const {
    for (std::int64_t at = local.own.row_offsets()[row]; at < local.own.row_offsets()[row + 1]; ++at)
      visit(columns.first() + local.own.column_indices()[at], local.own.values()[at]);
    for (std::int64_t at = local.halo.row_offsets()[row]; at < local.halo.row_offsets()[row + 1]; ++at)
      visit(local.halo_columns[local.halo.column_indices()[at]], local.halo.values()[at]);
  }
};

/// The same matrix as read_matrix_market or generate_matrix gives, or its transpose.
SpreadMatrix load_spread_matrix(const Communicator& ranks, const SpreadInput& input, bool transposed = false);

struct SpreadGraph {
  SpreadMatrix in;  ///< a row holds a vertex's in-neighbours, each with the value 1
  bool undirected;
  std::string remarks;           ///< on rank 0
  std::optional<VertexIds> ids;  ///< on rank 0, an edge list's
  std::int64_t first_id;         ///< of any other input
};

/// The same graph as read_graph or generate_graph gives, without weights.
SpreadGraph load_spread_graph(const Communicator& ranks, const SpreadInput& input, const ReadOptions& options);

/// This rank's elements, of `parts` numbers each. A complex vector may be given as a real one.
HostArray<double> load_spread_vector(const std::string& path, const RowLayout& layout, int parts);

/// Writes a line for each row, in the order of their indices, by format(text, index, its `parts` values) on rank 0.
void write_spread_lines(const std::string& path, const RowLayout& layout, const double* values, int parts,
                        const std::function<void(std::string&, std::int64_t, const double*)>& format);

}  // namespace heddle::detail
