// How the ranks on one machine share its processors, memory and GPUs.
#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "heddle/backends/mpi.hpp"

namespace heddle::detail {

/// The processors of rank `rank`, from those that each rank of the machine may use. Ranks that the launcher has given
/// the same ones split them into equal runs; with too few to go round, each keeps them all.
struct ProcessorShare {
  std::vector<int> processors;
  int threads;
};
ProcessorShare share_of_processors(const std::vector<std::vector<int>>& allowed, int rank);

/// The same for this process, before Kokkos starts. Collective over the ranks of one machine.
ProcessorShare share_of_processors(const Communicator& machine);

/// Binds each of Kokkos's host threads to an equal run of the share, if that has room for them all.
void bind_threads(const ProcessorShare& share);

/// The GPUs that this process can see; 0 in a build without CUDA.
int count_gpus();

/// The GPU that Kokkos has taken.
std::optional<int> gpu_in_use();

/// The memory that each of a machine's ranks can count on.
std::size_t memory_per_rank(const Communicator& machine);

}  // namespace heddle::detail
