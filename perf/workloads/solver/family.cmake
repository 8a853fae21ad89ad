# The workload only plans, calls and checks.
target_compile_options(heddle-solver PRIVATE -O1)
