# What the scripts that use Heddle as another project would have in common. They work in a folder outside the checkout.
cmake_minimum_required(VERSION 3.21)
file(REAL_PATH "${CMAKE_CURRENT_LIST_DIR}/../.." checkout)
execute_process(COMMAND mktemp -d OUTPUT_VARIABLE work OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
unset(ENV{HEDDLE_BUILDER})

function(fail reason)
  file(REMOVE_RECURSE "${work}")
  message(FATAL_ERROR "${reason}")
endfunction()

function(expect pattern)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY "${work}" RESULT_VARIABLE status OUTPUT_VARIABLE output
                  ERROR_VARIABLE output)
  if(NOT status EQUAL 0 OR NOT output MATCHES "${pattern}")
    fail("${ARGN}\nended with ${status}, and should have printed '${pattern}':\n${output}")
  endif()
endfunction()

# Copies a project of the checkout, and builds one of its programs in work/NAME/build.
function(build_project folder program)
  cmake_path(GET folder FILENAME name)
  file(COPY "${checkout}/${folder}" DESTINATION "${work}")
  expect("Generating done" "${CMAKE_COMMAND}" -S ${name} -B ${name}/build -G "${GENERATOR}"
         "-DCMAKE_CXX_COMPILER=${COMPILER}" "-DCMAKE_CXX_FLAGS=${FLAGS}" ${ARGN})
  expect("${program}" "${CMAKE_COMMAND}" --build ${name}/build --target ${program})
endfunction()

# Packs BUILD with CPack, and unpacks the archive as work/prefix.
function(unpack_archive)
  cmake_path(REPLACE_FILENAME CMAKE_COMMAND cpack OUTPUT_VARIABLE cpack)
  expect("generated" "${cpack}" --config "${BUILD}/CPackConfig.cmake" -B archive -G TGZ -D CPACK_PACKAGE_FILE_NAME=prefix)
  file(ARCHIVE_EXTRACT INPUT "${work}/archive/prefix.tar.gz" DESTINATION "${work}")
  file(REMOVE_RECURSE "${work}/archive")
endfunction()
