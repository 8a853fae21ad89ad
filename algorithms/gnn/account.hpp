// What a plan says of itself: its kernels' labels, its choices in words, and the work that a run does.
#pragma once

#include <string>

#include "heddle/algorithms/gnn/gnn.hpp"
#include "heddle/algorithms/gnn/layout.hpp"

namespace heddle::detail::gnn {

/// For the stage of the operations from `begin` to `end`. The word after heddle::gnn:: is its phase: load, aggregate,
/// combine, or fused for both of the last two.
std::string label_of(const Schedule& schedule, std::size_t begin, std::size_t end);

std::string explain(const Schedule& schedule, const Layout& layout, const DenseLibrary* library);

GnnWork work_of(const Schedule& schedule, const Layout& layout, const HostInput& graph, const Choices& choices,
                std::size_t scalar_bytes);

}  // namespace heddle::detail::gnn
