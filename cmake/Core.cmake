# `nanopt_core`: everything under src/, for the tools and tests to link.

find_path(NANOPT_MPFR_HEADERS mpfr.h REQUIRED)
find_library(NANOPT_GMP gmp REQUIRED)
find_library(NANOPT_MPFR mpfr REQUIRED)
include_directories(SYSTEM ${NANOPT_MPFR_HEADERS})
set(core_libraries ${NANOPT_MPFR} ${NANOPT_GMP} m)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS src/*.c)
include(cmake/Rules.cmake)

add_library(nanopt_objects OBJECT ${core_sources} ${rule_tables})
set_source_files_properties(src/api/nanopt.c PROPERTIES COMPILE_DEFINITIONS NANOPT_VERSION="${PROJECT_VERSION}")

# The core as one ordinary object. Link-time optimization runs here, once, and not for each program.
set(merged_core ${PROJECT_BINARY_DIR}/core.o)
separate_arguments(merge_flags NATIVE_COMMAND "${CMAKE_C_FLAGS}")
if(NANOPT_LTO AND CMAKE_BUILD_TYPE STREQUAL "Release" AND CMAKE_C_COMPILER_ID STREQUAL "GNU")
  target_compile_options(nanopt_objects PRIVATE -flto)
  list(APPEND merge_flags -flto=auto -flinker-output=nolto-rel -ffunction-sections -fdata-sections)
  set(core_objects ${merged_core})
else()
  set(core_objects $<TARGET_OBJECTS:nanopt_objects>)
endif()
add_custom_command(
  OUTPUT ${merged_core}
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib ${merge_flags} -o ${merged_core} $<TARGET_OBJECTS:nanopt_objects>
  DEPENDS nanopt_objects $<TARGET_OBJECTS:nanopt_objects>
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(nanopt_core STATIC ${core_objects})
set_target_properties(nanopt_core PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(nanopt_core PUBLIC ${core_libraries})
