# The model and the schedule have no kernels, and are all that a user's own wavefront needs.
heddle_add_library(tiling wavefront/tiling/calibration.cpp wavefront/tiling/choice.cpp wavefront/tiling/schedule.cpp
                   wavefront/tiling/tile.cpp wavefront/tiling/tile_model.cpp)
target_link_libraries(heddle_tiling PUBLIC heddle_core)
heddle_compile_together(heddle_tiling)

heddle_add_library(wavefront wavefront/examples/examples.cpp)
target_link_libraries(heddle_wavefront PUBLIC heddle_tiling heddle_sequences)
target_link_libraries(heddle_all_kernels INTERFACE heddle_wavefront)
