# The programs. Each is one folder of tools/, and they share tools/common/.

file(GLOB common_sources CONFIGURE_DEPENDS tools/common/*.c)
add_library(nanopt_common STATIC ${common_sources})
target_include_directories(nanopt_common PUBLIC tools)
target_compile_definitions(nanopt_common PUBLIC _GNU_SOURCE)
target_link_libraries(nanopt_common PUBLIC nanopt_core)

add_custom_target(nanopt_tools)
foreach(tool nanopt nanopt-cc)
  file(GLOB sources CONFIGURE_DEPENDS tools/${tool}/*.c)
  add_executable(${tool} ${sources})
  target_link_libraries(${tool} PRIVATE nanopt_common)
  add_dependencies(nanopt_tools ${tool})
endforeach()

# The driver compiles C++ when its name says so.
file(CREATE_LINK nanopt-cc ${PROJECT_BINARY_DIR}/nanopt-c++ SYMBOLIC)
