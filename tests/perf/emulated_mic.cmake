# Runs this build's workers under simt, so only in a GPU build that has been given the command.
if(NOT HEDDLE_DEVICE_ONLY OR NOT HEDDLE_TEST_RUNNER)
  return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)
list(GET HEDDLE_TEST_RUNNER 0 program)
heddle_add_threaded_test(emulated_mic 2 "${Python3_EXECUTABLE}" -B "${CMAKE_CURRENT_LIST_DIR}/test_emulated_mic.py")
set_property(TEST emulated_mic APPEND PROPERTY ENVIRONMENT "HEDDLE_PROGRAM=${program}"
             "HEDDLE_WORKER_DIR=$<TARGET_FILE_DIR:heddle-sparse>")
