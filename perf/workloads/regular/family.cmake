# These kernels are yardsticks for the studies, and no part of the library.
add_library(heddle_regular INTERFACE)
if(HEDDLE_BUILD_KIND STREQUAL cuda)
  target_compile_options(heddle-regular PRIVATE -lineinfo) # for the hot lines of a profile
endif()
