cmake_minimum_required(VERSION 3.16)
project(tally VERSION 1.0 LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
option(TALLY_WITH_TRACE "Build the tool that traces an all-reduce" OFF)

include(cmake/tally.cmake)
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})

add_subdirectory(operators)

add_executable(tally app/main.cc)
target_link_libraries(tally PRIVATE mean_op)

if(TALLY_WITH_TRACE)
  add_executable(trace operators/detail/trace.cc)
  target_link_libraries(trace PRIVATE ring)
endif()

enable_testing()
add_subdirectory(tests)

install(TARGETS tally)
install(DIRECTORY base operators DESTINATION include FILES_MATCHING PATTERN "*.h")
