if(HEDDLE_BUILD_READERS)
  target_sources(heddle_readers PRIVATE io/complex_matrix_market.cpp)
endif()
