# libheddle_simt.so, to be preloaded, and beside it stand-ins for NVIDIA's libraries, for LD_LIBRARY_PATH.
include(GNUInstallDirs)

add_library(heddle_device_file STATIC device_file.cpp)
target_link_libraries(heddle_device_file PUBLIC heddle_internal PRIVATE nlohmann_json::nlohmann_json)
heddle_compile_quickly(heddle_device_file)

heddle_simt_part(heddle_simt_observers STATIC
  balance.cpp conflicts.cpp counter.cpp detail.cpp hot_lines.cpp source_lines.cpp
  mic/flow_graph.cpp mic/observer.cpp mic/thread_groups.cpp mic/trips.cpp
  model/costs.cpp model/hierarchy.cpp model/model.cpp model/recorder.cpp model/replay.cpp model/timing.cpp)
target_link_libraries(heddle_simt_observers PRIVATE heddle_mic heddle_simt_executor)
heddle_compile_together(heddle_simt_observers)

heddle_simt_part(heddle_simt SHARED kokkos_labels.cpp preload.cpp settings.cpp)
target_link_libraries(heddle_simt PRIVATE heddle_simt_runtime heddle_simt_observers heddle_device_file heddle_profile)
heddle_compile_together(heddle_simt)
set(folder ${PROJECT_BINARY_DIR}/lib/heddle)
set_target_properties(heddle_simt PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
install(TARGETS heddle_simt LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/heddle)

# They link to the library, so they are made after it, as part of the same target.
set(stand_in ${PROJECT_SOURCE_DIR}/backends/simt/runtime/stand_in.cpp)
foreach(name libcuda.so.1 libcudart.so.11.0 libcudart.so.12 libcudart.so.13)
  # A program asks for the runtime's symbols by a version that has the library's name.
  set(versions ${CMAKE_CURRENT_BINARY_DIR}/${name}.map)
  file(GENERATE OUTPUT ${versions} CONTENT "${name} { local: *; };\n")
  add_custom_command(TARGET heddle_simt POST_BUILD
    COMMAND ${CMAKE_CXX_COMPILER} -shared -fPIC -nostdlib ${stand_in} -o ${folder}/${name} -Wl,-soname,${name}
            -Wl,--version-script=${versions} -Wl,-rpath,$ORIGIN -Wl,--no-as-needed $<TARGET_FILE:heddle_simt>
    BYPRODUCTS ${folder}/${name}
    VERBATIM)
  install(PROGRAMS ${folder}/${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/heddle)
endforeach()
