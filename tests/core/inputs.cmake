# The readers, generators and verifiers of sequences and of graph neural networks.
if(NOT HEDDLE_DEVICE_ONLY)
  heddle_add_tests(test_inputs core/test_features.cpp core/test_gnn_models.cpp core/test_sequence_input.cpp
                   perf/test_gnn_reference.cpp perf/test_sequence_verifier.cpp)
  target_link_libraries(test_inputs PRIVATE heddle_kokkos_main heddle_gnn_workloads heddle_sequence_workloads)
  heddle_add_threaded_test(inputs 3 ${HEDDLE_TEST_RUNNER} $<TARGET_FILE:test_inputs>)
endif()

if(HEDDLE_BUILD_KIND STREQUAL host)
  heddle_add_tests(test_input_commands perf/test_input_commands.cpp)
  target_link_libraries(test_input_commands PRIVATE heddle_catch_main heddle_profile nlohmann_json::nlohmann_json)
  target_compile_definitions(test_input_commands PRIVATE HEDDLE_PROGRAM="$<TARGET_FILE:heddle_program>"
                             $<$<BOOL:${HEDDLE_BUILD_BENCH}>:HEDDLE_HAS_BENCH>)
  heddle_add_threaded_test(input_commands 2 test_input_commands)
endif()
