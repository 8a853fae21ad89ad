#include "heddle/perf/distributed/reference.hpp"

namespace heddle::perf {
namespace {

HostMatrix joined_rows(const detail::LocalRows& local, std::int32_t first, std::int32_t end, std::int64_t entries) {
  const std::int64_t columns = std::int64_t{local.own.columns()} + local.halo.columns();
  if (columns > max_dimension) throw Error("a rank's rows have too many distinct columns to be checked");
  const auto offsets = detail::allocate<std::int64_t>("heddle::reference::offsets", end - first + std::size_t{1});
  const auto indices = detail::allocate<std::int32_t>("heddle::reference::columns", entries);
  const auto values = detail::allocate<double>("heddle::reference::values", entries);
  std::int64_t next = offsets[0] = 0;
  for (std::int32_t row = first; row < end; ++row) {
    for (const HostMatrix* block : {&local.own, &local.halo}) {
      const std::int32_t before = block == &local.own ? 0 : local.own.columns();
      for (std::int64_t at = block->row_offsets()[row]; at < block->row_offsets()[row + 1]; ++at, ++next) {
        indices[next] = before + block->column_indices()[at];
        values[next] = block->values()[at];
      }
    }
    offsets[row - first + 1] = next;
  }
  return {end - first, static_cast<std::int32_t>(columns), offsets, indices, values};
}

std::vector<std::int64_t> entries_by_column(const HostMatrix& block) {
  std::vector<std::int64_t> counts(block.columns());
  for (std::int64_t at = 0; at < block.entries(); ++at) ++counts[block.column_indices()[at]];
  return counts;
}

}  // namespace

void for_each_piece(const detail::SpreadMatrix& matrix,
                    const std::function<void(std::int32_t, const HostMatrix&)>& visit) {
  constexpr std::int32_t piece_rows = 4096;
  const detail::LocalRows& local = matrix.local;
  const auto before = [&](std::int32_t row) { return local.own.row_offsets()[row] + local.halo.row_offsets()[row]; };
  for (std::int32_t first = 0; first < local.own.rows(); first += piece_rows) {
    const std::int32_t end = std::min(first + piece_rows, local.own.rows());
    visit(first, joined_rows(local, first, end, before(end) - before(first)));
  }
}

std::vector<double> with_halo(const detail::SpreadMatrix& matrix, const double* own) {
  const detail::RowLayout& layout = matrix.columns;
  const int parts = matrix.parts;
  const HostArray<const std::int64_t>& columns = matrix.local.halo_columns;
  const std::vector<std::int64_t> others(columns.data(), columns.data() + columns.size());
  std::vector<double> vector(own, own + std::int64_t{layout.count()} * parts);
  vector.resize(vector.size() + others.size() * parts);
  for (int part = 0; part < parts; ++part) {
    const std::vector<double> fetched = detail::ask<double>(
        layout.ranks(), others, [&](std::int64_t place) { return layout.owner(place); },
        [&](std::int64_t place) { return own[(place - layout.first()) * parts + part]; });
    for (std::size_t at = 0; at < fetched.size(); ++at) vector[(layout.count() + at) * parts + part] = fetched[at];
  }
  return vector;
}

std::vector<std::int64_t> column_counts(const detail::SpreadMatrix& matrix) {
  struct Count {
    std::int64_t place;
    std::int64_t entries;
  };
  const detail::RowLayout& layout = matrix.columns;
  std::vector<Count> theirs;
  for (const std::int64_t entries : entries_by_column(matrix.local.halo))
    theirs.push_back({matrix.local.halo_columns[theirs.size()], entries});
  std::vector<std::int64_t> counts = entries_by_column(matrix.local.own);
  for (const Count& count :
       detail::route(layout.ranks(), theirs, [&](const Count& of) { return layout.owner(of.place); }))
    counts[count.place - layout.first()] += count.entries;
  return counts;
}

}  // namespace heddle::perf
