# The plain recurrences are most of the tests' time, so they are optimized.
add_library(heddle_plain_sequences STATIC algorithms/wavefront/plain_sequences.cpp)
target_link_libraries(heddle_plain_sequences PRIVATE heddle_internal)

heddle_add_tests(test_sequences algorithms/wavefront/test_sequences.cpp algorithms/wavefront/test_sequence_batches.cpp)
target_link_libraries(test_sequences PRIVATE heddle_kokkos_main heddle_sequences heddle_plain_sequences)
heddle_add_threaded_test(sequences 2 ${HEDDLE_TEST_RUNNER} $<TARGET_FILE:test_sequences>)
if(NOT HEDDLE_DEVICE_ONLY)
  heddle_add_threaded_test(sequences.one_thread 1 ${HEDDLE_TEST_RUNNER} $<TARGET_FILE:test_sequences> "[races]")
  heddle_add_threaded_test(sequences.five_threads 5 ${HEDDLE_TEST_RUNNER} $<TARGET_FILE:test_sequences> "[races]")
elseif(HEDDLE_TEST_RUNNER)
  list(GET HEDDLE_TEST_RUNNER 0 program)
  heddle_add_threaded_test(sequences.shuffled 2 "${program}" trace --quiet --device k40 --seed 7 -- $<TARGET_FILE:test_sequences> "[races]")
endif()
