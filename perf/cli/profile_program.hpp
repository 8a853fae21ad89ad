// Runs a user's Kokkos program with the Kokkos Tools library loaded.
#pragma once

#include "heddle/perf/cli/workers.hpp"

namespace heddle::perf {

/// A run of the user's program, with nothing collected yet.
Run blank_program_run(const Request& request, const std::string& backend);

/// The variables that make Kokkos load `library` into the program at that path.
Environment tools_environment(const std::string& program, const std::string& library);

/// A run for each process that initialized Kokkos; the request's inputs are the command line. If the program fails or
/// is interrupted, its runs have failed, and hold what was collected. With the request's counters it runs a second
/// time, under that tool. Throws InputError if there is no such program or tool, and Error if no process used Kokkos.
Profile profile_program(const Request& request, Workers& workers);

}  // namespace heddle::perf
