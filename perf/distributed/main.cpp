// The worker that each rank's command becomes. Rank 0 replies, and its command then prints and gives the exit status.
// The others end with 0, since a launcher ends the whole job when any rank fails, perhaps before rank 0 has spoken.
#include <cstdio>
#include <cstdlib>
#include <new>

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "heddle/backends/placement.hpp"
#include "heddle/core/text.hpp"
#include "heddle/perf/collect/simt_counter.hpp"
#include "heddle/perf/distributed/handover.hpp"
#include "heddle/perf/distributed/rank_workload.hpp"

namespace heddle::perf {
namespace {

std::string setting(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool any_is_set(std::initializer_list<const char*> names) {
  return std::any_of(names.begin(), names.end(), [](const char* name) { return !setting(name).empty(); });
}

// Tells Kokkos of this rank's threads and GPU, where the user has not. Returns the processors to bind threads to.
std::optional<detail::ProcessorShare> place_rank(const Communicator& ranks) {
  const Communicator machine(ranks.handle(), Communicator::Part::this_machine);
  const bool user_places = any_is_set({"OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY"});
  const bool unbound = detail::lower_case(setting("OMP_PROC_BIND")) == "false";
  const int wanted =
      std::max(std::atoi(setting("OMP_NUM_THREADS").c_str()), std::atoi(setting("KOKKOS_NUM_THREADS").c_str()));
  const detail::ProcessorShare share = detail::share_of_processors(machine);
  if (wanted <= 0 && (!user_places || unbound)) setenv("KOKKOS_NUM_THREADS", std::to_string(share.threads).c_str(), 1);
  if (const std::optional<int> gpu = detail::gpu_to_take(machine);
      gpu && !any_is_set({"KOKKOS_DEVICE_ID", "KOKKOS_NUM_DEVICES", "KOKKOS_RAND_DEVICES", "KOKKOS_MAP_DEVICE_ID_BY",
                          "KOKKOS_VISIBLE_DEVICES"})) {
    setenv("KOKKOS_DEVICE_ID", std::to_string(*gpu).c_str(), 1);
  }
  return user_places || wanted > share.threads ? std::nullopt : std::optional(share);
}

// Open MPI and MPICH can both say so; any other is taken at the user's word.
void require_gpu_aware_mpi() {
  auto* const query = reinterpret_cast<int (*)()>(dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support"));
  if (query != nullptr && query() == 0) throw InputError("--gpu-aware: this MPI cannot read a GPU's memory");
}

// Ranks that were asked for different things would wait for each other, or join parts of different matrices. Only their
// threads and real backends may differ.
void require_same_request(const Request& request, const Communicator& ranks) {
  std::string own = request.workload + " " + request.inputs.at(0) + " --variant " + request.variants.at(0) +
                    " --precision " + request.precision + " --seed " + std::to_string(request.seed);
  for (const auto& [flag, value] : request.options) own.append(" ").append(flag).append(" ").append(value);
  if (request.repeat != 0) own += " --repeat " + std::to_string(request.repeat);
  if (request.emulated()) own += " --backend " + request.backend;
  if (request.explain) own += " --explain";
  if (!request.output.empty()) own += " --output FILE";
  std::string first = own;
  ranks.broadcast(first);
  detail::together(ranks, [&] {
    if (own == first) return;
    throw InputError("every rank needs the same arguments, but rank 0 has '" + first + "' and rank " +
                     std::to_string(ranks.rank()) + " has '" + own + "'");
  });
}

void serve_ranks(const Request& request, const Communicator& ranks, char** arguments, Replies& replies) {
  if (const std::string launched = setting(launched_variable); launched != std::to_string(ranks.size())) {
    throw InputError(launched + " processes were started, but MPI has joined " + std::to_string(ranks.size()) +
                     ": use the launcher of the MPI that Heddle was built with, or srun --mpi=pmix");
  }
  if (ranks.least(request.action == "run" ? 1 : 0) == 0) return;  // rank 0's command has an error of its own to tell
  require_same_request(request, ranks);
  const std::optional<detail::ProcessorShare> share = place_rank(ranks);
  std::optional<Kokkos::ScopeGuard> kokkos;
  detail::together(ranks, [&] {
    if (request.backend == "cuda" && request.has("--gpu-aware")) require_gpu_aware_mpi();
    if (request.emulated()) pause_counting();
    int no_arguments = 1;
    start_without_tool_fences([&] { kokkos.emplace(no_arguments, arguments); });
    if (share) detail::bind_threads(*share);
  });
  if (std::optional<Run> run = run_on_ranks(request, ranks)) replies.runs.push_back(std::move(*run));
}

// Most errors are thrown on every rank. One that is not leaves the others waiting for a message, and ends the job.
Replies serve_or_abort(const Request& request, char** arguments) {
  constexpr double patience = 5;  // seconds
  const Communicator ranks(MPI_COMM_WORLD);
  const Communicator failing(MPI_COMM_WORLD);
  Replies replies;
  try {
    serve_ranks(request, ranks, arguments, replies);
  } catch (const InputError& error) {
    replies.input_error = error.what();
  } catch (const std::bad_alloc&) {
    replies.failure = "out of memory";
  } catch (const std::exception& error) {
    replies.failure = error.what();
  }
  const std::optional<std::string>& error = replies.input_error ? replies.input_error : replies.failure;
  if (error && !failing.all_arrive(patience)) {
    std::fprintf(stderr, "heddle: rank %d: %s\n", ranks.rank(), error->c_str());
    MPI_Abort(MPI_COMM_WORLD, replies.input_error ? 2 : 1);
  }
  return ranks.rank() == 0 ? replies : Replies{};
}

}  // namespace
}  // namespace heddle::perf

int main(int argc, char** argv) {
  using namespace heddle::perf;
  int successor = 0;
  int descriptor = 0;
  if (argc != 3 || std::sscanf(setting(successor_variable).c_str(), "%d %d", &successor, &descriptor) != 2) {
    std::fputs("This is a worker of the heddle command, which starts it.\n", stderr);
    return 2;
  }
  fcntl(descriptor, F_SETFD, FD_CLOEXEC);  // MPI may start a daemon
  try {
    const Request request = read_request(std::atoi(argv[1]));
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    write_replies(std::atoi(argv[2]), serve_or_abort(request, argv));
    MPI_Finalize();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "heddle: %s\n", error.what());
    return 1;
  }
  close(descriptor);
  int status = 0;
  return waitpid(successor, &status, 0) == successor && WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
