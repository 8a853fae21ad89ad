# The emulator's tests. The first program runs PTX in its own process and needs no CUDA toolkit; the second starts CUDA
# programs under the preloaded library.

add_executable(heddle_simt_ptx_tests
  rig.cpp devices_test.cpp parser_test.cpp integer_test.cpp real_test.cpp memory_test.cpp divergence_test.cpp
  scheduling_test.cpp cache_test.cpp device_file_test.cpp mic_test.cpp)
target_link_libraries(heddle_simt_ptx_tests PRIVATE heddle_internal heddle_catch_main heddle_simt_executor
                      heddle_simt_inspect heddle_simt_observers heddle_device_file)
# Optimizing would take longer than it saves, and could move the host's arithmetic across a change of rounding mode.
target_compile_options(heddle_simt_ptx_tests PRIVATE -O0 -ffp-contract=off)
heddle_compile_together(heddle_simt_ptx_tests 5)
add_test(NAME simt.ptx COMMAND heddle_simt_ptx_tests)

find_program(HEDDLE_NVCC nvcc HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH PATHS /usr/local/cuda PATH_SUFFIXES bin
             DOC "The CUDA compiler for the emulator's test programs")
set(HEDDLE_SIMT_TEST_ARCHITECTURE 90 CACHE STRING "The architecture that the emulator's test programs are compiled for")
set(nvcc ${HEDDLE_NVCC} -std=c++17 -Wno-deprecated-gpu-targets)
if(CMAKE_CUDA_HOST_COMPILER)
  list(APPEND nvcc -ccbin ${CMAKE_CUDA_HOST_COMPILER})
endif()
set(sources ${CMAKE_CURRENT_SOURCE_DIR}/programs)
set(built ${CMAKE_CURRENT_BINARY_DIR}/programs)
file(MAKE_DIRECTORY ${built})

set(obstacle "")
if(NOT HEDDLE_NVCC)
  set(obstacle "nvcc was not found")
else()
  # Preprocessing is enough to learn that the toolkit lacks the architecture or CUB, or refuses the host compiler.
  execute_process(COMMAND ${nvcc} -arch=sm_${HEDDLE_SIMT_TEST_ARCHITECTURE} -include cub/version.cuh
                          -E ${sources}/linked_part.cu
                  RESULT_VARIABLE failed OUTPUT_QUIET ERROR_VARIABLE complaint)
  if(failed)
    string(REGEX REPLACE "[\n;]+" " " obstacle "${HEDDLE_NVCC} does not work here: ${complaint}")
  endif()
endif()
if(obstacle)
  message(STATUS "The emulator's tests with CUDA programs will be skipped: ${obstacle}")
  add_test(NAME simt.programs COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: ${obstacle}")
  set_tests_properties(simt.programs PROPERTIES SKIP_REGULAR_EXPRESSION "SKIPPED")
  return()
endif()

set(architecture -arch=sm_${HEDDLE_SIMT_TEST_ARCHITECTURE})
execute_process(COMMAND ${HEDDLE_NVCC} --help OUTPUT_VARIABLE options)
if(options MATCHES "--no-compress")
  set(uncompressed --no-compress)
else()
  set(uncompressed -Xfatbin -compress=false)
endif()
set(traceable ${architecture} ${uncompressed} -cudart shared)

function(add_cuda_program name)
  cmake_parse_arguments(PARSE_ARGV 1 program "" "" "SOURCES;FLAGS;DEPENDS")
  list(TRANSFORM program_SOURCES PREPEND ${sources}/)
  add_custom_command(OUTPUT ${built}/${name}
    COMMAND ${nvcc} ${program_SOURCES} -o ${built}/${name} ${program_FLAGS}
    DEPENDS ${program_SOURCES} ${sources}/cases.cuh ${program_DEPENDS}
    COMMENT "Building CUDA program ${name}"
    VERBATIM)
  set(programs ${programs} ${built}/${name} PARENT_SCOPE)
endfunction()

add_cuda_program(spmv_benchmark SOURCES spmv_benchmark.cu FLAGS ${traceable} -O2 -ldl)
set(library_folder $<TARGET_FILE_DIR:heddle_simt>)
add_custom_target(heddle_simt_benchmark
  COMMAND ${CMAKE_COMMAND} -E env LD_PRELOAD=$<TARGET_FILE:heddle_simt> LD_LIBRARY_PATH=${library_folder} ${built}/spmv_benchmark
  DEPENDS ${built}/spmv_benchmark heddle_simt
  USES_TERMINAL)

set(programs "")
add_cuda_program(libraries SOURCES libraries.cu FLAGS ${traceable} -lineinfo)
add_cuda_program(language SOURCES language.cu FLAGS ${traceable})
add_cuda_program(language_debug SOURCES language.cu FLAGS ${traceable} -G -Xptxas --suppress-stack-size-warning)
add_cuda_program(runtime SOURCES runtime.cu FLAGS ${traceable} --default-stream per-thread -ldl -lpthread)
add_cuda_program(textures SOURCES textures.cu FLAGS ${traceable} -ldl)
add_cuda_program(faults SOURCES faults.cu FLAGS ${traceable} -lineinfo -ldl)
add_cuda_program(counted SOURCES counted.cu FLAGS ${traceable} -ldl)
add_cuda_program(bottlenecks SOURCES bottlenecks.cu FLAGS ${traceable} -lineinfo -ldl)
add_cuda_program(modelled SOURCES modelled.cu FLAGS ${traceable} -ldl)
add_cuda_program(mic SOURCES mic.cu FLAGS ${traceable} -lineinfo -ldl)
add_cuda_program(linked SOURCES linked.cu linked_part.cu FLAGS ${traceable} -rdc=true)
add_cuda_program(with_driver SOURCES plain.cu DEPENDS heddle_simt
                 FLAGS ${traceable} -Xlinker --no-as-needed -L${library_folder} -l:libcuda.so.1)
add_cuda_program(static_runtime SOURCES plain.cu FLAGS ${architecture} ${uncompressed} -cudart static)
add_cuda_program(compressed SOURCES plain.cu FLAGS ${architecture} -Xfatbin -compress-all -cudart shared)
add_cuda_program(without_ptx SOURCES plain.cu FLAGS ${uncompressed} -cudart shared
                 -gencode arch=compute_${HEDDLE_SIMT_TEST_ARCHITECTURE},code=sm_${HEDDLE_SIMT_TEST_ARCHITECTURE})
add_custom_target(heddle_simt_test_programs DEPENDS ${programs})

add_executable(heddle_simt_program_tests programs_test.cpp model_test.cpp mic_programs_test.cpp)
target_link_libraries(heddle_simt_program_tests PRIVATE heddle_internal heddle_catch_main heddle_simt_inspect
                      heddle_gpu_verdict heddle_profile nlohmann_json::nlohmann_json)
heddle_compile_together(heddle_simt_program_tests)
heddle_compile_quickly(heddle_simt_program_tests)
target_compile_definitions(heddle_simt_program_tests PRIVATE
  HEDDLE_SIMT_LIBRARY="$<TARGET_FILE:heddle_simt>" HEDDLE_SIMT_PROGRAMS="${built}" HEDDLE_SIMT_SOURCES="${sources}"
  HEDDLE_SIMT_TEST_ARCHITECTURE=${HEDDLE_SIMT_TEST_ARCHITECTURE})
add_dependencies(heddle_simt_program_tests heddle_simt heddle_simt_test_programs)
add_test(NAME simt.programs COMMAND heddle_simt_program_tests "~[model]")
add_test(NAME simt.model COMMAND heddle_simt_program_tests "[model]")
heddle_preload_sanitizer(simt.programs simt.model)
