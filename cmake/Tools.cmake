# The programs. Each is one folder of tools/.

add_custom_target(nanopt_tools)
foreach(tool nanopt nanopt-cc)
  file(GLOB sources CONFIGURE_DEPENDS tools/${tool}/*.c)
  if(sources)
    add_executable(${tool} ${sources})
    target_link_libraries(${tool} PRIVATE nanopt_core)
    add_dependencies(nanopt_tools ${tool})
  endif()
endforeach()
