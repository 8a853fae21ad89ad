# Conjugate gradients, the products beyond one real vector, and the C and Fortran interfaces.
set(folder algorithms/sparse)
heddle_add_tests(test_solver ${folder}/fixtures.cpp ${folder}/test_c_interface.cpp ${folder}/test_cg.cpp
                 ${folder}/test_general_products.cpp)
find_package(Threads REQUIRED)
target_link_libraries(test_solver PRIVATE heddle_kokkos_main heddle_c Threads::Threads)
foreach(part cg general c)
  heddle_add_threaded_test(solver.${part} 2 ${HEDDLE_TEST_RUNNER} $<TARGET_FILE:test_solver> "[${part}]")
endforeach()

if(NOT HEDDLE_BUILD_KIND STREQUAL host)
  return()
endif()

target_sources(test_solver PRIVATE ${folder}/test_sweeps.cpp core/test_complex_files.cpp)
target_link_libraries(test_solver PRIVATE heddle_readers)
heddle_add_threaded_test(solver.files 2 test_solver "[files]")
foreach(threads 2 3)
  heddle_add_threaded_test(solver.sweeps_${threads} ${threads} test_solver "[sweeps]")
endforeach()

heddle_add_tests(test_solver_command perf/test_solver_command.cpp)
target_link_libraries(test_solver_command PRIVATE heddle_catch_main heddle_profile nlohmann_json::nlohmann_json)
target_compile_definitions(test_solver_command PRIVATE HEDDLE_PROGRAM="$<TARGET_FILE:heddle_program>"
                           $<$<BOOL:${HEDDLE_BUILD_BENCH}>:HEDDLE_HAS_BENCH>)
heddle_add_threaded_test(solver.command 2 test_solver_command)

# Compiled by hand, so that the project itself needs no Fortran, and linked by the C++ compiler.
find_program(HEDDLE_GFORTRAN gfortran DOC "The compiler for the test of the Fortran module")
if(HEDDLE_GFORTRAN)
  set(sources "${PROJECT_SOURCE_DIR}/algorithms/sparse/bindings/heddle.f90" "${CMAKE_CURRENT_LIST_DIR}/test_module.f90")
  add_custom_command(OUTPUT heddle.o test_module.o DEPENDS ${sources} VERBATIM
                     COMMAND "${HEDDLE_GFORTRAN}" -std=f2008 -Wall -fcheck=bounds -fPIC -c ${sources})
  execute_process(COMMAND "${HEDDLE_GFORTRAN}" -print-file-name=libgfortran.so OUTPUT_VARIABLE runtime
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  add_executable(test_fortran heddle.o test_module.o)
  set_target_properties(test_fortran PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(test_fortran PRIVATE heddle_c "${runtime}")
  heddle_add_threaded_test(solver.fortran 2 test_fortran)
endif()
