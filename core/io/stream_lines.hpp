// Parses the rest of a file in parallel, and hands on what it finds block by block.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "heddle/core/io/entry_stream.hpp"
#include "heddle/core/io/text_source.hpp"

namespace heddle::detail {

/// read_line(fields, entries) appends a line's entries and moves past it. take(entries) may change them. Returns the
/// number of lines with data, of which more than `most` are refused.
template <class ReadLine, class Take>
std::int64_t stream_lines(TextSource& source, std::int64_t most, const ReadLine& read_line, const Take& take) {
  std::vector<GlobalEntries> block;
  std::size_t first = 0;
  const auto hand_on = [&](std::size_t pieces) {
    for (GlobalEntries& entries : block) take(entries);
    first += block.size();
    block.assign(pieces - first, {});
  };
  const std::int64_t count =
      source.parse_rest(most, hand_on, [&](std::size_t piece, Fields& fields, std::int64_t room) -> std::int64_t {
        GlobalEntries entries;
        std::int64_t lines = 0;
        while (!fields.done()) {
          if (!fields.more()) {
            fields.next_line();
          } else if (lines++ == room) {
            return lines;
          } else {
            read_line(fields, entries);
          }
        }
        block[piece - first] = std::move(entries);
        return lines;
      });
  hand_on(first + block.size());
  return count;
}

}  // namespace heddle::detail
