# What all of Heddle's targets have in common.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

# Kokkos::kokkos raises the standard where it needs more.
if(NOT CMAKE_CXX_STANDARD)
  set(CMAKE_CXX_STANDARD 17)
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

# Headers are included as "heddle/core/...", in the tree as they are once installed.
set(HEDDLE_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")
file(MAKE_DIRECTORY "${HEDDLE_INCLUDE_DIR}/heddle")
foreach(folder algorithms backends core perf tests)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${HEDDLE_INCLUDE_DIR}/heddle/${folder}" SYMBOLIC)
endforeach()

add_library(heddle_internal INTERFACE)
target_include_directories(heddle_internal INTERFACE "${HEDDLE_INCLUDE_DIR}")
target_compile_options(heddle_internal INTERFACE -Wall -Wextra)
if(HEDDLE_BUILD_KIND STREQUAL host)
  # The code that nvcc generates for the host sets these off.
  target_compile_options(heddle_internal INTERFACE -Wpedantic -Wshadow)
endif()
if(HEDDLE_WARNINGS_AS_ERRORS)
  target_compile_options(heddle_internal INTERFACE -Werror)
endif()

# A library that is installed, and known to users as Heddle::<name>.
function(heddle_add_library name)
  add_library(heddle_${name} STATIC ${ARGN})
  add_library(Heddle::${name} ALIAS heddle_${name})
  set_target_properties(heddle_${name} PROPERTIES EXPORT_NAME ${name})
  target_compile_features(heddle_${name} PUBLIC cxx_std_17)
  target_include_directories(heddle_${name} PUBLIC "$<BUILD_INTERFACE:${HEDDLE_INCLUDE_DIR}>"
                                                   "$<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>")
  target_link_libraries(heddle_${name} PRIVATE "$<BUILD_INTERFACE:heddle_internal>")
  if(HEDDLE_BUILD_KIND STREQUAL cuda)
    target_compile_options(heddle_${name} PRIVATE -lineinfo) # for the hot lines of a profile
  endif()
  install(TARGETS heddle_${name} EXPORT HeddleTargets)
  set_property(GLOBAL APPEND PROPERTY HEDDLE_COMPONENTS ${name})
endfunction()

# Compiles a target's sources in groups of the given size, or all at once.
function(heddle_compile_together target)
  list(APPEND ARGN 0)
  list(GET ARGN 0 size)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${HEDDLE_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE ${size})
endfunction()

# For code whose speed no one can notice, and whose libraries take the optimizer most of a minute.
function(heddle_compile_quickly target)
  target_compile_options(${target} PRIVATE -O0)
endfunction()

# Includes each .cmake file of the folders. Such a file declares the targets of one part, with paths from the folder of
# the CMakeLists.txt that calls this.
macro(heddle_include_parts)
  foreach(parts_folder ${ARGN})
    file(GLOB part_files CONFIGURE_DEPENDS ${parts_folder}/*.cmake)
    foreach(part_file IN LISTS part_files)
      include("${part_file}")
    endforeach()
  endforeach()
endmacro()
