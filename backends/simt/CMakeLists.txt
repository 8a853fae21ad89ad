# The emulator, in parts. perf/collect/simt adds the observers and links them into the library that is preloaded.

# heddle_simt_options: what every file of that library is compiled with.
add_library(heddle_simt_options INTERFACE)
target_compile_features(heddle_simt_options INTERFACE cxx_std_17)
# Registers and device memory are read as whichever type an instruction names, and results must be IEEE's whatever
# flags the rest of the build has. An unoptimized interpreter is too slow to run even the tests.
target_compile_options(heddle_simt_options INTERFACE
  -O3 -fno-strict-aliasing -fno-fast-math -ffp-contract=off -fno-math-errno -fvisibility=hidden -fvisibility-inlines-hidden
  # Clang reports each loop that it may vectorize but cannot, which depends on the target.
  $<$<CXX_COMPILER_ID:Clang,IntelLLVM>:-Wno-pass-failed>)

function(heddle_simt_part name kind)
  add_library(${name} ${kind} ${ARGN})
  set_target_properties(${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_link_libraries(${name} PRIVATE heddle_internal heddle_simt_options)
endfunction()

heddle_simt_part(heddle_simt_inspect STATIC inspect.cpp binary/elf.cpp binary/fat_binary.cpp)

heddle_simt_part(heddle_simt_executor STATIC
  footprint.cpp memory.cpp program.cpp
  ptx/lexer.cpp ptx/parser.cpp ptx/type.cpp
  decode/decoder.cpp decode/flow.cpp decode/registers.cpp decode/symbols.cpp
  execute/access.cpp execute/explain.cpp execute/fresh.cpp execute/launch.cpp execute/paths.cpp execute/scheduler.cpp
  execute/waiting.cpp execute/warp.cpp
  instructions/asynchronous.cpp instructions/atomic.cpp instructions/bits.cpp instructions/collective.cpp
  instructions/comparison.cpp instructions/control.cpp instructions/conversion.cpp instructions/integer.cpp
  instructions/lanes.cpp instructions/load_store.cpp instructions/move.cpp instructions/packed.cpp
  instructions/real.cpp instructions/rounding.cpp instructions/surface.cpp instructions/system_calls.cpp
  instructions/texture.cpp)

set(entry_points ${CMAKE_CURRENT_SOURCE_DIR}/runtime/entry_points.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${entry_points})
file(STRINGS ${entry_points} lines REGEX "^[^#]")
string(REPLACE " " ";" names "${lines}")
set(definitions "")
set(aliases "")
foreach(name IN LISTS names)
  if(name MATCHES "^(.*)_pt(ds|sz)$")
    string(APPEND aliases "${name} = ${CMAKE_MATCH_1};\n")
  else()
    string(APPEND definitions "REFUSED(${name})\n")
  endif()
endforeach()
configure_file(runtime/unsupported.cpp.in unsupported.cpp @ONLY)
file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/aliases.ld CONTENT "${aliases}")

# Objects rather than an archive, since nothing in the library calls the entry points.
heddle_simt_part(heddle_simt_runtime OBJECT
  runtime/copy_calls.cpp runtime/device_calls.cpp runtime/driver_calls.cpp runtime/host_access.cpp
  runtime/launch_calls.cpp runtime/memory_calls.cpp runtime/properties.cpp runtime/registration.cpp runtime/runtime.cpp
  runtime/stream_calls.cpp runtime/texture_calls.cpp ${CMAKE_CURRENT_BINARY_DIR}/unsupported.cpp)
find_package(Threads REQUIRED)
target_link_libraries(heddle_simt_runtime PUBLIC heddle_simt_executor heddle_simt_inspect ${CMAKE_DL_LIBS} ${CMAKE_THREAD_LIBS_INIT})
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/runtime/exports.map)
target_link_options(heddle_simt_runtime INTERFACE
  LINKER:--version-script=${exports} LINKER:-Bsymbolic ${CMAKE_CURRENT_BINARY_DIR}/aliases.ld)
set_property(TARGET heddle_simt_runtime PROPERTY INTERFACE_LINK_DEPENDS ${exports} ${CMAKE_CURRENT_BINARY_DIR}/aliases.ld)
