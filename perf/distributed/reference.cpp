#include "heddle/perf/distributed/reference.hpp"

#include "heddle/core/distributed/index_map.hpp"

namespace heddle::perf {

Reference::Reference(const detail::SpreadMatrix& spread) : spread_(spread), matrix_(compact()) {}

HostMatrix Reference::compact() {
  const detail::LocalRows& local = spread_.local;
  const int parts = spread_.parts;
  const std::int64_t first = spread_.columns.first();
  const std::int32_t own = spread_.columns.count();
  const auto offsets = detail::allocate<std::int64_t>("heddle::reference::offsets", local.row_offsets.size());
  for (std::size_t row = 0; row < offsets.size(); ++row) offsets[row] = local.row_offsets[row] * parts;
  const auto columns = detail::allocate<std::int32_t>("heddle::reference::columns", local.values.size());
  detail::IndexMap others;
  for (std::size_t at = 0; at < local.column_indices.size(); ++at) {
    const std::int64_t place = local.column_indices[at];
    const std::int64_t column = place >= first && place < first + own
                                    ? place - first
                                    : own + others.number_of(place, max_dimension / parts - own);
    for (int part = 0; part < parts; ++part)
      columns[at * parts + part] = static_cast<std::int32_t>(column * parts + part);
  }
  others_ = others.indices();
  return {spread_.rows.count(), (own + others.size()) * parts, offsets, columns, local.values};
}

std::vector<double> Reference::extended(const double* own) const {
  const detail::RowLayout& layout = spread_.columns;
  const int parts = spread_.parts;
  std::vector<double> vector(own, own + std::int64_t{layout.count()} * parts);
  vector.resize(matrix_.columns());
  for (int part = 0; part < parts; ++part) {
    const std::vector<double> fetched = detail::ask<double>(
        layout.ranks(), others_, [&](std::int64_t place) { return layout.owner(place); },
        [&](std::int64_t place) { return own[(place - layout.first()) * parts + part]; });
    for (std::size_t at = 0; at < fetched.size(); ++at) vector[(layout.count() + at) * parts + part] = fetched[at];
  }
  return vector;
}

std::vector<std::int64_t> Reference::column_counts() const {
  struct Count {
    std::int64_t place;
    std::int64_t entries;
  };
  const detail::RowLayout& layout = spread_.columns;
  std::vector<std::int64_t> counts(matrix_.columns());
  for (std::int64_t at = 0; at < matrix_.entries(); ++at) ++counts[matrix_.column_indices()[at]];
  std::vector<Count> theirs(others_.size());
  for (std::size_t at = 0; at < others_.size(); ++at) theirs[at] = {others_[at], counts[layout.count() + at]};
  counts.resize(layout.count());
  for (const Count& count :
       detail::route(layout.ranks(), theirs, [&](const Count& of) { return layout.owner(of.place); }))
    counts[count.place - layout.first()] += count.entries;
  return counts;
}

}  // namespace heddle::perf
