if(HEDDLE_BUILD_READERS)
  target_sources(heddle_readers PRIVATE io/matrix_market_stream.cpp)
endif()
