cmake_minimum_required(VERSION 4.4)
project(user C)
find_package(nanopt 0.1 REQUIRED)

foreach(library nanopt static)
  add_executable(with_${library} ${EXAMPLES}/optimize.c)
  target_link_libraries(with_${library} nanopt::${library})
endforeach()
