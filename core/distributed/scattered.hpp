// Entries on their way to the ranks that will own them. Until the rows are divided, each rank holds an equal share of
// the entries, whichever rows they are in, so that no matrix is too lopsided to load.
#pragma once

#include <functional>
#include <vector>

#include "heddle/core/distributed/layout.hpp"
#include "heddle/core/distributed/matrix.hpp"
#include "heddle/core/io/entry_stream.hpp"

namespace heddle::detail {

/// Every rank has as many rounds. The input's order is that of the rounds, and within one that of the ranks.
using EntryRounds = std::vector<GlobalEntries>;

/// A rank's rows, whose global columns are places, and rise. A complex column is two columns of a block, side by side,
/// and one of halo_columns.
using LocalRows = HostSplit<double>;

// All of these are collective.

/// Refuses a size that the ranks could not number or hold.
RecipeCheck size_check_for(const Communicator& ranks);

/// Rank 0 calls read(sink), and deals out what that is given. If it throws, all ranks do.
EntryRounds deal(const Communicator& ranks, const std::function<void(const EntrySink&)>& read);

/// Each rank works out its share. Without the recipe's `fill`, every value is 1.
EntryRounds draw_rounds(const Communicator& ranks, const Recipe& recipe);

/// How many entries there are in each row of this rank's even run.
std::vector<std::int64_t> count_by_row(const Communicator& ranks, std::int64_t rows, const EntryRounds& rounds);

/// Sends each entry to its row's owner, which sums repeated ones in the input's order, or with `once` keeps the
/// first. `parts` is MatrixShape's.
LocalRows collect_rows(EntryRounds rounds, const RowLayout& rows, const RowLayout& columns, int parts, bool once);

/// The same for a vector, of whose elements each has `parts` numbers.
HostArray<double> collect_vector(EntryRounds rounds, const RowLayout& layout, int parts);

}  // namespace heddle::detail
