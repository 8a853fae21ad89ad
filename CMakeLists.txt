cmake_minimum_required(VERSION 3.21)
project(Heddle VERSION 0.1.0 DESCRIPTION "Irregular kernels, written once on Kokkos" LANGUAGES CXX)

include(CMakeDependentOption)
option(HEDDLE_BUILD_READERS "Build the file readers and writers (needs libarchive, zlib, fast_float and nlohmann-json)"
       ${PROJECT_IS_TOP_LEVEL})
cmake_dependent_option(HEDDLE_BUILD_COMMAND "Build the heddle command (needs CLI11 and fmt)"
                       ${PROJECT_IS_TOP_LEVEL} HEDDLE_BUILD_READERS OFF)
cmake_dependent_option(HEDDLE_BUILD_BENCH "Build the benchmarks, with the peers that are found" OFF HEDDLE_BUILD_COMMAND OFF)
cmake_dependent_option(HEDDLE_BUILD_TESTS "Build the tests (needs Catch2)" OFF HEDDLE_BUILD_COMMAND OFF)
option(HEDDLE_DEVICE_ONLY "In a CUDA build, compile the kernels for CUDA alone and leave out the host's programs" OFF)
option(HEDDLE_UNITY_BUILD "Compile source files in groups, which reads the Kokkos headers fewer times" ON)
option(HEDDLE_WARNINGS_AS_ERRORS "Treat compiler warnings as errors" OFF)
set(HEDDLE_USE_MPI AUTO CACHE STRING "Build the distributed product and solver: ON, OFF, or AUTO for where MPI is found")
set(HEDDLE_CPU_ARCH "" CACHE STRING "The processor to compile for, as in -march; empty leaves it to Kokkos and the compiler")
set(HEDDLE_GPU_ARCH "" CACHE STRING "The card that Kokkos must have been built for, such as VOLTA70; empty takes any")

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)
include(cmake/architectures.cmake)

add_subdirectory(backends)
add_subdirectory(core)
add_subdirectory(algorithms)
if(HEDDLE_BUILD_COMMAND)
  add_subdirectory(perf)
endif()
if(HEDDLE_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()

include(cmake/package.cmake)
