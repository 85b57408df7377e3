cmake_minimum_required(VERSION 3.20)
project(nanopt VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra -Wconversion -Wenum-conversion -Wshadow)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
add_library(nanopt_core STATIC ${core_sources})
target_include_directories(nanopt_core PUBLIC src include)
target_link_libraries(nanopt_core PUBLIC mpfr gmp m)
