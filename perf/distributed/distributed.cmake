# The worker that runs spmv, cg and pagerank under mpirun. It is no family: it claims no workload for one process.
if(NOT TARGET heddle_distributed_readers)
  return()
endif()

# Apart from the worker's own files, since nvcc cannot read the JSON library.
add_library(heddle_rank_merge STATIC distributed/merge.cpp)
target_link_libraries(heddle_rank_merge PUBLIC heddle_profile PRIVATE nlohmann_json::nlohmann_json)
heddle_compile_quickly(heddle_rank_merge)

# MPI must start before Kokkos, so this worker has a main of its own, and the other workers' collectors.
get_target_property(collectors heddle_worker SOURCES)
list(REMOVE_ITEM collectors worker/main.cpp)
add_executable(heddle-distributed distributed/cg.cpp distributed/main.cpp distributed/pagerank.cpp
               distributed/rank_workload.cpp distributed/reference.cpp distributed/serve.cpp distributed/spmv.cpp ${collectors})
target_compile_definitions(heddle-distributed PRIVATE $<TARGET_PROPERTY:heddle_worker,COMPILE_DEFINITIONS>)
target_link_libraries(heddle-distributed PRIVATE heddle_distributed_readers heddle_graph_workloads heddle_rank_merge
                      heddle_recorder)
set_target_properties(heddle-distributed PROPERTIES OUTPUT_NAME heddle-distributed-${HEDDLE_BUILD_KIND}
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/heddle")
heddle_compile_together(heddle-distributed)
install(TARGETS heddle-distributed DESTINATION libexec/heddle COMPONENT workers)
