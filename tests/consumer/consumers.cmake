# The tests that use Heddle as other projects do.
find_package(Eigen3 QUIET NO_MODULE)
find_program(HEDDLE_FORTRAN NAMES $ENV{FC} gfortran DOC "The compiler for the Fortran example")

function(heddle_add_consumer_test name script)
  heddle_add_threaded_test(
    ${name} 2 "${CMAKE_COMMAND}" "-DGENERATOR=${CMAKE_GENERATOR}" "-DCOMPILER=${CMAKE_CXX_COMPILER}"
    "-DFLAGS=${CMAKE_CXX_FLAGS}" "-DKokkos_DIR=${Kokkos_DIR}" "-DKokkosKernels_DIR=${KokkosKernels_DIR}" ${ARGN}
    -P "${CMAKE_CURRENT_SOURCE_DIR}/consumer/${script}.cmake")
endfunction()

heddle_add_consumer_test(installed_package installed "-DBUILD=${PROJECT_BINARY_DIR}" "-DEigen3_DIR=${Eigen3_DIR}"
                         "-DFORTRAN=${HEDDLE_FORTRAN}" "-DCUDA_PROGRAM=${CMAKE_CURRENT_BINARY_DIR}/backends/simt/programs/with_driver")
heddle_add_consumer_test(subproject.add_subdirectory subproject -DWAY=add_subdirectory)
find_package(Git QUIET)
if(Git_FOUND OR DEFINED ENV{CI})
  heddle_add_consumer_test(subproject.FetchContent subproject -DWAY=FetchContent)
endif()

# The examples are compiled here too, for the sake of the compiler's warnings and the linter.
add_library(heddle_examples OBJECT ../examples/heat/heat.cpp $<$<BOOL:${Eigen3_FOUND}>:../examples/eigen/convection.cpp>)
target_link_libraries(heddle_examples PRIVATE heddle_internal heddle_core $<TARGET_NAME_IF_EXISTS:Eigen3::Eigen>)
heddle_compile_quickly(heddle_examples)
