# What records Kokkos's events, in a worker or in a user's program. It needs no Kokkos.
add_library(heddle_recorder STATIC collect/stamp.cpp collect/tools/callgrind_probe.cpp collect/tools/ledger.cpp
            collect/tools/nvtx.cpp collect/tools/perf_event_probe.cpp collect/tools/recorder.cpp)
target_link_libraries(heddle_recorder PUBLIC heddle_internal ${CMAKE_DL_LIBS})
set_target_properties(heddle_recorder PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
heddle_compile_together(heddle_recorder)
heddle_compile_for_valgrind(heddle_recorder)

# What every worker has, and the loop of one that serves workloads.
add_library(heddle_worker STATIC collect/ceilings.cpp collect/platform.cpp collect/simt_counter.cpp collect/watch.cpp
            worker/main.cpp)
target_link_libraries(heddle_worker PUBLIC heddle_profile heddle_readers heddle_recorder)
target_compile_definitions(heddle_worker PRIVATE HEDDLE_VERSION="${PROJECT_VERSION}"
                           HEDDLE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")
heddle_compile_together(heddle_worker)

add_library(heddle_serve OBJECT worker/serve_workloads.cpp)
target_link_libraries(heddle_serve PUBLIC heddle_worker)
heddle_compile_quickly(heddle_serve)

# The worker that measures the ceilings for a user's program, made once heddle_add_worker is defined.
cmake_language(DEFER CALL heddle_add_worker machine worker/serve_machine.cpp)
cmake_language(DEFER CALL heddle_compile_quickly heddle-machine)
