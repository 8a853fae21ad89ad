# The collectors: the recorder, the Kokkos Tools library, Callgrind, Nsight Compute, and the GPU check.
add_library(mock_nsight MODULE perf/collect/mock_nsight.cpp)
heddle_compile_quickly(mock_nsight)

if(HEDDLE_DEVICE_ONLY AND HEDDLE_TEST_RUNNER)
  list(GET HEDDLE_TEST_RUNNER 0 program)
  heddle_add_tests(test_emulated_collectors perf/collect/test_gpu_worker.cpp)
  target_link_libraries(test_emulated_collectors PRIVATE heddle_catch_main heddle_profile nlohmann_json::nlohmann_json)
  target_compile_definitions(
    test_emulated_collectors PRIVATE HEDDLE_PROGRAM="${program}" HEDDLE_WORKER="$<TARGET_FILE:heddle-sparse>"
    HEDDLE_WORKERS="$<TARGET_FILE_DIR:heddle-sparse>" HEDDLE_MOCK_NSIGHT="$<TARGET_FILE:mock_nsight>")
  heddle_add_threaded_test(emulated_collectors 2 test_emulated_collectors)
endif()
if(HEDDLE_BUILD_KIND STREQUAL cuda)
  return()
endif()

add_executable(profiled perf/collect/profiled.cpp)
target_link_libraries(profiled PRIVATE heddle_internal Kokkos::kokkos)
target_compile_options(profiled PRIVATE -O1)
heddle_compile_for_valgrind(profiled)

add_executable(fussy_worker perf/collect/fussy_worker.cpp)
target_link_libraries(fussy_worker PRIVATE heddle_serve)
heddle_compile_quickly(fussy_worker)

heddle_add_tests(test_collectors perf/collect/test_external_tools.cpp perf/collect/test_gpu_check.cpp
                 perf/collect/test_profile_command.cpp perf/collect/test_recorder.cpp)
find_package(Threads REQUIRED)
target_link_libraries(test_collectors PRIVATE heddle_catch_main heddle_external_tools heddle_profile
                      nlohmann_json::nlohmann_json Threads::Threads)
target_compile_definitions(
  test_collectors PRIVATE HEDDLE_PROGRAM="$<TARGET_FILE:heddle_program>" HEDDLE_PROFILED="$<TARGET_FILE:profiled>"
  HEDDLE_MOCK_NSIGHT="$<TARGET_FILE:mock_nsight>" HEDDLE_MOCK_TOOLS="${CMAKE_CURRENT_SOURCE_DIR}/perf/collect/mock"
  HEDDLE_FUSSY_WORKER="$<TARGET_FILE:fussy_worker>"
  HEDDLE_AGREEMENT="$<TARGET_FILE:heddle-agreement>" HEDDLE_GPU_CHECK="${PROJECT_SOURCE_DIR}/perf/gpu_check/check")
foreach(part recorder tools profile callgrind gpu_check)
  heddle_add_threaded_test(collectors.${part} 2 test_collectors "[${part}]")
endforeach()
if(address_sanitizer) # which Valgrind cannot run
  set_tests_properties(collectors.callgrind PROPERTIES DISABLED ON)
endif()
