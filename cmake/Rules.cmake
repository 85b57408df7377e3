# Compiles the algebraic rules into the tables that src/simplify/rule.h declares. The same program checks the
# rules, in tests/rules/.

file(GLOB rule_compiler_sources CONFIGURE_DEPENDS tools/rules/*.c)
add_executable(nanopt-rules ${rule_compiler_sources} src/ir/operation.c src/support/arena.c src/support/array.c
                            src/support/heap.c)
target_include_directories(nanopt-rules PRIVATE tools)
target_link_libraries(nanopt-rules PRIVATE m)

# The shared families and definitions come first.
file(GLOB rule_files CONFIGURE_DEPENDS src/simplify/rules/*.rules)
list(PREPEND rule_files ${PROJECT_SOURCE_DIR}/src/simplify/rules/prelude.inc)
set(rule_tables ${PROJECT_BINARY_DIR}/rule_tables.c)
add_custom_command(
  OUTPUT ${rule_tables}
  COMMAND nanopt-rules compile ${rule_tables} ${rule_files}
  DEPENDS nanopt-rules ${rule_files}
  VERBATIM)
