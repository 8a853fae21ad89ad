// The lines of data in a Matrix Market file or a list of numbers, whatever kind of value they hold.
#pragma once

#include <algorithm>
#include <iterator>
#include <string>
#include <utility>
#include <vector>

#include "heddle/core/io/matrix_market_header.hpp"

namespace heddle::detail {

template <class Entry>
using EntryBatches = std::vector<std::vector<Entry>>;

/// Reads an entry from each line of data that is left, up to `most` of them. `check_skipped` is shown the others.
template <class Entry, class ReadEntry>
std::pair<EntryBatches<Entry>, std::int64_t> read_entries(TextSource& source, std::int64_t most,
                                                          const ReadEntry& read_entry,
                                                          void (*check_skipped)(Fields) = nullptr) {
  EntryBatches<Entry> batches;
  const std::int64_t count = source.parse_rest(
      most, [&](std::size_t pieces) { batches.resize(pieces); },
      [&](std::size_t piece, Fields& fields, std::int64_t room) -> std::int64_t {
        std::vector<Entry> entries;
        entries.reserve(2 * fields.rest().size() / sizeof(Entry));
        while (!fields.done()) {
          const std::string_view rest = fields.rest();
          if (!fields.more()) {
            if (check_skipped != nullptr) check_skipped(Fields(rest));
            fields.next_line();
          } else if (static_cast<std::int64_t>(entries.size()) < room) {
            entries.push_back(read_entry(fields));
          } else {
            return room + 1;
          }
        }
        batches[piece].assign(std::make_move_iterator(entries.begin()), std::make_move_iterator(entries.end()));
        return static_cast<std::int64_t>(entries.size());
      });
  return {std::move(batches), count};
}

[[noreturn]] inline void refuse_index(const char* what, std::int64_t index, std::int64_t size) {
  throw BadLine{std::string(what) + " " + std::to_string(index) + " is outside 1 to " + std::to_string(size) +
                (index == 0 ? " (Matrix Market counts from 1)" : "")};
}

inline std::int32_t read_index(Fields& fields, const char* what, std::int32_t size) {
  const std::int64_t index = fields.whole(what);
  if (index < 1 || index > size) refuse_index(what, index, size);
  return static_cast<std::int32_t>(index - 1);
}

inline void require_all_promised(const TextSource& source, std::int64_t count, const MatrixMarketHeader& header) {
  if (count >= header.entries) return;
  throw InputError(source.name(), source.line() - 1,
                   "the file ends after " + std::to_string(count) + " of the " + std::to_string(header.entries) +
                       " entries that its header promises");
}

inline void require_all_listed(const TextSource& source, std::int64_t count, std::int64_t needed, const char* what,
                               std::int64_t first_line) {
  if (count >= needed) return;
  throw InputError(
      source.name(), std::max<std::int64_t>(1, source.line() - 1),
      "the file ends after " + std::to_string(count) + " of the " + std::to_string(needed) + " " + what + " needed" +
          (first_line > 1 ? "; what comes before line " + std::to_string(first_line) + " is not a number" : ""));
}

/// All the entries that the header promises. read_value(fields, entry) reads the rest of a line, after any indices.
template <class Entry, class ReadValue>
EntryBatches<Entry> read_promised_entries(TextSource& source, const MatrixMarketHeader& header,
                                          const ReadValue& read_value) {
  auto [batches, count] = read_entries<Entry>(source, header.entries, [header, read_value](Fields& fields) {
    Entry entry{};
    if (!header.array) {
      entry.row = read_index(fields, "the row", header.rows);
      entry.column = read_index(fields, "the column", header.columns);
    }
    read_value(fields, entry);
    return entry;
  });
  require_all_promised(source, count, header);
  if (!header.array) return std::move(batches);
  std::int32_t column = 0;
  std::int32_t row = header.top_row(0);
  for (std::vector<Entry>& batch : batches) {
    for (Entry& entry : batch) {
      entry.row = row;
      entry.column = column;
      if (++row == header.rows) row = header.top_row(++column);
    }
  }
  return std::move(batches);
}

/// `rows` lines of a list, where there is no header to promise them.
template <class Entry, class ReadEntry>
EntryBatches<Entry> read_listed_entries(TextSource& source, std::int32_t rows, const char* what,
                                        const ReadEntry& read_entry) {
  const std::int64_t first_line = source.line();
  auto [batches, count] = read_entries<Entry>(source, rows, read_entry);
  require_all_listed(source, count, rows, what, first_line);
  return std::move(batches);
}

/// Reads the header of `count` vectors of `size` elements: one in each column, or a single one in a row.
inline MatrixMarketHeader read_vectors_header(TextSource& source, std::int64_t size, int count, bool allow_complex) {
  const MatrixMarketHeader header = read_header(source, {}, allow_complex);
  if ((header.rows == size && header.columns == count) || (count == 1 && header.rows == 1 && header.columns == size))
    return header;
  throw InputError(source.name(), source.line() - 1,
                   "this is " + std::to_string(header.rows) + " by " + std::to_string(header.columns) + ", but " +
                       (count == 1 ? "a row or column of " + std::to_string(size)
                                   : std::to_string(size) + " by " + std::to_string(count)) +
                       " is needed");
}

/// Writes such vectors to zeroed memory, a row after another.
template <class Matrix, class Scalar>
void spread_vectors(const Matrix& matrix, Scalar* out) {
  for (std::int64_t row = 0; row < matrix.rows(); ++row) {
    for (std::int64_t at = matrix.row_offsets()[row]; at < matrix.row_offsets()[row + 1]; ++at)
      out[row * matrix.columns() + matrix.column_indices()[at]] = matrix.values()[at];
  }
}

}  // namespace heddle::detail
