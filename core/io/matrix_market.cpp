#include "heddle/core/io/matrix_market.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "heddle/core/io/matrix_market_entries.hpp"
#include "heddle/core/io/table_cells.hpp"
#include "heddle/core/text.hpp"

namespace heddle {
namespace detail {
namespace {

constexpr auto read_lone_number = [](Fields& fields) {
  const double value = fields.real("the value");
  fields.finish_line("one number");
  return value;
};

// A list of unknown length has no count to show that a missing or mistyped number was taken for a title or a comment.
std::optional<std::string> why_lost_number(Fields line) {
  const bool empty_cell = line.rest().substr(0, 2) == "\"\"" && Fields::ends_line(line.rest()[2]);  // pandas's NaN
  if (empty_cell) return "the value is missing";
  const std::string_view word = line.word();
  if (word.empty() || line.more()) return std::nullopt;
  constexpr std::array<std::string_view, 6> gaps{"na", "n/a", "null", "none", "-", "?"};
  const std::size_t start = word.find_first_not_of("+-.(<>~$");
  const bool like_number = start != std::string_view::npos && word[start] >= '0' && word[start] <= '9';
  const bool failed_formula = word[0] == '#' && !TableSyntax().is_comment(word.data());
  if (like_number || failed_formula || std::count(gaps.begin(), gaps.end(), lower_case(word)) != 0)
    return "the value " + Fields::quoted(word) + " is not a number; if it is a heading, put '# ' before it";
  return std::nullopt;
}

void refuse_lost_number(Fields line) {
  if (const auto cause = why_lost_number(line)) throw BadLine{*cause};
}

// As find_banner, but refuses a lost number between the last title and the list.
bool find_banner_or_whole_list(TextSource& source) {
  std::optional<std::string> cause;
  std::int64_t place = 0;
  const bool banner = find_banner(source, [&](Fields line) {
    if (auto lost = why_lost_number(line)) {
      cause = std::move(lost);
      place = source.line();
    } else if (line.more()) {
      cause.reset();
    }
  });
  if (cause && !banner) throw InputError(source.name(), place, *cause);
  return banner;
}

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
  if (!detail::find_banner_or_whole_list(source)) {
    const auto [batches, count] =
        detail::read_entries<double>(source, max_dimension, detail::read_lone_number, detail::refuse_lost_number);
    if (count == 0 && source.line() > 1) throw InputError(source.name(), "no line holds a number and nothing else");
    return detail::vector_of(batches, count);
  }
  const detail::MatrixMarketHeader header = detail::read_header(source);
  if (header.rows == 1 || header.columns == 1) return detail::vector_of(source, header);
  throw InputError(source.name(), source.line() - 1,
                   "this is " + std::to_string(header.rows) + " by " + std::to_string(header.columns) +
                       ", but one row or one column is needed");
}

}  // namespace heddle
