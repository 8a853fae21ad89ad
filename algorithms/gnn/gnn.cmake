heddle_add_library(gnn gnn/account.cpp gnn/choices.cpp gnn/gnn.cpp gnn/layout.cpp gnn/lists.cpp gnn/packed_runs.cpp
                   gnn/schedule.cpp gnn/vertex_order.cpp ../backends/dense_library.cpp)
target_link_libraries(heddle_gnn PUBLIC heddle_core PRIVATE ${CMAKE_DL_LIBS})
heddle_compile_together(heddle_gnn)
target_link_libraries(heddle_all_kernels INTERFACE heddle_gnn)

option(HEDDLE_USE_BLAS "Let GNN plans use BLAS if it is found, and cuBLAS if it is there at run time" ON)
if(HEDDLE_USE_BLAS)
  target_compile_definitions(heddle_gnn PRIVATE HEDDLE_USE_CUBLAS)
endif()
if(HEDDLE_USE_BLAS AND NOT HEDDLE_DEVICE_ONLY)
  set(BLA_SIZEOF_INTEGER 4)
  find_package(BLAS QUIET)
  if(BLAS_FOUND)
    # By path, so that a project that uses the installed package need not find it again.
    target_link_libraries(heddle_gnn PRIVATE ${BLAS_LINKER_FLAGS} ${BLAS_LIBRARIES})
    target_compile_definitions(heddle_gnn PRIVATE HEDDLE_HAS_BLAS)
  endif()
endif()
