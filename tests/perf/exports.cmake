# The files that the command writes are read back by programs that share no code with it: Python's parsers and Chromium.
if(HEDDLE_BUILD_KIND STREQUAL cuda)
  return()
endif()

find_package(Python3 REQUIRED COMPONENTS Interpreter)

function(heddle_add_export_test name python)
  add_test(NAME exports.${name} COMMAND "${python}" -B test_${name}.py WORKING_DIRECTORY "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports")
  set_tests_properties(exports.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT
                       "HEDDLE_PROGRAM=$<TARGET_FILE:heddle_program>;HEDDLE_SOURCE=${PROJECT_SOURCE_DIR};HEDDLE_CMAKE=${CMAKE_COMMAND}")
endfunction()

heddle_add_export_test(files "${Python3_EXECUTABLE}")
heddle_add_export_test(mic "${Python3_EXECUTABLE}")

# Debian's Selenium is for Debian's Python, which need not be the first on the PATH.
find_program(HEDDLE_SELENIUM_PYTHON python3 HINTS /usr/bin DOC "A Python that has Selenium, for the page's tests")
heddle_add_export_test(page "${HEDDLE_SELENIUM_PYTHON}")
