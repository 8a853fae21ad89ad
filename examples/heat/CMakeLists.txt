cmake_minimum_required(VERSION 3.21)
project(Heat LANGUAGES CXX)
set(CMAKE_CXX_EXTENSIONS OFF) # as Kokkos asks

# Three ways to get Heddle. A project needs only one.
set(HEDDLE_FOLDER "" CACHE PATH "A copy of Heddle's sources to build")
set(HEDDLE_GIT_URL "" CACHE STRING "A repository to fetch Heddle's sources from")
if(HEDDLE_FOLDER)
  add_subdirectory("${HEDDLE_FOLDER}" heddle EXCLUDE_FROM_ALL)
elseif(HEDDLE_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(Heddle GIT_REPOSITORY "${HEDDLE_GIT_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(Heddle)
else()
  find_package(Heddle REQUIRED COMPONENTS solver)
endif()

add_executable(heat heat.cpp)
target_link_libraries(heat PRIVATE Heddle::solver)
