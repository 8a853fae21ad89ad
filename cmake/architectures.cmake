# The processor and the card that the build is for. Neither is read from the building machine unless `native` asks.

# Where a site's Kokkos was built for a processor, its headers count on that one.
set(kokkos_flags "")
foreach(target Kokkos::kokkos Kokkos::kokkoscore)
  if(TARGET ${target})
    get_target_property(flags ${target} INTERFACE_COMPILE_OPTIONS)
    string(APPEND kokkos_flags "${flags};")
  endif()
endforeach()
if(kokkos_flags MATCHES "-m(arch|cpu)=([-+._a-zA-Z0-9]+)")
  if(HEDDLE_CPU_ARCH AND NOT HEDDLE_CPU_ARCH STREQUAL native AND NOT HEDDLE_CPU_ARCH STREQUAL CMAKE_MATCH_2)
    message(WARNING "Kokkos was built with ${CMAKE_MATCH_0}, which stands in place of HEDDLE_CPU_ARCH=${HEDDLE_CPU_ARCH}")
  endif()
elseif(HEDDLE_CPU_ARCH AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(ppc|powerpc)")
  target_compile_options(heddle_internal INTERFACE -mcpu=${HEDDLE_CPU_ARCH})
elseif(HEDDLE_CPU_ARCH)
  target_compile_options(heddle_internal INTERFACE -march=${HEDDLE_CPU_ARCH})
endif()

# For what Valgrind runs as part of a user's program.
function(heddle_compile_for_valgrind target)
  if(HEDDLE_BUILD_KIND STREQUAL host AND CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    target_compile_options(${target} PRIVATE -mno-avx512f)
  endif()
endfunction()

string(TOUPPER "${HEDDLE_GPU_ARCH}" card)
if(card AND NOT card IN_LIST Kokkos_ARCH)
  message(FATAL_ERROR "This build is for ${card}, and the Kokkos in ${Kokkos_DIR} is for '${Kokkos_ARCH}'. Put the right "
                      "Kokkos first on CMAKE_PREFIX_PATH, or name its card in HEDDLE_GPU_ARCH.")
endif()
