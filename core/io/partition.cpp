// Partition files: the part of each row, as METIS, Scotch, KaHIP, NumPy or a spreadsheet writes it.
#include <algorithm>
#include <array>
#include <limits>

#include "heddle/core/io/matrix_market_header.hpp"
#include "heddle/core/io/stream_lines.hpp"
#include "heddle/core/text.hpp"

namespace heddle::detail {
namespace {

constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();

// A list that was printed from Python has brackets round it.
template <class Visit>
void for_each_number(Fields& fields, const Visit& visit) {
  while (fields.more()) {
    std::string word(fields.word());
    word.erase(std::remove_if(word.begin(), word.end(), [](char c) { return c == '[' || c == ']'; }), word.end());
    if (!word.empty()) visit(Fields(word += '\n').count("the part"));
  }
}

void skip_to_numbers(TextSource& source) {
  const auto is_title = [](Fields& fields) {
    if (!fields.more()) return true;
    if (fields.rest()[0] == '[') return false;
    // A title may start with a number, but a line of data has nothing else.
    for (double number = 0; fields.try_real(number);) continue;
    return fields.more();
  };
  const auto starts_with_banner = [&] {
    return lower_case(Fields(source.ahead()).word()).find("%matrixmarket") != std::string::npos;
  };
  if (!source.done() && starts_with_banner()) {
    const auto any_size = [](const MatrixMarketHeader& header, std::int64_t, std::int64_t) {
      return header.array ? std::nullopt : std::optional<std::string>("a partition must be an array");
    };
    read_header(source, any_size);
  }
  constexpr int longest_title = 1000;  // lines; past that, this is some other kind of file
  for (int line = 0; line < longest_title && !source.done() && source.take_line(is_title);) ++line;
}

// How many fields each of the next lines with any has.
std::array<int, 3> widths_ahead(TextSource& source) {
  std::array<int, 3> widths{};
  std::size_t line = 0;
  for (Fields fields(source.ahead()); !fields.done() && line < widths.size(); fields.next_line()) {
    for (; fields.more(); fields.word()) ++widths[line];
    if (widths[line] != 0) ++line;
  }
  return widths;
}

}  // namespace

DrawnPair stream_partition(const std::string& path, std::int64_t size, int parts, const EntrySink& sink) {
  using std::to_string;
  TextSource source(path, ".txt");
  skip_to_numbers(source);
  const std::array<int, 3> widths = widths_ahead(source);
  const bool pairs = widths[0] <= 2 && widths[1] == 2;
  // Scotch starts with the number of rows, and pandas with a column's name.
  if (widths[0] == 1) {
    source.take_line([&](Fields& fields) {
      double number = 0;
      return pairs || (fields.try_real(number) && number == static_cast<double>(size) && size > parts);
    });
  }
  const std::string ranks = "there " + (parts == 1 ? "is 1 rank" : "are " + to_string(parts) + " ranks");
  const auto read_line = [&](Fields& fields, GlobalEntries& entries) {
    std::int64_t row = 0;
    if (pairs) row = fields.count("the row");
    if (row > size) throw BadLine{"there is no row " + to_string(row) + " among " + to_string(size)};
    const std::size_t before = entries.size();
    for_each_number(fields, [&](std::int64_t part) {
      if (part > parts) throw BadLine{"this is part " + to_string(part) + ", but " + ranks};
      entries.push_back({row, part, 1});
    });
    if (pairs && entries.size() != before + 1) throw BadLine{"expected a row and its part, as on the lines above"};
    fields.next_line();
  };
  std::int64_t count = 0;
  DrawnPair least{no_limit, no_limit};
  DrawnPair most{-1, -1};
  stream_lines(source, no_limit, read_line, [&](GlobalEntries& entries) {
    for (GlobalEntry& entry : entries) {
      if (!pairs) entry.row = count;
      ++count;
      least = {std::min(least.row, entry.row), std::min(least.column, entry.column)};
      most = {std::max(most.row, entry.row), std::max(most.column, entry.column)};
    }
    if (count <= size) sink.take(entries);
  });
  if (count != size)
    throw InputError(source.name(),
                     "it gives the parts of " + to_string(count) + " rows, but there are " + to_string(size));
  if (least.column == 0 && most.column == parts)
    throw InputError(source.name(), "it has the parts 0 to " + to_string(parts) + ", but " + ranks);
  if (least.row == 0 && most.row == size)
    throw InputError(source.name(), "it has the rows 0 to " + to_string(size) + ", which is one too many");
  return {most.row == size ? 1 : 0, most.column == parts ? 1 : 0};
}

}  // namespace heddle::detail
