// heddle profile: runs any Kokkos program with the Kokkos Tools library loaded, and reports what it did.
#include <fmt/format.h>

#include "heddle/core/error.hpp"
#include "heddle/perf/cli/commands.hpp"
#include "heddle/perf/cli/counters.hpp"
#include "heddle/perf/cli/outputs.hpp"
#include "heddle/perf/cli/profile_program.hpp"
#include "heddle/perf/report/reports.hpp"

namespace heddle::perf {

int profile_command(const Arguments& arguments, Workers& workers) {
  Outputs outputs(arguments, arguments.request.inputs);
  const Profile profile = arguments.request.mic ? Profile{{characterize_program(arguments.request, workers)}}
                                                : profile_program(arguments.request, workers);
  forget_stop_signal();
  if (!arguments.quiet && !profile.runs.empty()) fmt::print(outputs.terminal(), "\n{}", profile_report(profile));
  outputs.write(profile);
  return status_of(profile);
}

}  // namespace heddle::perf
