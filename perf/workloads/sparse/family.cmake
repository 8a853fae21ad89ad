# Complex, transposed and multi-vector products. This code only plans, calls and checks.
add_library(heddle_general_spmv STATIC workloads/sparse/general/general.cpp workloads/sparse/general/host_product.cpp)
target_link_libraries(heddle_general_spmv PUBLIC heddle_serve heddle_sparse)
heddle_compile_together(heddle_general_spmv)
target_compile_options(heddle_general_spmv PRIVATE -O1)
target_link_libraries(heddle-sparse PRIVATE heddle_general_spmv)
