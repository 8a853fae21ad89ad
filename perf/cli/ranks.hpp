// The command as one of the ranks that mpirun, mpiexec or srun has started. It links no MPI: it learns its rank from
// the launcher's variables, and becomes the distributed worker.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "heddle/perf/cli/arguments.hpp"

namespace heddle::perf {

inline const std::string distributed_part = "distributed";

struct Launch {
  int rank = 0;
  int size = 1;
};

/// Nothing without a launcher, or with HEDDLE_MPI=0.
std::optional<Launch> find_launch();

/// False on every rank but the first.
bool speaks_for_all();

/// With several ranks, silences all but the first, and throws InputError if these words are not something that they can
/// share.
void take_place_in_launch(const std::vector<std::string>& words);

/// Adds the options that a workload has under MPI, if it runs there.
void add_rank_options(WorkloadInfo& workload);

/// Whether the run goes to the distributed worker. Throws InputError if it must and cannot.
bool runs_on_ranks(const Arguments& arguments);

/// Ends a rank other than the first, which has met an error before MPI could tell the others. Returns the exit status.
int leave_after_first_rank(const std::exception& error);

}  // namespace heddle::perf
