# Finds what the chosen parts need, and installs nothing: that is the launcher's job.

set(CMAKE_CXX_EXTENSIONS OFF) # Kokkos insists

# No version is asked of find_package, since Kokkos accepts only its own major version.
if(NOT TARGET Kokkos::kokkos)
  find_package(Kokkos REQUIRED)
  if(Kokkos_VERSION VERSION_LESS 3.4)
    message(FATAL_ERROR "Heddle needs Kokkos 3.4 or later, and found ${Kokkos_VERSION} in ${Kokkos_DIR}")
  endif()
endif()
if(NOT TARGET Kokkos::kokkoskernels)
  find_package(KokkosKernels REQUIRED)
endif()

if("CUDA" IN_LIST Kokkos_DEVICES)
  set(HEDDLE_BUILD_KIND cuda)
else()
  set(HEDDLE_BUILD_KIND host)
  if(HEDDLE_DEVICE_ONLY)
    message(FATAL_ERROR "This is a GPU build, but the Kokkos in ${Kokkos_DIR} has no CUDA")
  endif()
endif()

# Heddle calls MPI's C interface only. A parent project keeps its own say in whether the C++ one is there.
if(HEDDLE_USE_MPI)
  if(PROJECT_IS_TOP_LEVEL)
    set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's C++ bindings")
  endif()
  if(HEDDLE_USE_MPI STREQUAL AUTO)
    find_package(MPI QUIET COMPONENTS CXX)
  else()
    find_package(MPI REQUIRED COMPONENTS CXX)
  endif()
endif()

if(HEDDLE_BUILD_READERS)
  find_package(LibArchive REQUIRED)
  find_package(ZLIB REQUIRED)
  find_path(FastFloat_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
  find_package(nlohmann_json REQUIRED)
endif()

if(HEDDLE_BUILD_COMMAND)
  find_package(CLI11 REQUIRED)
  find_package(fmt REQUIRED)
endif()
