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

if(HEDDLE_BUILD_READERS)
  find_package(LibArchive REQUIRED)
  find_package(ZLIB REQUIRED)
  find_path(FastFloat_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
endif()

if(HEDDLE_BUILD_COMMAND)
  find_package(CLI11 REQUIRED)
  find_package(fmt REQUIRED)
  find_package(nlohmann_json REQUIRED)
endif()
