heddle_add_library(solver sparse/solver/cg.cpp sparse/solver/folded.cpp sparse/solver/recurrence.cpp
                   sparse/solver/stencil.cpp sparse/solver/sweep.cpp sparse/solver/swept_matrix.cpp
                   sparse/solver/tile_order.cpp)
target_link_libraries(heddle_solver PUBLIC heddle_sparse)
heddle_compile_together(heddle_solver)

heddle_add_library(c sparse/bindings/heddle_c.cpp)
target_link_libraries(heddle_c PUBLIC heddle_solver)
target_compile_options(heddle_c PRIVATE -O1) # it only checks and copies

target_link_libraries(heddle_all_kernels INTERFACE heddle_solver heddle_c)
