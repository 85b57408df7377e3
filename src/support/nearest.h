/* Finds the known name that is nearest to a mistyped one, by edit distance. */
#pragma once

#include "support/arena.h"

/* Start one as `(Nearest){.wanted = name}`. */
typedef struct Nearest {
  String wanted;
  const char *best; /* Null until a candidate comes close enough to be worth suggesting. */
  size_t distance;
} Nearest;

void nearest_consider(Nearest *nearest, const char *candidate);

/* The end of a message: "; did you mean 'PREFIXNAME'?", or nothing. */
const char *nearest_suggestion(Arena *arena, const Nearest *nearest, const char *prefix);
