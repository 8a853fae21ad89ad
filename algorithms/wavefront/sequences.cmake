heddle_add_library(sequences wavefront/bits/compare.cpp wavefront/bits/engine.cpp wavefront/bits/sweeper.cpp
                   wavefront/sequences.cpp wavefront/sequence_batches.cpp)
target_link_libraries(heddle_sequences PUBLIC heddle_tiling)
heddle_compile_together(heddle_sequences 4) # a program that has no batches does not link them
target_link_libraries(heddle_all_kernels INTERFACE heddle_sequences)
