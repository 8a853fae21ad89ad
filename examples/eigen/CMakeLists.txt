cmake_minimum_required(VERSION 3.21)
project(EigenOperator LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF) # as Kokkos asks

find_package(Heddle REQUIRED COMPONENTS sparse)
find_package(Eigen3 REQUIRED NO_MODULE)

add_executable(convection convection.cpp)
target_link_libraries(convection PRIVATE Heddle::sparse Eigen3::Eigen)
