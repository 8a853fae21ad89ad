heddle_add_library(
  sparse
  sparse/blocked.cpp
  sparse/choose.cpp
  sparse/csr.cpp
  sparse/diagonal.cpp
  sparse/diagonal_layout.cpp
  sparse/general_product.cpp
  sparse/hybrid.cpp
  sparse/kokkos_kernels.cpp
  sparse/merge.cpp
  sparse/pattern.cpp
  sparse/slice_layout.cpp
  sparse/sliced.cpp
  sparse/spmv.cpp
  sparse/tiled.cpp
  sparse/transpose.cpp
  sparse/vectors.cpp)
target_link_libraries(heddle_sparse PUBLIC heddle_core)
heddle_compile_together(heddle_sparse 8)
target_link_libraries(heddle_all_kernels INTERFACE heddle_sparse)
