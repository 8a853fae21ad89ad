# The distributed library, its readers and the command under mpiexec.
if(NOT TARGET heddle_distributed_readers OR NOT MPIEXEC_EXECUTABLE)
  return()
endif()

# On this machine alone, whoever the user is, with more ranks than cores, and without spinning.
function(heddle_add_mpi_test name)
  heddle_add_threaded_test(${name} 1 ${ARGN})
  set_property(
    TEST ${name} APPEND PROPERTY ENVIRONMENT OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe
    OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    OMPI_MCA_btl_vader_single_copy_mechanism=none OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_odls_base_sigkill_timeout=0
    ASAN_OPTIONS=detect_leaks=0) # Open MPI does not free all that it allocates
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

set(folder algorithms/sparse/distributed)
heddle_add_tests(test_distributed ${folder}/main.cpp ${folder}/test_plans.cpp)
target_link_libraries(test_distributed PRIVATE heddle_distributed_readers)
set(mpiexec "${MPIEXEC_EXECUTABLE}" ${MPIEXEC_NUMPROC_FLAG})

function(heddle_add_ranks_command_tests program)
  heddle_add_tests(test_ranks_command perf/test_ranks_command.cpp)
  target_link_libraries(test_ranks_command PRIVATE heddle_catch_main heddle_profile nlohmann_json::nlohmann_json)
  target_compile_definitions(
    test_ranks_command PRIVATE HEDDLE_PROGRAM="${program}" HEDDLE_WORKERS="$<TARGET_FILE_DIR:heddle-distributed>"
    HEDDLE_MPIEXEC="'${MPIEXEC_EXECUTABLE}'" HEDDLE_MPIEXEC_COUNT=" ${MPIEXEC_NUMPROC_FLAG} ")
  foreach(part IN LISTS ARGN)
    heddle_add_mpi_test(distributed.command_${part} test_ranks_command "[${part}]")
  endforeach()
endfunction()

if(HEDDLE_BUILD_KIND STREQUAL cuda)
  heddle_add_mpi_test(distributed.ranks_3 ${mpiexec} 3 ${HEDDLE_TEST_RUNNER} $<TARGET_FILE:test_distributed>)
  if(HEDDLE_TEST_RUNNER AND TARGET heddle-distributed)
    list(GET HEDDLE_TEST_RUNNER 0 program)
    heddle_add_ranks_command_tests("${program}" emulated)
  endif()
  return()
endif()

target_sources(test_distributed PRIVATE ${folder}/test_loading.cpp)
foreach(ranks 1 2 3 5)
  heddle_add_mpi_test(distributed.ranks_${ranks} ${mpiexec} ${ranks} $<TARGET_FILE:test_distributed>)
endforeach()
heddle_add_ranks_command_tests("$<TARGET_FILE:heddle_program>" answers profile errors launch)
