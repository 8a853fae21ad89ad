// The pattern of the sliced format. A slice gives each lane a row, or a share of one long row, and advances all lanes a
// step at a time; the values of a step lie side by side. Each slice has a stretch of 32-bit words:
//
//   rows     (Target::listed only) 16 bits a lane: its row, counted from `target`, or no_row
//   masks    a word for each group after the first `full_groups`: the lanes that have entries in it
//   columns  Columns::diagonal  a word a group: lane i reads column origin() + word + i
//            Columns::narrow    a word a group, its least column; then 16 bits a lane and group, counted from that
//            Columns::wide      a word a lane and group
//
// A group is `run` steps that read consecutive columns, as the blocks of a finite-element matrix do, and share one
// column number. Diagonal slices with the same words as the one before share them too.
#pragma once

#include <cstdint>
#include <vector>

#include "heddle/algorithms/sparse/format.hpp"
#include "heddle/algorithms/sparse/split_rows.hpp"

namespace heddle::detail {

enum class Columns : std::uint8_t { diagonal, narrow, wide };

/// Where a slice's sums go.
enum class Target : std::uint8_t {
  consecutive,  ///< to the rows from `target` on
  listed,       ///< to the rows in its words
  row,          ///< added up, to row `target`
  slot,         ///< added up, to slot `target` of a split row
};

struct alignas(16) Slice {
  std::uint32_t first_step;
  std::uint32_t first_word;
  std::int32_t target;
  std::uint8_t groups;
  std::uint8_t full_groups;
  std::uint8_t run;
  std::uint8_t kinds;

  KOKKOS_FORCEINLINE_FUNCTION Columns columns() const { return static_cast<Columns>(kinds & 3); }
  KOKKOS_FORCEINLINE_FUNCTION Target kind() const { return static_cast<Target>(kinds >> 2); }
  KOKKOS_FORCEINLINE_FUNCTION std::int32_t origin() const { return kind() == Target::slot ? 0 : target; }
  KOKKOS_FORCEINLINE_FUNCTION int row_words(int lanes) const { return kind() == Target::listed ? lanes / 2 : 0; }
};

constexpr std::uint16_t no_row = 0xFFFF;

/// Entries [begin, end) of the matrix.
struct EntrySpan {
  std::int64_t begin;
  std::int64_t end;
};

struct SliceLayout {
  HostArray<Slice> slices;
  HostArray<std::int32_t> words;
  std::vector<RowBlock> windows;  ///< runs of rows whose slices lie together, but for the parts of split rows
  std::vector<SplitRow> splits;
  std::vector<EntrySpan> slots;     ///< what each part of a split row covers
  std::vector<std::int64_t> seams;  ///< the slices at which one planning thread's rows end and the next's begin
  std::int64_t steps = 0;

  /// Throws Declined for a matrix too large for 32-bit positions, which takes some four billion entries.
  explicit SliceLayout(const Planning& planning);

  /// In entries, taking a slice's fixed cost as two steps.
  std::int64_t work_before(std::int64_t slice, int lanes) const {
    const bool inside = slice < static_cast<std::int64_t>(slices.size());
    return ((inside ? slices[slice].first_step : steps) + 2 * slice) * lanes;
  }
};

}  // namespace heddle::detail
