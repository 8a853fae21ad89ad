target_sources(heddle_program PRIVATE cli/ranks.cpp cli/ranks_bench.cpp)
