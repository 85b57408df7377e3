cmake_minimum_required(VERSION 3.21)
project(nanopt VERSION 0.1.0 DESCRIPTION "A small, fast optimizer for LLVM IR" LANGUAGES C)

option(NANOPT_TESTS "Build the unit tests (needs cmocka)" OFF)
option(NANOPT_FUZZERS "Build the libFuzzer targets (needs clang)" OFF)
option(NANOPT_LTO "Optimize release builds across files (with GCC)" ON)
option(NANOPT_WERROR "Treat warnings as errors" OFF)
set(NANOPT_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, or Debug for assertions" FORCE)
endif()

include(cmake/Compiler.cmake)
include(cmake/Core.cmake)
include(cmake/Tools.cmake)
include(cmake/Tests.cmake)
