// A rank's rows as ordinary matrices, for the verifiers of one process. The other ranks' elements are fetched by asking
// for each, which shares nothing with the halo exchange that is checked.
#pragma once

#include <functional>
#include <vector>

#include "heddle/core/distributed/load.hpp"

namespace heddle::perf {

/// Calls visit(first row, rows) for runs of the rank's rows, so that no copy of them all is made. The columns are the
/// rank's own and then those of its halo. A complex matrix has two for each.
void for_each_piece(const detail::SpreadMatrix& matrix,
                    const std::function<void(std::int32_t, const HostMatrix&)>& visit);

/// A vector for those columns, from the rank's own part of it. Collective.
std::vector<double> with_halo(const detail::SpreadMatrix& matrix, const double* own);

/// The entries of all ranks in each of this rank's own columns of a real matrix. Collective.
std::vector<std::int64_t> column_counts(const detail::SpreadMatrix& matrix);

}  // namespace heddle::perf
