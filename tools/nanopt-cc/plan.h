/* What clang would do for a command line, learned from `clang -###`.
 *
 * clang's driver turns the user's flags into jobs with canonical spellings, so nothing here parses them. */
#pragma once

#include "nanopt-cc/process.h"

typedef struct Plan {
  Array(Command) jobs;       /* In order. None if clang refuses the command line or answers it by itself. */
  String banner;      /* The lines on clang's version, which it prints for -v and -###. */
  String diagnostics; /* The driver's own warnings. */
} Plan;

Plan ask_for_plan(Arena *arena, Command clang);

/* The position of the last word that equals `word`, or 0. */
uint32_t find_word(Command command, const char *word);
/* The word after the last `flag`, or null. */
const char *value_after(Command command, const char *flag);
/* The rest of the last word that starts with `prefix`, or null. */
const char *value_joined_to(Command command, const char *prefix);

/* Prints a job on standard error as clang does: with every word quoted for -###, or as needed for -v. */
void print_job(Command job, bool quote_all);
