// The check of a caller's lists that the graph builders make, for plans that read such lists on the host.
#pragma once

#include "heddle/core/assemble_graph.hpp"

namespace heddle::detail {

/// Throws OperandError unless the offsets rise from 0 to the number of neighbours, each of those is a vertex, and the
/// weights are finite and as many, or none.
void check_host_lists(const HostThreads& threads, const HostLists& lists, const HostArray<const double>& weights);

}  // namespace heddle::detail
