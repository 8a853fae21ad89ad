heddle_add_library(tiling wavefront/tiling/schedule.cpp wavefront/tiling/tile.cpp wavefront/tiling/tile_model.cpp)
target_link_libraries(heddle_tiling PUBLIC heddle_core)
heddle_compile_together(heddle_tiling)

add_library(heddle_wavefront INTERFACE)
target_link_libraries(heddle_wavefront INTERFACE heddle_tiling $<TARGET_NAME_IF_EXISTS:heddle_sequences>)
target_link_libraries(heddle_all_kernels INTERFACE heddle_tiling)
