// Every rank runs every test, so no test may leave early on one rank alone: they use CHECK, and never REQUIRE.
#include <Kokkos_Core.hpp>
#include <mpi.h>

int run_catch_session(int argc, char** argv);

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  int status = 0;
  {
    const Kokkos::ScopeGuard kokkos(argc, argv);
    status = run_catch_session(argc, argv);
  }
  MPI_Finalize();
  return status;
}
