// The gauss-seidel workload.
#include "heddle/perf/workloads/wavefront/loops/grid_loop.hpp"

namespace heddle::perf {

Workload gauss_seidel_workload() {
  return loop_workload(
      "gauss-seidel", "Gauss-Seidel sweeps of a random grid, in place", {"ROWSxCOLUMNS"},
      {{"--points", "5|9", "Of the stencil; nine need skewed tiles (default 5)"},
       {"--sweeps", "N", "In each run (default 1)"}},
      [](const Request& request) {
        return grid_loop(request, {whole_option(request, "--points", 5), whole_option(request, "--sweeps", 1), {}});
      });
}

}  // namespace heddle::perf
