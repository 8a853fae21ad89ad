# The solver benchmark's worker, with the peers that the SpMV benchmark has found.
heddle_add_worker(solver-bench solver/solver_bench.cpp)
target_link_libraries(heddle-solver-bench PRIVATE heddle_contest heddle_solver)

function(heddle_add_solver_peer name)
  add_library(heddle_peer_${name}_cg STATIC solver/${name}_cg.cpp)
  target_link_libraries(heddle_peer_${name}_cg PRIVATE heddle_internal OpenMP::OpenMP_CXX ${ARGN})
  string(TOUPPER ${name} upper)
  target_compile_definitions(heddle-solver-bench PRIVATE HEDDLE_HAS_${upper})
  target_link_libraries(heddle-solver-bench PRIVATE heddle_peer_${name}_cg)
endfunction()

if(TARGET heddle_peer_eigen)
  heddle_add_solver_peer(eigen Eigen3::Eigen)
  # GCC 12 mistakes its own AVX-512 intrinsics, which Eigen uses, for reads of unset values.
  target_compile_options(heddle_peer_eigen_cg PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
endif()
if(TARGET heddle_peer_mkl)
  heddle_add_solver_peer(mkl "${mkl_library}")
  target_include_directories(heddle_peer_mkl_cg SYSTEM PRIVATE "${mkl_include}")
endif()
