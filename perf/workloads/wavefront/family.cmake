# What the workloads on pairs of sequences and their benchmark share.
add_library(heddle_sequence_workloads STATIC workloads/wavefront/pairs/progress.cpp
            workloads/wavefront/pairs/sequence_input.cpp workloads/wavefront/pairs/verify.cpp)
target_link_libraries(heddle_sequence_workloads PUBLIC heddle_profile heddle_readers)
heddle_compile_together(heddle_sequence_workloads)

target_sources(heddle-wavefront PRIVATE workloads/wavefront/pairs/comparison.cpp)
target_link_libraries(heddle-wavefront PRIVATE heddle_sequence_workloads)
include(workloads/wavefront/loops/loops.cmake)
