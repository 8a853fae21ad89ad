#include "heddle/core/io/matrix_market.hpp"

#include "heddle/core/io/matrix_market_entries.hpp"

namespace heddle {
namespace detail {
namespace {

constexpr auto read_lone_number = [](Fields& fields) {
  const double value = fields.real("the value");
  fields.finish_line("one number");
  return value;
};

HostArray<double> vector_of(const EntryBatches<double>& batches, std::int64_t size) {
  HostArray<double> vector = allocate<double>("heddle::vector", size);
  double* out = vector.data();
  for (const std::vector<double>& batch : batches) out = std::copy(batch.begin(), batch.end(), out);
  return vector;
}

HostArray<double> vector_of(TextSource& source, const MatrixMarketHeader& header) {
  HostArray<double> vector = allocate<double>("heddle::vector", std::int64_t{header.rows} * header.columns);
  std::fill_n(vector.data(), vector.size(), 0.0);
  spread_vectors(read_matrix_body(source, header), vector.data());
  return vector;
}

}  // namespace
}  // namespace detail

HostMatrix detail::read_matrix_body(TextSource& source, const MatrixMarketHeader& header) {
  const char* const expected = header.array     ? "one number"
                               : header.pattern ? "a row and a column, as the banner says pattern"
                                                : "a row, a column and a value";
  const auto read_value = [pattern = header.pattern, expected](Fields& fields, Triplet& entry) {
    entry.value = pattern ? 1 : fields.real("the value");
    fields.finish_line(expected);
  };
  return assemble(header.rows, header.columns, read_promised_entries<Triplet>(source, header, read_value),
                  header.mirror);
}

HostMatrix read_matrix_market(const std::string& path) {
  const detail::ScopedRegion region("heddle::read_matrix_market");
  detail::TextSource source(path, ".mtx");
  detail::require_banner(source);
  return detail::read_matrix_body(source, detail::read_header(source));
}

HostArray<double> read_vector(const std::string& path, std::int32_t size) {
  const detail::ScopedRegion region("heddle::read_vector");
  detail::TextSource source(path, ".mtx");
  if (detail::find_banner(source))
    return detail::vector_of(source, detail::read_vectors_header(source, size, 1, false));
  return detail::vector_of(detail::read_listed_entries<double>(source, size, "numbers", detail::read_lone_number),
                           size);
}

HostArray<double> read_vector(const std::string& path) {
  const detail::ScopedRegion region("heddle::read_vector");
  detail::TextSource source(path, ".mtx");
  if (!detail::find_banner(source)) {
    const auto [batches, count] = detail::read_entries<double>(source, max_dimension, detail::read_lone_number);
    return detail::vector_of(batches, count);
  }
  const detail::MatrixMarketHeader header = detail::read_header(source);
  if (header.rows == 1 || header.columns == 1) return detail::vector_of(source, header);
  throw InputError(source.name(), source.line() - 1,
                   "this is " + std::to_string(header.rows) + " by " + std::to_string(header.columns) +
                       ", but one row or one column is needed");
}

}  // namespace heddle
