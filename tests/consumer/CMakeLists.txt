cmake_minimum_required(VERSION 3.21)
project(HeddleConsumer LANGUAGES CXX)

find_package(Heddle 0.1 REQUIRED COMPONENTS heddle readers)
add_executable(consumer main.cpp)
target_link_libraries(consumer PRIVATE Heddle::heddle Heddle::readers)

# Each header that users include must compile alone.
foreach(header algorithms/gnn/gnn algorithms/sparse/cg algorithms/sparse/spmv algorithms/wavefront/sequences
               algorithms/wavefront/wavefront core/crs_matrix core/csr_matrix core/error core/generators/generate
               core/io/matrix_market core/io/writers)
  string(MAKE_C_IDENTIFIER ${header} name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "#include <heddle/${header}.hpp>\n")
  target_sources(consumer PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp")
endforeach()
