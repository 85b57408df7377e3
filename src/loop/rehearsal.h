/* Runs an innermost loop on whatever is constant in it, to learn what unrolling it in full would leave. This
 * also finds the end of loops that no formula counts, such as one over a constant string. */
#pragma once

#include "analysis/loops.h"

/* Start one as `(Rehearsal){.fn = fn, .arena = arena}`. It serves all loops until the function changes. */
typedef struct Rehearsal {
  Function *fn;
  Arena *arena;
  Constant *constants;       /* By Value, in the current iteration. */
  struct BlockVisit *visits; /* By Block. */
  uint32_t iteration;        /* Counts on from loop to loop. */
} Rehearsal;

typedef struct Forecast {
  uint32_t trips; /* The header runs at most this often; 0 if the rehearsal gave up. */
  uint32_t size;  /* Of the code that is left. */
} Forecast;

/* `known_trips` is a bound that is known otherwise, or 0. Gives up beyond `size_limit`. */
Forecast rehearse_loop(Rehearsal *rehearsal, const Loop *loop, uint32_t known_trips, uint32_t size_limit);
