# Builds the heat example with Heddle as a part of it, by WAY: add_subdirectory or FetchContent. Only Kokkos and Kokkos
# Kernels can be found, as on a machine that has nothing else.
include("${CMAKE_CURRENT_LIST_DIR}/steps.cmake")

foreach(part CMakeLists.txt LICENSE algorithms backends cmake core)
  file(COPY "${checkout}/${part}" DESTINATION "${work}/heddle")
endforeach()
if(WAY STREQUAL FetchContent)
  set(git git -C heddle -c user.name=Heddle -c user.email=heddle@example.invalid -c commit.gpgsign=false)
  expect("" ${git} init --quiet)
  expect("" ${git} checkout --quiet -b main)
  expect("" ${git} add .)
  expect("" ${git} commit --quiet --message Sources)
  set(arguments "-DHEDDLE_GIT_URL=file://${work}/heddle")
else()
  set(arguments "-DHEDDLE_FOLDER=${work}/heddle")
endif()
foreach(package BLAS CLI11 Catch2 LibArchive MPI ZLIB fmt nlohmann_json)
  list(APPEND arguments -DCMAKE_DISABLE_FIND_PACKAGE_${package}=ON)
endforeach()

build_project(examples/heat heat "-DKokkos_DIR=${Kokkos_DIR}" "-DKokkosKernels_DIR=${KokkosKernels_DIR}" ${arguments})
expect("step 6.*slowest mode" heat/build/heat)
file(REMOVE_RECURSE "${work}")
