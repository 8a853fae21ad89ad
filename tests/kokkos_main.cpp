#include <Kokkos_Core.hpp>

int run_catch_session(int argc, char** argv);

int main(int argc, char** argv) {
  const Kokkos::ScopeGuard kokkos(argc, argv);
  return run_catch_session(argc, argv);
}
