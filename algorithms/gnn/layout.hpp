// All that a plan works out from the graph: the order of the rows, their lists, and the factors that normalize them.
#pragma once

#include <string>
#include <vector>

#include "heddle/algorithms/gnn/lists.hpp"
#include "heddle/algorithms/gnn/schedule.hpp"

namespace heddle::detail::gnn {

struct Layout {
  std::vector<std::int32_t> order;  ///< the vertex of each row, or empty if that is its number
  std::vector<std::int32_t> loops;  ///< of each row, or empty if there are none
  std::vector<double> inverse_degrees;
  std::vector<double> inverse_root_degrees;
  Lists lists;
  Lists whole_lists;             ///< without runs, if an operation needs such
  std::int64_t slice_width = 0;  ///< the columns that one pass over a block covers
  std::string explanation;
};

Layout make_layout(const HostThreads& threads, const HostInput& graph, const Schedule& schedule, const Choices& choices,
                   std::size_t scalar_bytes);

}  // namespace heddle::detail::gnn
