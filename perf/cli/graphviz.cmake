target_sources(heddle_program PRIVATE cli/graphviz.cpp)
