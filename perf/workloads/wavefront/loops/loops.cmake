# The parts of the general wavefront's workloads that have no kernels.
add_library(heddle_loop_workloads STATIC workloads/wavefront/loops/loop.cpp workloads/wavefront/loops/sweep.cpp)
target_link_libraries(heddle_loop_workloads PUBLIC heddle_sequence_workloads heddle_worker heddle_tiling)
heddle_compile_together(heddle_loop_workloads)
heddle_compile_quickly(heddle_loop_workloads)
target_link_libraries(heddle-wavefront PRIVATE heddle_loop_workloads)
