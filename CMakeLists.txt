cmake_minimum_required(VERSION 3.25)
project(millrace VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Keeps copies of PostgreSQL and MySQL tables exact and current")

option(MILLRACE_TESTS "Build the tests" ON)
option(MILLRACE_WERROR "Treat warnings as errors" ON)
set(MILLRACE_SANITIZERS "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

include(cmake/Toolchain.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Lake.cmake)
include(cmake/Embed.cmake)
include(cmake/Folders.cmake)

add_subdirectory(src)
add_subdirectory(packaging)
if(MILLRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
