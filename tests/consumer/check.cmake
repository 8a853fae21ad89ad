# Installs BUILD, moves the installed tree, and uses it: from another project, and through its command.
function(expect pattern)
  execute_process(COMMAND ${ARGN} RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(NOT status EQUAL 0 OR NOT output MATCHES "${pattern}")
    message(FATAL_ERROR "${ARGN}\nended with ${status}, and should have printed '${pattern}':\n${output}")
  endif()
endfunction()

set(work "${BUILD}/tests/installed")
set(matrix "${CMAKE_CURRENT_LIST_DIR}/../data/line.mtx")
file(REMOVE_RECURSE "${work}")
expect("HeddleConfig" "${CMAKE_COMMAND}" --install "${BUILD}" --prefix "${work}/first")
file(RENAME "${work}/first" "${work}/prefix")

expect("Generating done" "${CMAKE_COMMAND}" -S "${CMAKE_CURRENT_LIST_DIR}" -B "${work}/build" -G "${GENERATOR}"
       "-DCMAKE_PREFIX_PATH=${work}/prefix" "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DCMAKE_CXX_FLAGS=${FLAGS}")
expect("consumer" "${CMAKE_COMMAND}" --build "${work}/build")
expect("y = -1 -2 7" "${work}/build/consumer" "${matrix}")

unset(ENV{HEDDLE_BUILDER})
expect("\"verified\": true" "${work}/prefix/bin/heddle" run spmv "${matrix}" --repeat 1 --json)
