# What the workload and its benchmark share.
add_library(heddle_gnn_workloads STATIC workloads/gnn/network/network.cpp workloads/gnn/network/reference.cpp)
target_link_libraries(heddle_gnn_workloads PUBLIC heddle_gnn_readers heddle_graph_workloads)
heddle_compile_together(heddle_gnn_workloads)

target_link_libraries(heddle-gnn PRIVATE heddle_gnn_workloads)
# The workload only plans, calls and reports; the kernels and the verifier are compiled apart.
heddle_compile_quickly(heddle-gnn)
