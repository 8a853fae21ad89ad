#include "heddle/core/io/matrix_market_header.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>

#include "heddle/core/text.hpp"

namespace heddle::detail {
namespace {

std::string keyword(Fields& fields, const char* what, std::initializer_list<std::string_view> allowed) {
  const std::string_view word = fields.word();
  std::string lower = lower_case(word);
  if (std::find(allowed.begin(), allowed.end(), lower) != allowed.end()) return lower;
  std::string choices;
  for (const std::string_view choice : allowed) choices += (choices.empty() ? "" : ", ") + std::string(choice);
  throw BadLine{std::string("the banner's ") + what + " is " + (word.empty() ? "missing" : Fields::quoted(word)) +
                "; expected " + (allowed.size() > 1 ? "one of " : "") + choices};
}

void parse_banner(Fields& fields, MatrixMarketHeader& header, bool allow_complex) {
  fields.word();
  keyword(fields, "object", {"matrix"});
  header.array = keyword(fields, "format", {"coordinate", "array"}) == "array";
  const std::string field =
      keyword(fields, "field", {"real", "double", "integer", "unsigned-integer", "pattern", "complex"});
  const std::string symmetry = keyword(fields, "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"});
  header.complex = field == "complex";
  if (header.complex && !allow_complex) throw BadLine{"complex values cannot be used here; real ones are needed"};
  header.hermitian = symmetry == "hermitian";
  header.pattern = field == "pattern";
  if (header.pattern && header.array) throw BadLine{"an array lists values, so it cannot be a pattern"};
  if (symmetry != "general") header.mirror = symmetry == "skew-symmetric" ? Mirror::negated : Mirror::same;
}

void parse_sizes(Fields& fields, MatrixMarketHeader& header, const SizeCheck& check) {
  const std::int64_t rows = fields.count("the number of rows");
  const std::int64_t columns = fields.count("the number of columns");
  if (!header.array) header.entries = fields.count("the number of entries");
  fields.finish_line(header.array ? "the numbers of rows and columns" : "the numbers of rows, columns and entries");
  const bool mirrored = header.mirror != Mirror::none;
  if (mirrored && rows != columns) {
    throw BadLine{"a symmetric matrix must be square, not " + std::to_string(rows) + " by " + std::to_string(columns)};
  }
  const double entries = header.array ? 1.0 * rows * columns : (mirrored ? 2.0 : 1.0) * header.entries;
  // Mirrored entries are made during assembly, so only half of them are ever held as read.
  const int peak = (assembly_bytes_per_entry - (mirrored ? 4 : 0)) * (header.complex ? 2 : 1);
  const auto cause = check ? check(header, rows, columns) : why_too_large(rows, columns, entries, peak);
  if (cause) throw BadLine{*cause};
  if (entries > 0x1p61) throw BadLine{"no file can hold so many entries"};  // whatever the check allows
  header.rows = static_cast<std::int32_t>(rows);
  header.columns = static_cast<std::int32_t>(columns);
  if (header.array && !mirrored) header.entries = rows * columns;
  if (header.array && mirrored) header.entries = rows * (header.mirror == Mirror::same ? rows + 1 : rows - 1) / 2;
}

}  // namespace

bool find_banner(TextSource& source, const std::function<void(Fields)>& see_skipped) {
  constexpr int longest_title = 100;  // lines; past that, this is some other kind of file
  bool banner = false;
  int title_lines = 0;
  const auto is_preamble = [&](Fields& fields) {
    const std::string first = lower_case(Fields(fields).word());
    banner = first == "%%matrixmarket" || first == "%matrixmarket";
    if (first.rfind("%%matrixmarket\xC2\xA0", 0) == 0)
      throw BadLine{"the banner has a no-break space, as from a web page; use plain spaces"};
    if (banner || !fields.more()) return !banner;
    // A title may start with a number, but a line of data has nothing else.
    for (double number = 0; fields.try_real(number);) continue;
    return fields.more() && ++title_lines <= longest_title;
  };
  const auto skip = [&](Fields& fields) {
    const Fields line = fields;
    const bool skipped = is_preamble(fields);
    if (skipped && see_skipped) see_skipped(line);
    return skipped;
  };
  while (!source.done() && source.take_line(skip)) continue;
  return banner;
}

void require_banner(TextSource& source) {
  if (source.done()) throw InputError(source.name(), 1, "the file is empty");
  if (!find_banner(source)) {
    throw InputError(source.name(), 1, "there is no banner such as '%%MatrixMarket matrix coordinate real general'");
  }
}

MatrixMarketHeader read_header(TextSource& source, const SizeCheck& check, bool allow_complex) {
  MatrixMarketHeader header;
  source.take_line([&](Fields& fields) {
    parse_banner(fields, header, allow_complex);
    return true;
  });
  while (!source.done() && source.take_line([](Fields& fields) { return !fields.more(); })) continue;
  if (source.done()) throw InputError(source.name(), source.line() - 1, "the file ends before the line of sizes");
  source.take_line([&](Fields& fields) {
    parse_sizes(fields, header, check);
    return true;
  });
  return header;
}

}  // namespace heddle::detail
