cmake_minimum_required(VERSION 3.21)
project(Rod LANGUAGES Fortran CXX) # Heddle and Kokkos are C++ libraries
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(Heddle REQUIRED COMPONENTS c)

# The module comes as source, since each Fortran compiler has its own format for compiled ones.
add_executable(rod rod.f90 "${Heddle_FORTRAN_MODULE}")
target_link_libraries(rod PRIVATE Heddle::c)
