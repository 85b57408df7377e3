# libnanopt, as `nanopt::nanopt` (shared) and `nanopt::static`. Both export the public header's names alone.

add_library(nanopt_shared SHARED ${core_objects})
set_target_properties(nanopt_shared PROPERTIES EXPORT_NAME nanopt VERSION ${PROJECT_VERSION}
                                               SOVERSION ${PROJECT_VERSION_MAJOR})
target_link_libraries(nanopt_shared PRIVATE ${core_libraries})

# An archive has no hidden symbols, so they are made local, or they would clash with the user's names.
add_custom_command(
  OUTPUT sealed_core.o
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${merged_core} sealed_core.o
  DEPENDS ${merged_core}
  VERBATIM)
add_library(nanopt_static STATIC ${PROJECT_BINARY_DIR}/sealed_core.o)
set_target_properties(nanopt_static PROPERTIES EXPORT_NAME static)
target_link_libraries(nanopt_static INTERFACE "$<BUILD_INTERFACE:${core_libraries}>"
                                              "$<INSTALL_INTERFACE:mpfr;gmp;m>")

file(GLOB public_headers CONFIGURE_DEPENDS include/nanopt/*.h)
foreach(library nanopt_shared nanopt_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME nanopt LINKER_LANGUAGE C)
  target_sources(${library} INTERFACE FILE_SET HEADERS BASE_DIRS include FILES ${public_headers})
  add_dependencies(${library} nanopt_core)
  get_target_property(export_name ${library} EXPORT_NAME)
  add_library(nanopt::${export_name} ALIAS ${library})
endforeach()
