target_sources(heddle_program PRIVATE cli/ranks.cpp)
