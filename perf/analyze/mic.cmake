add_library(heddle_mic STATIC analyze/loops.cpp analyze/mic.cpp)
target_link_libraries(heddle_mic PUBLIC heddle_internal)
heddle_compile_together(heddle_mic)
