heddle_add_library(backends host_machine.cpp host_threads.cpp)
target_link_libraries(heddle_backends PUBLIC Kokkos::kokkos Kokkos::kokkoskernels)
if(HEDDLE_DEVICE_ONLY)
  target_compile_definitions(heddle_backends PUBLIC HEDDLE_DEVICE_ONLY)
endif()

if(HEDDLE_BUILD_COMMAND AND NOT HEDDLE_DEVICE_ONLY)
  add_subdirectory(simt)
endif()
