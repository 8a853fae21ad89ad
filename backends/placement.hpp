// How the ranks on one machine share its processors, memory and GPUs.
#pragma once

#include <array>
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

/// A launcher may show each rank other GPUs, all numbered from 0, so only the identity tells two apart.
struct SeenGpu {
  int number = -1;  ///< in the process that sees it; -1 for none
  std::array<char, 16> identity{};
};

/// Which of its `visible` GPUs a rank takes, from the first that each rank of the machine sees. Ranks that see the same
/// ones take them in turn.
int gpu_to_take(const std::vector<SeenGpu>& firsts, int rank, int visible);

/// The same for this process, before Kokkos starts; nothing if it sees none. Collective over the ranks of one machine.
std::optional<int> gpu_to_take(const Communicator& machine);

/// A number for a rank's GPU that others have only if they share it, from the one that each rank of the machine has
/// taken. It is the process's own number if those are such, and otherwise the first rank that has the GPU.
int gpu_on_machine(const std::vector<SeenGpu>& taken, int rank);

/// The same for the GPU that Kokkos has taken; nothing without CUDA. Collective over the ranks of one machine.
std::optional<int> gpu_on_machine(const Communicator& machine);

/// The memory that each of a machine's ranks can count on.
std::size_t memory_per_rank(const Communicator& machine);

}  // namespace heddle::detail
