#include "heddle/perf/report/table.hpp"

#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>

#include <fmt/format.h>

namespace heddle::perf {
namespace {

constexpr std::size_t line_width = 100;
constexpr std::size_t gap = 2;
constexpr std::size_t narrowest_text = 12;

bool continues_character(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }

// `used` columns of the first line are taken already.
std::string filled(const std::string& text, std::size_t used, std::size_t indent) {
  std::istringstream words(text);
  std::string done;
  bool line_is_empty = true;
  for (std::string word; words >> word;) {
    word = shortened(printable(word), line_width - indent);
    if (!line_is_empty && used + 1 + word.size() > line_width) {
      done += "\n" + std::string(indent, ' ');
      used = indent;
    } else if (!line_is_empty) {
      word.insert(0, " ");
    }
    done += word;
    used += word.size();
    line_is_empty = false;
  }
  return done + "\n";
}

// The least width, down from `width`, at which different cells still look different.
std::size_t width_to_tell_apart(const std::set<std::string>& cells, std::size_t width) {
  for (; width > narrowest_text; --width) {
    std::set<std::string> shown;
    for (const std::string& cell : cells) shown.insert(shortened(cell, width - 1));
    if (shown.size() < cells.size()) break;
  }
  return width;
}

bool fit(const std::vector<std::size_t>& widths) {
  return std::accumulate(widths.begin(), widths.end(), gap * (widths.size() - 1)) <= line_width;
}

// Takes from the widest of the first columns until the line fits, or each of them is down to its least.
std::vector<std::size_t> narrowed(std::vector<std::size_t> widths, const std::vector<std::size_t>& least) {
  while (!fit(widths)) {
    std::size_t* widest = nullptr;
    for (std::size_t column = 0; column < least.size(); ++column) {
      if (widths[column] > least[column] && (widest == nullptr || widths[column] > *widest)) widest = &widths[column];
    }
    if (widest == nullptr) break;
    --*widest;
  }
  return widths;
}

}  // namespace

Table::Table(std::vector<std::string> headings, std::size_t text_columns) : text_columns_(text_columns) {
  add(std::move(headings));
}

void Table::add(std::vector<std::string> cells) {
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

std::string Table::text() const {
  std::vector<std::size_t> widths(rows_[0].size());
  const auto aligned_cells = [&](const auto& row) { return row.size() == widths.size() ? row.size() : row.size() - 1; };
  for (const auto& row : rows_) {
    for (std::size_t column = 0; column < aligned_cells(row); ++column)
      widths[column] = std::min(line_width, std::max(widths[column], row[column].size()));
  }
  std::vector<std::size_t> distinct(text_columns_);
  for (std::size_t column = 0; column < text_columns_; ++column) {
    std::set<std::string> cells;
    for (const auto& row : rows_) {
      if (column < aligned_cells(row)) cells.insert(shortened(row[column], widths[column]));
    }
    distinct[column] = width_to_tell_apart(cells, widths[column]);
  }
  const std::vector<std::size_t> apart = narrowed(widths, distinct);
  widths = fit(apart) ? apart : narrowed(widths, std::vector<std::size_t>(text_columns_, narrowest_text));
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t column = 0; column < aligned_cells(row); ++column) {
      const std::string cell = shortened(row[column], widths[column]);
      const std::string padding(
          widths[column] - cell.size() + std::count_if(cell.begin(), cell.end(), continues_character), ' ');
      line += (column < text_columns_ ? cell + padding : padding + cell) + std::string(gap, ' ');
    }
    if (aligned_cells(row) < row.size()) line += row.back();
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

std::string printable(std::string text) {
  std::replace_if(
      text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == 0x7F; }, '?');
  // In UTF-8: the second set of controls, and the marks that turn the direction of text.
  for (std::size_t at = 0; at + 1 < text.size(); ++at) {
    const auto between = [&](std::size_t length, const char* least, const char* most) {
      if (text.compare(at, length, least) >= 0 && text.compare(at, length, most) <= 0) text.replace(at, length, "?");
    };
    between(2, "\xC2\x80", "\xC2\x9F");
    between(3, "\xE2\x80\xAA", "\xE2\x80\xAE");  // NOLINT(misc-misleading-bidirectional)
    between(3, "\xE2\x81\xA6", "\xE2\x81\xA9");  // NOLINT(misc-misleading-bidirectional)
  }
  return text;
}

std::string shortened(const std::string& text, std::size_t width) {
  if (text.size() <= width) return text;
  std::size_t head = (width - 2) / 2;
  std::size_t tail = text.size() - (width - 2 - head);
  while (head > 0 && continues_character(text[head])) --head;
  while (tail < text.size() && continues_character(text[tail])) ++tail;
  return text.substr(0, head) + ".." + text.substr(tail);
}

std::string wrapped(const std::string& text) { return filled(text, 0, 2); }

std::string hanging(const std::string& text, std::size_t margin) { return filled(text, margin, margin); }

}  // namespace heddle::perf
