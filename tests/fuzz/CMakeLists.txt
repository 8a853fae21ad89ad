# libFuzzer programs, for the fuzz preset, whose flags instrument the libraries. docs/fuzzing.md says how to run them.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL Clang OR HEDDLE_DEVICE_ONLY)
  message(FATAL_ERROR "HEDDLE_BUILD_FUZZERS needs a host build with Clang")
endif()

add_custom_target(fuzzers)
function(heddle_add_fuzzer name)
  add_executable(fuzz_${name} driver.cpp ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE heddle_internal ${ARGN})
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  add_dependencies(fuzzers fuzz_${name})
endfunction()

heddle_add_fuzzer(readers heddle_gnn_readers)
target_sources(fuzz_readers PRIVATE ../../core/io/partition.cpp) # which otherwise only a build with MPI has
target_include_directories(fuzz_readers SYSTEM PRIVATE "${FastFloat_INCLUDE_DIR}")
target_link_options(fuzz_readers PRIVATE LINKER:--wrap=_ZN6heddle6detail17host_memory_bytesEv)
heddle_add_fuzzer(simt heddle_simt_executor heddle_simt_inspect)
heddle_add_fuzzer(tools heddle_cpu_mic heddle_device_file heddle_external_tools)
heddle_add_fuzzer(profiles heddle_exports heddle_report)
