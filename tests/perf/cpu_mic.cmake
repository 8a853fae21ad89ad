# MiC's CPU side, and the MiC study's reasoning.
if(HEDDLE_BUILD_KIND STREQUAL cuda)
  return()
endif()

heddle_add_tests(test_cpu_mic perf/test_cpu_mic.cpp perf/test_mic_study.cpp)
target_link_libraries(test_cpu_mic PRIVATE heddle_catch_main heddle_cpu_mic heddle_studies nlohmann_json::nlohmann_json)
target_compile_definitions(test_cpu_mic PRIVATE HEDDLE_PROGRAM="$<TARGET_FILE:heddle_program>"
                           HEDDLE_ASSEMBLER="${CMAKE_CXX_COMPILER}")
heddle_add_threaded_test(cpu_mic 2 test_cpu_mic)
