// A worker is a process that holds one Kokkos build and answers one request.
#pragma once

#include <functional>

#include "heddle/perf/protocol.hpp"

namespace heddle::perf {

using Reply = std::function<void(const Replies&)>;

/// Does what is asked, with Kokkos initialized, and replies as it goes. A family's worker and its benchmark each
/// define this.
void serve(const Request& request, const Reply& reply);

}  // namespace heddle::perf
