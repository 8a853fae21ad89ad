// Features as a table of text, a row on each line. The first lines show the separator, the titles and headings, and
// which column holds ids; the rest is parsed in parallel.
#include <cstring>
#include <unordered_map>

#include "heddle/core/io/edge_sample.hpp"
#include "heddle/core/io/file_kind.hpp"
#include "heddle/core/io/gnn/feature_formats.hpp"

namespace heddle::detail {

struct FeatureLayout {
  TableSyntax syntax;
  std::size_t margin = 0;          // empty columns on the left
  std::optional<std::size_t> ids;  // their column
  std::size_t width = 0;           // in all
  std::int64_t first_line = 1;
};

template <class Scalar>
struct FeatureRows {
  std::vector<Scalar> values;
  std::vector<std::string> ids;
};

namespace {

std::optional<double> feature_in(std::string_view cell, const TableSyntax& syntax) {
  if (const std::optional<double> number = syntax.number(cell)) return number;
  const std::string word = lower_case(cell);  // pandas writes a one-hot column so
  return word == "true" ? std::optional(1.0) : word == "false" ? std::optional(0.0) : std::nullopt;
}

std::size_t count_features(const SampledLine& line) {
  return std::count_if(line.cells.begin(), line.cells.end(),
                       [](const std::string& cell) { return feature_in(cell, {}) || has_decimal_comma(cell); });
}

// The separator that most often gives several cells, of which all but one are numbers; or else the one that gives the
// most numbers.
void choose_feature_separator(Sample& sample, TableSyntax& syntax) {
  const auto split = [&](char separator) {
    syntax.separator = separator;
    for (SampledLine& line : sample) line.cells = row_of(line.text, syntax);
  };
  const auto is_sound = [](const SampledLine& line) {
    const std::size_t filled = line.cells.size() - std::count(line.cells.begin(), line.cells.end(), "");
    return filled > 1 && count_features(line) + 1 >= filled && line.cells.back().find(' ') == std::string::npos;
  };
  std::pair<std::size_t, std::size_t> best_score{0, 0};
  char best = ' ';
  for (const char separator : {';', '\t', ',', '|', ' '}) {
    split(separator);
    const bool sound = most_edges(sample, is_sound);
    const std::pair<std::size_t, std::size_t> score{
        sound ? std::count_if(sample.begin() + sample.size() / 2, sample.end(), is_sound) : 0,
        sound ? 0 : count_features(sample.back())};
    if (score <= best_score) continue;
    best_score = score;
    best = separator;
  }
  split(best);
}

// pandas numbers the columns of a bare array.
bool counts_from_zero(const Row& cells, std::size_t first) {
  for (std::size_t column = first; column < cells.size(); ++column) {
    if (cells[column] != std::to_string(column - first)) return false;
  }
  return cells.size() > first;
}

bool is_id_heading(std::string heading) {
  heading.erase(std::remove_if(heading.begin(), heading.end(), [](char c) { return c == ' ' || c == '_'; }),
                heading.end());
  return heading.empty() || is_among(lower_case(heading), "id node nodeid vertex vertexid index unnamed:0");
}

// `first` is the first row of features.
std::optional<std::size_t> find_id_column(const Sample& sample, Sample::const_iterator first,
                                          const FeatureLayout& layout) {
  const auto headings =
      std::find_if(sample.begin(), first, [&](const auto& line) { return line.cells.size() == layout.width; });
  std::optional<std::size_t> found;
  for (std::size_t column = layout.margin; headings != first && column < layout.width && !found; ++column) {
    const std::string& heading = headings->cells[column];
    if (is_id_heading(heading) && (column == layout.margin || !heading.empty())) found = column;
  }
  const auto is_named = [&](const SampledLine& line) {
    const std::string cell = line.cell(layout.margin);
    return !cell.empty() && !feature_in(cell, {}) && !has_decimal_comma(cell);
  };
  // R numbers its rows in quotes, and gives that column no heading.
  const bool from_r = first != sample.begin() && first[-1].cells.size() + 1 == layout.width &&
                      std::strncmp(first->text, "\"1\"", 3) == 0 &&
                      (first + 1 == sample.end() || first[1].cell(0) == "2");
  return !found && (from_r || std::all_of(first, sample.end(), is_named)) ? layout.margin : found;
}

FeatureLayout read_feature_layout(TextSource& source) {
  FeatureLayout layout;
  TableSyntax unused;
  const auto is_blank_row = [&](Fields& fields) {
    return unused.is_comment(fields.rest().data()) || is_empty_row(fields.rest().data());
  };
  while (!source.done() && source.take_line(is_blank_row)) continue;
  if (source.done()) throw InputError(source.name(), "there are no features in it");
  Sample sample = take_sample(source, unused);
  choose_feature_separator(sample, layout.syntax);

  // A line that only looks damaged is no title, and is left to be refused.
  const SampledLine& typical = sample[sample.size() / 2];
  const std::size_t usual = std::max(count_features(typical), count_features(sample.back()));
  if (usual == 0)
    throw InputError(source.name(), typical.number, "this is not .npy, Matrix Market or a table of numbers");
  const auto is_title = [&](const SampledLine& line) {
    const bool has_words =
        count_features(line) + std::count(line.cells.begin(), line.cells.end(), "") < line.cells.size();
    return line.cells.empty() || (has_words && 2 * count_features(line) < usual);
  };
  auto first = std::find_if_not(sample.begin(), sample.end(), is_title);
  const auto is_margin = [&](const SampledLine& line) { return line.cell(layout.margin).empty(); };
  while (std::all_of(first, sample.end(), is_margin)) ++layout.margin;
  if (is_id_heading(first->cell(layout.margin)) && counts_from_zero(first->cells, layout.margin + 1) &&
      first + 1 != sample.end()) {
    ++first;
  }
  layout.first_line = first->number;
  layout.width = first->cells.size();

  // The headings show a last column that is empty, which the rows do not.
  const char* const end = first->text + std::strcspn(first->text, "\r\n");
  if (first != sample.begin() && layout.syntax.separator != ' ' &&
      first[-1].cells.size() == 1 + static_cast<std::size_t>(std::count(first->text, end, layout.syntax.separator))) {
    layout.width = first[-1].cells.size();
  }
  layout.ids = find_id_column(sample, first, layout);
  // 1,234 might be over a thousand, so it takes another number to show that the comma is a decimal one.
  const auto shows_comma = [](const std::string& cell) {
    return has_decimal_comma(cell) && (cell.size() - cell.find(',') != 4 || cell[cell[0] == '-' ? 1 : 0] == '0');
  };
  layout.syntax.decimal_comma = std::any_of(first, sample.end(), [&](const SampledLine& line) {
    return std::any_of(line.cells.begin(), line.cells.end(), shows_comma);
  });
  while (source.line() < layout.first_line) source.take_line([](Fields&) { return true; });
  return layout;
}

template <class Scalar>
void append_feature_row(const TableCells& cells, const FeatureLayout& layout, FeatureRows<Scalar>& rows) {
  if (cells.size() != layout.width) {
    throw BadLine{"this row ends with column " + std::to_string(cells.size()) + ", but the table has " +
                  std::to_string(layout.width)};
  }
  for (std::size_t column = 0; column < layout.margin; ++column) {
    if (!cells[column].empty()) throw BadLine{"column " + std::to_string(column + 1) + " is empty in the rows above"};
  }
  if (layout.ids) rows.ids.emplace_back(cells[*layout.ids]);
  for (std::size_t column = layout.margin; column < layout.width; ++column) {
    if (column == layout.ids) continue;
    const std::optional<double> value = feature_in(cells[column], layout.syntax);
    if (value && is_feature<Scalar>(*value)) {
      rows.values.push_back(static_cast<Scalar>(*value));
      continue;
    }
    throw BadLine{"column " + std::to_string(column + 1) +
                  (cells[column].empty() ? " is empty"
                                         : ", " + in_quotes(cells[column]) + ", " +
                                               (value ? why_no_feature(*value) : "is not a number"))};
  }
}

// The vertex of each row. Ids that only count the rows, from 0 or 1, need not be the graph's.
std::vector<std::int32_t> vertices_of_rows(const std::string& file, const std::vector<std::string>& ids,
                                           const VertexIds& vertices) {
  const auto key_of = [](const std::string& id) { return plain_number(id).value_or(id); };
  std::unordered_map<std::string, std::int32_t> unused;
  for (std::int32_t vertex = 0; vertex < vertices.size(); ++vertex) unused.emplace(key_of(vertices[vertex]), vertex);
  std::vector<std::int32_t> order;
  for (const std::string& id : ids) {
    const auto found = unused.find(key_of(id));
    if (found == unused.end()) break;
    order.push_back(found->second);
    unused.erase(found);
  }
  if (order.size() == ids.size()) return order;
  for (std::size_t row = 0; row < ids.size(); ++row) {
    if (ids[row] == std::to_string(row + (ids[0] == "1" ? 1 : 0))) continue;
    throw InputError(file,
                     "the id " + in_quotes(ids[order.size()], true) + " is no vertex of the graph, or comes twice");
  }
  return {};
}

}  // namespace

template <class Scalar>
HostFeatures<Scalar> read_feature_table(TextSource& source, const VertexIds* vertices) {
  const FeatureLayout layout = read_feature_layout(source);
  const std::size_t columns = layout.width - std::min(layout.width, layout.margin + (layout.ids ? 1 : 0));
  if (columns == 0) throw InputError(source.name(), layout.first_line, "there are no features beside the ids");
  const Row first_row = row_of(source.ahead().data(), layout.syntax);

  std::vector<FeatureRows<Scalar>> pieces;
  std::int64_t rows = source.parse_rest(
      std::numeric_limits<std::int64_t>::max(), [&](std::size_t count) { pieces.resize(count); },
      [&](std::size_t piece, Fields& fields, std::int64_t) {
        FeatureRows<Scalar> read;
        for (TableCells cells; !fields.done(); fields.next_line()) {
          const char* line = fields.rest().data();
          if (layout.syntax.is_comment(line) || is_empty_row(line)) continue;
          fields.move_to(cells.split(line, layout.syntax));
          append_feature_row(cells, layout, read);
        }
        pieces[piece] = {{read.values.begin(), read.values.end()}, std::move(read.ids)};
        return static_cast<std::int64_t>(read.values.size() / columns);
      });

  // Only the count of vertices can tell headings 0, 1, 2 and so on from a row of features.
  const bool numbered =
      vertices != nullptr && rows == vertices->size() + 1 && !layout.ids && counts_from_zero(first_row, layout.margin);
  if (numbered) {
    pieces[0].values.erase(pieces[0].values.begin(), pieces[0].values.begin() + columns);
    --rows;
  }
  check_feature_rows(source.name(), static_cast<double>(rows), static_cast<double>(columns), vertices);
  std::vector<std::string> ids;
  for (const FeatureRows<Scalar>& piece : pieces) ids.insert(ids.end(), piece.ids.begin(), piece.ids.end());
  const std::vector<std::int32_t> order =
      layout.ids && vertices != nullptr ? vertices_of_rows(source.name(), ids, *vertices) : std::vector<std::int32_t>();

  const auto table = allocate_features<Scalar>(source.name(), static_cast<double>(rows), static_cast<double>(columns));
  std::size_t row = 0;
  for (FeatureRows<Scalar>& piece : pieces) {
    for (std::size_t at = 0; at < piece.values.size(); at += columns, ++row)
      std::copy_n(piece.values.data() + at, columns, table.data() + (order.empty() ? row : order[row]) * columns);
    piece = {};
  }
  return {table, {}, layout.ids ? "column " + std::to_string(*layout.ids + 1) + " is taken for ids" : ""};
}

template HostFeatures<float> read_feature_table(TextSource&, const VertexIds*);
template HostFeatures<double> read_feature_table(TextSource&, const VertexIds*);

}  // namespace heddle::detail
