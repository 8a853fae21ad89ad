// A sample of lines gives the look of an edge, and the lines at the top that look otherwise are titles and headings.
#include "heddle/core/io/edge_list_layout.hpp"

#include <algorithm>
#include <cstring>
#include <limits>

#include "heddle/core/io/edge_headings.hpp"
#include "heddle/core/io/edge_sample.hpp"
#include "heddle/core/io/lookalikes.hpp"
#include "heddle/core/text.hpp"

namespace heddle::detail {
namespace {

constexpr std::size_t most_title_lines = 100;

// Returns the last comment, less its mark: SNAP has its headings there.
std::string skip_comments(TextSource& source, EdgeListLayout& layout) {
  std::string last = "\n";
  const auto is_comment = [&](Fields& fields) {
    const std::string_view line = fields.rest();
    if (!layout.syntax.is_comment(line.data())) return is_empty_row(line.data());
    last = line.substr(0, line.find_first_of("\r\n") + 1).substr(line.find_first_not_of(" \t#%"));
    if (source.line() != 1 || fields.word() != "%") return true;
    const std::string_view kind = fields.word();  // KONECT's first line is such as "% sym unweighted"
    if (kind != "sym" && kind != "asym" && kind != "bip") return true;
    layout.width = 4;  // with a timestamp
    layout.bipartite = kind == "bip";
    if (kind != "asym")
      layout.remark("the header says " + std::string(kind) + ", but only --undirected ignores direction");
    if (fields.word() == "unweighted") layout.weight.reset();
    return true;
  };
  while (!source.done() && source.take_line(is_comment)) continue;
  return last;
}

// Whether a cell of this line, less any number at its end, comes again as an id: user1 is no heading above user7.
bool is_used_below(const Sample& sample, std::size_t index, const EndColumns& ends) {
  const auto stem = [](const std::string& cell) { return cell.substr(0, cell.find_last_not_of("0123456789") + 1); };
  const Row ids{stem(sample[index].cell(ends.from)), stem(sample[index].cell(ends.to))};
  return std::any_of(sample.begin() + index + 1, sample.end(), [&](const SampledLine& line) {
    const auto is_used = [&](const std::string& id) {
      return !id.empty() && (id == stem(line.cell(ends.from)) || id == stem(line.cell(ends.to)));
    };
    return line.cells != sample[index].cells && std::any_of(ids.begin(), ids.end(), is_used);
  });
}

// A line above the first evident edge with the headings that the user named, or with well-known ones.
std::optional<std::size_t> find_known_headings(const Sample& sample, const EdgeListLayout& layout,
                                               const ReadOptions& options) {
  constexpr std::size_t furthest = 10;
  for (std::size_t index = 0; index < std::min(sample.size(), furthest); ++index) {
    const Row& row = sample[index].cells;
    for (const std::string& choice : options.columns) {
      if (!chosen_column(choice, {}) && chosen_column(choice, row)) return index;
    }
    if (index == 0 && lower_case(sample[0].cell(layout.to)) == "weight" && is_numeral(sample.back().cell(layout.to)))
      return index;
    const std::optional<EndColumns> ends = end_columns(row);
    const bool sentence = layout.syntax.separator == ' ' && row.size() > sample.back().cells.size();
    const auto numerals = std::count_if(row.begin(), row.end(), is_numeral);
    if (ends && numerals == 0 && !sentence && !is_used_below(sample, index, *ends)) return index;
    const bool edge_like = row.size() == sample.back().cells.size();
    if (edge_like && (numerals >= 2 || is_used_below(sample, index, {layout.from, layout.to}))) break;
  }
  return std::nullopt;
}

// How many lines at the top do not look like the edges below. A line that only looks damaged is left to be refused.
std::size_t count_titles(const Sample& sample, const EdgeListLayout& layout) {
  const std::size_t third = layout.weight.value_or(layout.to + 1);
  const bool numbers = most_edges(sample, [&](const SampledLine& line) {
    return is_numeral(line.cell(layout.from)) && is_numeral(line.cell(layout.to));
  });
  const bool weights = most_edges(sample, [&](const SampledLine& line) { return is_numeral(line.cell(third)); });
  const std::size_t width = sample.back().cells.size();
  const auto is_title = [&](const SampledLine& line) {
    const int numerals = int{is_numeral(line.cell(layout.from))} + int{is_numeral(line.cell(layout.to))};
    const bool wordy = !line.cell(third).empty() && !is_numeral(line.cell(third));
    if (numerals == 2 || (numerals == 1 && line.cells.size() <= width && !wordy)) return false;
    return numbers || line.cell(layout.from).empty() || line.cell(layout.to).empty() ||
           (wordy && (weights || width <= third));
  };
  const auto last = sample.begin() + std::min(sample.size() - 1, most_title_lines);
  return std::find_if_not(sample.begin(), last, is_title) - sample.begin();
}

void choose_columns(const Sample& edges, const Row& headings, EdgeListLayout& layout, const ReadOptions& options) {
  if (const auto ends = end_columns(headings) ? end_columns(headings) : lettered_columns(headings)) {
    layout.from = ends->from;
    layout.to = ends->to;
  } else if (headings.size() > std::max<std::size_t>(2, layout.from) && headings[layout.from].empty()) {
    layout.to = ++layout.from + 1;  // over the row numbers of pandas and R
  }
  if (!layout.weight) return;
  const std::size_t next = std::max(layout.from, layout.to) + 1;
  const bool numeric =
      std::any_of(edges.begin(), edges.end(), [&](const auto& line) { return is_numeral(line.cell(next)); });
  layout.weight = weight_column(headings, options.repeats == Repeats::sum);
  if (layout.weight == layout.from || layout.weight == layout.to) layout.weight.reset();
  if (layout.weight) return;
  // Words where weights should be are refused, unless a heading explains them or they are plainly labels on numbered
  // ends.
  const bool labels = !numeric && !options.weights && edges.size() > 1 && !edges[0].cell(next).empty() &&
                      is_numeral(edges[0].cell(layout.from)) && is_numeral(edges[0].cell(layout.to));
  if (next < headings.size() ? numeric && !is_no_weight(headings[next]) : !labels) layout.weight = next;
}

void remark_on_columns(const Sample& edges, const Row& headings, EdgeListLayout& layout, const ReadOptions& options) {
  if (headings.size() <= std::max<std::size_t>(2, layout.to)) return;
  if (!end_columns(headings))
    layout.remark("the ends are " + Fields::quoted(headings[layout.from]) + " and " +
                  Fields::quoted(headings[layout.to]));
  for (std::size_t column = 0; column < headings.size() && options.weights && !layout.weight && !edges.empty();
       ++column) {
    if (column == layout.from || column == layout.to || headings[column].empty() || !is_numeral(edges[0].cell(column)))
      continue;
    return layout.remark(Fields::quoted(headings[column]) + " is not taken as a weight, unless --columns names it");
  }
}

void take_users_columns(const TextSource& source, const Row& headings, std::size_t width, const Row& choices,
                        EdgeListLayout& layout) {
  if (choices.size() != 2 && choices.size() != 3) {
    throw InputError("--columns takes two ends and perhaps a weight, such as 1,2 or from,to,cost");
  }
  std::vector<std::size_t> columns;
  for (const std::string& choice : choices) {
    const std::optional<std::size_t> column = chosen_column(choice, headings);
    if (!column || *column >= width) {
      std::string known;
      for (const std::string& heading : headings)
        known += (known.empty() ? "; there are " : ", ") + Fields::quoted(heading);
      throw InputError(source.name(), "there is no column " + Fields::quoted(choice) + known);
    }
    if (std::count(columns.begin(), columns.end(), *column) != 0) throw InputError("--columns names a column twice");
    columns.push_back(*column);
  }
  layout.from = columns[0];
  layout.to = columns[1];
  layout.weight = columns.size() == 3 ? std::optional(columns[2]) : std::nullopt;
  layout.width = std::numeric_limits<std::size_t>::max();
}

void judge_cells(const Sample& edges, EdgeListLayout& layout, const ReadOptions& options) {
  // A stray word among numbers is more likely a fault than a vertex.
  const auto has_name = [&](const SampledLine& line) {
    const std::string from = line.cell(layout.from);
    const std::string to = line.cell(layout.to);
    return !from.empty() && !to.empty() && !(plain_number(from) && plain_number(to));
  };
  const auto named = static_cast<std::size_t>(std::count_if(edges.begin(), edges.end(), has_name));
  layout.names = options.names || named > std::max<std::size_t>(1, edges.size() / 50) ||
                 std::any_of(edges.begin(), edges.begin() + std::min<std::size_t>(2, edges.size()), has_name);

  bool all_numerals = true;
  for (const SampledLine& line : edges) {
    // 1,234 might be over a thousand, so it takes another weight to show that the comma is a decimal one.
    const std::string weight = layout.weight ? line.cell(*layout.weight) : "";
    if (has_decimal_comma(weight) && (weight.size() - weight.find(',') != 4 || weight[0] == '0')) {
      layout.syntax.decimal_comma = true;
    }
    const Row by_blanks = layout.syntax.separator == '\t' ? row_of(line.text, {}) : Row{""};
    all_numerals = all_numerals && std::all_of(by_blanks.begin(), by_blanks.end(), is_numeral) &&
                   std::count(line.cells.begin(), line.cells.end(), "") == 0;
  }
  if (all_numerals && !layout.names) {  // tables of numbers often mix tabs and spaces
    layout.syntax.separator = ' ';
    if (!edges.empty()) layout.width = std::max(layout.width, row_of(edges[0].text, {}).size());
  }
}

// A spreadsheet's table may start some columns in.
void skip_margin(const Sample& sample, EdgeListLayout& layout) {
  const auto is_margin = [&](const SampledLine& line) { return line.cell(layout.from).empty(); };
  while (layout.to + 1 < sample.back().cells.size() &&
         std::all_of(sample.begin() + sample.size() / 2, sample.end(), is_margin)) {
    layout.to = ++layout.from + 1;
    if (layout.weight) layout.weight = layout.to + 1;
  }
}

// Takes the titles and the headings off the sample, and returns the last of them.
std::optional<SampledLine> take_headings(Sample& sample, EdgeListLayout layout, const ReadOptions& options) {
  if (!options.header.value_or(true)) return std::nullopt;
  if (options.columns.size() >= 2) {
    layout.from = chosen_column(options.columns[0], {}).value_or(layout.from);
    layout.to = chosen_column(options.columns[1], {}).value_or(layout.to);
    layout.weight = options.columns.size() > 2 ? chosen_column(options.columns[2], {}) : layout.weight;
  }
  const std::optional<std::size_t> known = find_known_headings(sample, layout, options);
  std::size_t count = known ? *known + 1 : count_titles(sample, layout);
  if (count == 0 && starts_with_counts(sample)) count = 1;
  if (options.header && !known && (count == 0 || sample[count - 1].cells.size() < 2)) ++count;
  if (count == 0) return std::nullopt;
  SampledLine headings = sample[count - 1];
  if (count < sample.size()) {
    const SampledLine& next = sample[count];
    const bool units = next.cell(layout.from).empty() && next.cell(layout.to).empty() && !next.cells.empty() &&
                       std::none_of(next.cells.begin(), next.cells.end(), is_numeral);
    if (units) headings.number = sample[count++].number;
    // R numbers its rows in quotes, and gives that column no heading.
    const bool numbered = headings.cells.size() + 1 == next.cells.size() && std::strncmp(next.text, "\"1\"", 3) == 0;
    if (numbered && (count + 1 >= sample.size() || sample[count + 1].cell(0) == "2")) {
      headings.cells.insert(headings.cells.begin(), "");
    }
  }
  sample.erase(sample.begin(), sample.begin() + count);
  return headings;
}

}  // namespace

EdgeListLayout read_layout(TextSource& source, const ReadOptions& options) {
  EdgeListLayout layout;
  layout.syntax.hash_names = has_hash_names(source.ahead());
  const std::string last_comment = skip_comments(source, layout);
  const bool konect = layout.width == 4;
  if (options.undirected) layout.remarks.clear();
  Sample sample = take_sample(source, layout.syntax);
  if (sample.empty()) return layout;
  skip_margin(sample, layout);

  const std::optional<SampledLine> top = take_headings(sample, layout, options);
  Row headings = top ? top->cells : row_of(last_comment.c_str(), layout.syntax);
  const std::size_t width = sample.empty() ? headings.size() : sample[0].cells.size();
  const bool fits = headings.size() == width;
  if (top ? !fits && layout.syntax.separator == ' ' : !(fits && end_columns(headings))) headings.clear();
  layout.width = std::max({layout.width, layout.to + 2, headings.size(), end_columns(headings) ? 0 : width});
  if (options.columns.empty()) {
    choose_columns(sample, headings, layout, options);
    if (headings.empty() && !konect) refuse_adjacency(source, sample);
    remark_on_columns(sample, headings, layout, options);
    if (top && layout.to < headings.size() && lower_case(headings[layout.to]) == "weight") {
      throw InputError(source.name(), top->number, "an edge needs two columns for its ends before the weight");
    }
  } else {
    take_users_columns(source, headings, std::max(width, headings.size()), options.columns, layout);
  }
  judge_cells(sample, layout, options);

  if (top) layout.remark("edges start below line " + std::to_string(top->number));
  if (!top && layout.names && !options.header && !is_numeral(sample[0].cell(layout.to + 1))) {
    layout.remark("line " + std::to_string(sample[0].number) + " is taken as an edge, unless --header yes");
  }
  if (layout.weight && options.weights && *layout.weight < headings.size()) {
    layout.remark("weights are from " + Fields::quoted(headings[*layout.weight]));
  }
  while (top && source.line() <= top->number && !source.done()) source.take_line([](Fields&) { return true; });
  return layout;
}

}  // namespace heddle::detail
