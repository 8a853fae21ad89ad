# What the command needs to profile a user's program, and to run Callgrind and Nsight Compute.
add_library(heddle_tools MODULE collect/tools/library.cpp)
target_link_libraries(heddle_tools PRIVATE heddle_recorder)
target_link_options(heddle_tools PRIVATE "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/collect/tools/exports.map")
set_target_properties(heddle_tools PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib/heddle")
heddle_compile_for_valgrind(heddle_tools)
install(TARGETS heddle_tools LIBRARY DESTINATION "${CMAKE_INSTALL_LIBDIR}/heddle")

add_library(heddle_external_tools STATIC collect/callgrind.cpp collect/nsight.cpp)
target_link_libraries(heddle_external_tools PUBLIC heddle_recorder)
heddle_compile_together(heddle_external_tools)
heddle_compile_quickly(heddle_external_tools)

# MiC's CPU side. Without Zydis it is built all the same, and --mic on a CPU says what is missing.
add_library(heddle_cpu_mic STATIC collect/cpu_mic/characterize.cpp collect/cpu_mic/code_files.cpp
            collect/cpu_mic/dump_reader.cpp collect/cpu_mic/dumps.cpp collect/cpu_mic/machinery.cpp)
find_package(Threads REQUIRED)
target_link_libraries(heddle_cpu_mic PUBLIC heddle_mic Threads::Threads)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  find_package(zydis 4 CONFIG QUIET)
endif()
if(zydis_FOUND)
  target_sources(heddle_cpu_mic PRIVATE collect/cpu_mic/zydis_disassembler.cpp)
  target_link_libraries(heddle_cpu_mic PRIVATE Zydis::Zydis)
else()
  message(STATUS "No Zydis 4 for x86-64, so --mic will work under simt only")
  target_sources(heddle_cpu_mic PRIVATE collect/cpu_mic/no_disassembler.cpp)
endif()
heddle_compile_together(heddle_cpu_mic)
target_compile_options(heddle_cpu_mic PRIVATE -O1)

target_sources(heddle_program PRIVATE cli/counters.cpp cli/cpu_mic.cpp cli/profile_program.cpp)
target_link_libraries(heddle_program PRIVATE heddle_cpu_mic heddle_external_tools)

# The GPU check's comparison of simt with a card. It is named as a worker is, so that the launcher can build it alone.
add_executable(heddle-agreement gpu_check/agreement.cpp)
target_link_libraries(heddle-agreement PRIVATE heddle_report nlohmann_json::nlohmann_json)
set_target_properties(heddle-agreement PROPERTIES OUTPUT_NAME heddle-agreement-host
                      RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/libexec/heddle")
heddle_compile_quickly(heddle-agreement)
