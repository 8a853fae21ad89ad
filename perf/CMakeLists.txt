# Profiles, clocks and messages, which need no Kokkos: the command must stay free of OpenMP, and nvcc of JSON.
add_library(heddle_profile STATIC collect/peak_memory.cpp collect/timing.cpp profile/activity_json.cpp
            profile/counts_json.cpp profile/ranks_json.cpp profile/study_json.cpp profile_json.cpp protocol.cpp)
target_link_libraries(heddle_profile PUBLIC heddle_internal PRIVATE nlohmann_json::nlohmann_json)
heddle_compile_together(heddle_profile)
heddle_compile_quickly(heddle_profile)

include(collect/collect.cmake)

if(NOT HEDDLE_WORKER_SUFFIX)
  set(HEDDLE_WORKER_SUFFIX ${HEDDLE_BUILD_KIND})
endif()

function(heddle_add_worker part)
  add_executable(heddle-${part} ${ARGN})
  target_link_libraries(heddle-${part} PRIVATE heddle_worker)
  set_target_properties(heddle-${part} PROPERTIES OUTPUT_NAME heddle-${part}-${HEDDLE_WORKER_SUFFIX}
                        RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/heddle")
  heddle_compile_together(heddle-${part})
  install(TARGETS heddle-${part} DESTINATION libexec/heddle COMPONENT workers)
endfunction()

include(workloads/common/common.cmake OPTIONAL)

# Each folder of workloads/ but common/ is a family with a worker of its own, linked to the library of the same name.
set(workload_families "")
file(GLOB folders CONFIGURE_DEPENDS LIST_DIRECTORIES ON RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/workloads" workloads/*)
list(FILTER folders EXCLUDE REGEX "\\.|^common$")
foreach(family IN LISTS folders)
  file(GLOB sources CONFIGURE_DEPENDS workloads/${family}/*.cpp)
  set(declarations "")
  set(calls "")
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    string(APPEND declarations "Workload ${name}_workload();\n")
    string(APPEND calls "${name}_workload(), ")
    string(REPLACE _ - typed ${name})
    string(APPEND workload_families "{\"${typed}\", \"${family}\"}, ")
  endforeach()
  configure_file(workloads/family.cpp.in ${family}_family.cpp @ONLY)
  heddle_add_worker(${family} ${sources} "${CMAKE_CURRENT_BINARY_DIR}/${family}_family.cpp")
  target_link_libraries(heddle-${family} PRIVATE heddle_serve heddle_${family})
  include(workloads/${family}/family.cmake OPTIONAL)
endforeach()

heddle_include_parts(distributed)

if(HEDDLE_BUILD_BENCH)
  add_subdirectory(peers)
endif()

if(HEDDLE_DEVICE_ONLY)
  return()
endif()

add_subdirectory(collect/simt)
heddle_include_parts(analyze report studies)

configure_file(cli/build_facts.hpp.in generated/build_facts.hpp @ONLY)
add_executable(heddle_program cli/arguments.cpp cli/bench.cpp cli/defaults.cpp cli/generate.cpp cli/list.cpp cli/main.cpp
               cli/outputs.cpp cli/process.cpp cli/profile.cpp cli/report.cpp cli/run.cpp cli/staged_file.cpp cli/study.cpp
               cli/trace.cpp cli/workers.cpp)
target_include_directories(heddle_program PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/generated")
heddle_include_parts(cli)
target_link_libraries(heddle_program PRIVATE heddle_device_file heddle_exports heddle_simt_inspect heddle_studies
                      CLI11::CLI11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_target_properties(heddle_program PROPERTIES OUTPUT_NAME heddle RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
heddle_compile_together(heddle_program)
heddle_compile_quickly(heddle_program)
set_source_files_properties(cli/arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
install(TARGETS heddle_program DESTINATION bin)
