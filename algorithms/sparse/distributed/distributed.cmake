# What needs MPI stays out of Heddle::heddle, so that only its own users link MPI.
if(NOT HEDDLE_USE_MPI OR NOT MPI_CXX_FOUND)
  return()
endif()

heddle_add_library(
  distributed
  ../backends/mpi.cpp
  ../core/distributed/collective.cpp
  sparse/distributed/cg.cpp
  sparse/distributed/halo.cpp
  sparse/distributed/halo_pattern.cpp
  sparse/distributed/pagerank.cpp
  sparse/distributed/split_pattern.cpp
  sparse/distributed/spmv.cpp)
target_link_libraries(heddle_distributed PUBLIC heddle_solver heddle_sparse MPI::MPI_CXX)
heddle_compile_together(heddle_distributed)

if(HEDDLE_BUILD_READERS)
  heddle_add_library(
    distributed_readers
    ../backends/placement.cpp
    ../core/distributed/layout.cpp
    ../core/distributed/load.cpp
    ../core/distributed/scattered.cpp
    ../core/io/partition.cpp)
  target_include_directories(heddle_distributed_readers SYSTEM PRIVATE "${FastFloat_INCLUDE_DIR}")
  target_link_libraries(heddle_distributed_readers PUBLIC heddle_distributed heddle_readers)
  heddle_compile_together(heddle_distributed_readers)
endif()
