# Test programs: one for each tests/unit/*_test.c and each tests/fuzz/*.c, named after the file. Both kinds
# can use the helpers in tests/support/, as "support/NAME.h". `./dev test` runs them through lit.

function(nanopt_test_programs pattern folder)
  file(GLOB sources CONFIGURE_DEPENDS tests/${folder}/${pattern})
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${folder})
    target_link_libraries(${name} PRIVATE nanopt_test_support ${ARGN})
  endforeach()
endfunction()

if(NANOPT_TESTS OR NANOPT_FUZZERS)
  find_library(NANOPT_CMOCKA cmocka REQUIRED)
  file(GLOB support_sources CONFIGURE_DEPENDS tests/support/*.c)
  add_library(nanopt_test_support STATIC ${support_sources})
  target_include_directories(nanopt_test_support PUBLIC tests)
  target_link_libraries(nanopt_test_support PUBLIC nanopt_core ${NANOPT_CMOCKA} pthread)
endif()
if(NANOPT_TESTS)
  nanopt_test_programs(*_test.c unit)
  target_link_options(library_test PRIVATE LINKER:--wrap=realloc) # To make allocations fail.
endif()
if(NANOPT_FUZZERS)
  nanopt_test_programs(*.c fuzz -fsanitize=fuzzer)
endif()
