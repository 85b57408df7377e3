/* nanopt's command line, with opt's conventions: one dash or two, and a value after `=` or as the next word.
 */
#pragma once

#include "common/remarks.h"
#include "common/words.h"

/* The statuses of a comparison, as for diff. */
enum { EXIT_DIFFERENT = 1, EXIT_TROUBLE = 2 };

typedef struct Arguments {
  const char *input, *output; /* "-" for the standard streams. */
  const char *original;       /* With `compares`, the file before the input. */
  const char *pipeline;
  bool compares, writes_text, allows_terminal, disable_output, strip_debug;
  bool wants_help, wants_version, wants_passes;
  const char *remark_patterns[REMARK_KIND_COUNT], *record_path, *record_pattern;
} Arguments;

/* Gives the library's options to the context. A mistake ends the program with a message. */
Arguments parse_arguments(Arena *arena, Words words, nanopt_context *context);

void print_help();
void print_passes();
