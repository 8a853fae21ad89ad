heddle_add_worker(gnn-bench gnn/bench.cpp)
target_link_libraries(heddle-gnn-bench PRIVATE heddle_contest heddle_gnn heddle_gnn_workloads)
heddle_compile_quickly(heddle-gnn-bench)
