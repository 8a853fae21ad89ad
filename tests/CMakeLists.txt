set(HEDDLE_TEST_RUNNER "" CACHE STRING "A command that runs the kernel tests, such as heddle;trace;--quiet;--")

find_package(Catch2 REQUIRED)
add_library(heddle_catch STATIC catch_session.cpp)
target_link_libraries(heddle_catch PUBLIC heddle_internal Catch2::Catch2)
target_compile_definitions(heddle_catch PUBLIC HEDDLE_CATCH_VERSION=${Catch2_VERSION_MAJOR})
heddle_compile_quickly(heddle_catch)
add_library(heddle_catch_main STATIC main.cpp)
target_link_libraries(heddle_catch_main PUBLIC heddle_catch)

function(heddle_add_tests name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE heddle_catch)
  heddle_compile_together(${name})
  heddle_compile_quickly(${name})
endfunction()

# Tests run side by side, so their threads must neither be bound nor spin.
function(heddle_add_threaded_test name threads)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "No tests ran|No test cases matched" ENVIRONMENT
                       "OMP_NUM_THREADS=${threads};OMP_PROC_BIND=false;OMP_WAIT_POLICY=passive;KOKKOS_DISABLE_WARNINGS=1")
endfunction()

string(REGEX MATCH "-fsanitize=[^ ]*address" address_sanitizer "${CMAKE_CXX_FLAGS}")

# For tests that preload the emulator into other programs, which have no sanitizer, and may leak or crash on purpose.
function(heddle_preload_sanitizer)
  if(address_sanitizer AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-file-name=libasan.so OUTPUT_VARIABLE library
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    set_property(TEST ${ARGN} APPEND PROPERTY ENVIRONMENT "LD_PRELOAD=${library}"
                 ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0:handle_segv=0)
  endif()
endfunction()

# Starts Kokkos and then Catch2.
add_library(heddle_kokkos_main STATIC kokkos_main.cpp)
target_link_libraries(heddle_kokkos_main PUBLIC heddle_catch heddle_backends)
heddle_compile_quickly(heddle_kokkos_main)

heddle_add_tests(test_sparse algorithms/sparse/fixtures.cpp algorithms/sparse/test_plans.cpp
                 algorithms/sparse/test_products.cpp)
target_link_libraries(test_sparse PRIVATE heddle_kokkos_main heddle_sparse)
foreach(part shapes random padding plans)
  heddle_add_threaded_test(sparse.${part} 2 ${HEDDLE_TEST_RUNNER} $<TARGET_FILE:test_sparse> "[${part}]")
endforeach()

heddle_include_parts(algorithms/* core perf)

if(HEDDLE_DEVICE_ONLY)
  if(HEDDLE_TEST_RUNNER)
    list(GET HEDDLE_TEST_RUNNER 0 program)
    heddle_add_threaded_test(sparse.shuffled 2 "${program}" trace --quiet --device k40 --seed 7 -- $<TARGET_FILE:test_sparse> "[shapes]")
    heddle_add_tests(test_emulated_command perf/test_emulated_command.cpp)
    target_link_libraries(test_emulated_command PRIVATE heddle_catch_main heddle_profile nlohmann_json::nlohmann_json)
    target_compile_definitions(test_emulated_command PRIVATE HEDDLE_PROGRAM="${program}"
                               HEDDLE_WORKERS="$<TARGET_FILE_DIR:heddle-sparse>" HEDDLE_CUDA_TESTS="$<TARGET_FILE:test_sparse>")
    heddle_add_threaded_test(emulated_command 2 test_emulated_command)
  endif()
  return()
endif()

heddle_add_threaded_test(sparse.five_threads 5 ${HEDDLE_TEST_RUNNER} $<TARGET_FILE:test_sparse>)

heddle_add_tests(test_core core/test_generators.cpp core/test_matrix_market.cpp perf/test_verifier.cpp)
target_link_libraries(test_core PRIVATE heddle_kokkos_main heddle_readers)
foreach(threads 1 3)
  heddle_add_threaded_test(core.threads_${threads} ${threads} ${HEDDLE_TEST_RUNNER} $<TARGET_FILE:test_core>)
endforeach()

# A build with CUDA has no host worker for the command to start.
if(HEDDLE_BUILD_KIND STREQUAL cuda)
  return()
endif()

heddle_add_tests(test_command perf/test_analysis.cpp perf/test_command.cpp perf/test_profiles.cpp
                 perf/test_report_command.cpp perf/test_studies.cpp)
target_link_libraries(test_command PRIVATE heddle_catch_main heddle_studies nlohmann_json::nlohmann_json)
target_compile_definitions(
  test_command PRIVATE HEDDLE_PROGRAM="$<TARGET_FILE:heddle_program>" HEDDLE_WORKER="$<TARGET_FILE:heddle-sparse>"
  HEDDLE_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data" $<$<BOOL:${HEDDLE_BUILD_BENCH}>:HEDDLE_HAS_BENCH>)
heddle_add_threaded_test(command 2 test_command)
heddle_preload_sanitizer(command)

include(consumer/consumers.cmake)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_test(NAME launcher COMMAND Python3::Interpreter -m unittest discover -s tests/launcher WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
add_test(NAME structure COMMAND Python3::Interpreter -m unittest discover -s tests/structure WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")

heddle_add_tests(test_cpu_set backends/test_cpu_set.cpp)
target_link_libraries(test_cpu_set PRIVATE heddle_catch_main heddle_backends)
add_test(NAME cpu_set COMMAND test_cpu_set)

add_subdirectory(backends/simt)
