/* nanopt-rules: compiles the rule files for the build, and checks them for the tests. */
#include "rules/compiler.h"

#include <stdlib.h>

static const char usage[] = "usage: nanopt-rules compile OUTPUT.c FILE...\n"
                            "       nanopt-rules check EFFORT FILE...\n";

static bool write_tables(Compiler *compiler, const char *path) {
  FILE *output = fopen(path, "w");
  if (output) print_tables(compiler, output);
  if (output && !ferror(output) && !fclose(output)) return true;
  perror(path);
  return false;
}

/* One counterexample for a line is enough. */
static bool check_rules(const Compiler *compiler, unsigned effort) {
  const CompiledRule *failed = nullptr;
  uint32_t failures = 0;
  for (uint32_t i = 0; i < compiler->rules.count; i++) {
    const CompiledRule *rule = &compiler->rules.items[i];
    if ((failed && failed->file == rule->file && failed->line == rule->line) || check_rule(rule, effort))
      continue;
    failed = rule;
    failures++;
  }
  printf("%u rules, %u wrong\n", compiler->rules.count, failures);
  return !failures;
}

int main(int count, char **arguments) {
  if (count < 4 || (strcmp(arguments[1], "compile") && strcmp(arguments[1], "check"))) {
    fputs(usage, stderr);
    return 2;
  }
  Heap heap = {};
  Arena arena = {.heap = &heap};
  Compiler compiler = {.arena = &arena};
  for (int i = 3; i < count; i++) compile_file(&compiler, arguments[i]);
  bool succeeded =
      strcmp(arguments[1], "check")
          ? !compiler.error_count && write_tables(&compiler, arguments[2])
          : check_rules(&compiler, (unsigned)strtoul(arguments[2], nullptr, 10)) && !compiler.error_count;
  heap_destroy(&heap);
  return !succeeded;
}
