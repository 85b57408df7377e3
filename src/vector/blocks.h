/* Runs a stretch of iterations in vector code:
 *
 *   head     a partial vector that aligns the main stream, if the stretch is long
 *   main     a loop over blocks of several vectors
 *   single   a loop over single vectors
 *   tail     a partial vector
 *
 * Each of these computes a block first and then asks whether it should have stopped. If so it keeps nothing,
 * and the next, finer one tries again from the same place. */
#pragma once

#include "vector/emitter.h"

typedef struct Progress {
  Value index;   /* The first iteration that has not run. */
  Value goal;    /* What that is if nothing stopped. */
  Value stopped; /* Whether something did. */
} Progress;

/* From the emitter's `begin`, towards its `limit`. Gives the scalar states at the end. */
Progress run_blocks(Emitter *emitter, Value *states);
