# Sequences, and the features and weights of graph neural networks.
target_sources(heddle_core PRIVATE host_features.cpp generators/generate_gnn.cpp generators/generate_sequence.cpp)

if(HEDDLE_BUILD_READERS)
  target_sources(heddle_readers PRIVATE io/read_sequence.cpp io/utf8.cpp)

  # Apart from Kokkos, so that nvcc never sees the JSON library.
  add_library(heddle_tensor_table OBJECT io/gnn/tensor_table.cpp)
  target_link_libraries(heddle_tensor_table PRIVATE heddle_internal nlohmann_json::nlohmann_json)
  heddle_compile_quickly(heddle_tensor_table)

  heddle_add_library(gnn_readers io/gnn/feature_table.cpp io/gnn/layer_names.cpp io/gnn/npy.cpp io/gnn/read_features.cpp
                     io/gnn/read_gnn_model.cpp io/gnn/safetensors.cpp io/gnn/stored_numbers.cpp
                     $<TARGET_OBJECTS:heddle_tensor_table>)
  target_include_directories(heddle_gnn_readers SYSTEM PRIVATE "${FastFloat_INCLUDE_DIR}")
  target_link_libraries(heddle_gnn_readers PUBLIC heddle_readers)
  heddle_compile_together(heddle_gnn_readers)
endif()
